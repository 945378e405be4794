"""Column types that behave alike on SQLite and PostgreSQL."""

import re
from datetime import UTC, datetime, timedelta

from sqlalchemy import BigInteger, Dialect, Integer, Text, TypeDecorator

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
TICK = timedelta(microseconds=1)
_ESCAPED = re.compile("\x01([01])")


class Time(TypeDecorator[datetime]):
    """Microseconds since 1970: exact, and the same on every database."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else (value - EPOCH) // TICK

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else EPOCH + value * TICK


class _TextWithNul(TypeDecorator[str]):
    """PostgreSQL refuses NUL, which a Matrix member can put in the id that they reply to."""

    impl = Text(collation="C")
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\x01", "\x011").replace("\x00", "\x010")

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        if value is None or "\x01" not in value:
            return value
        return _ESCAPED.sub(lambda escape: chr(int(escape[1])), value)


# Text that holds a platform's id. It is compared byte by byte, whatever the server's locale.
Id = Text().with_variant(_TextWithNul(), "postgresql")
# SQLite's INTEGER has 64 bits, and is the only type that it counts up by itself.
Serial = Integer().with_variant(BigInteger(), "postgresql")
