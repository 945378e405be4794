"""Single values by name, such as a platform's cursor."""

from sqlalchemy import delete, select

from storage.schema import named_values
from storage.session import Session


async def recall(session: Session, name: str) -> str | None:
    sealed = await sealed_form(session, name)
    return None if sealed is None else str(session.cipher.open(sealed, name))


async def sealed_form(session: Session, name: str) -> bytes | None:
    query = select(named_values.c.value).filter_by(name=session.cipher.hash(name))
    sealed: bytes | None = await session.value(query)
    return sealed


async def keep(session: Session, name: str, value: str | None) -> None:
    hashed = session.cipher.hash(name)
    if value is None:
        await session.run(delete(named_values).where(named_values.c.name == hashed))
        return
    sealed = session.cipher.seal(value, name)
    insert = session.upsert(named_values).values(name=hashed, value=sealed)
    await session.run(insert.on_conflict_do_update(index_elements=["name"], set_={"value": sealed}))
