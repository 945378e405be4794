"""What several processes need to share a database, and regrouping in steps."""

import sqlalchemy as sa
from alembic import op

from storage.columns import Id, Serial

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.create_table(
        "sequences",
        sa.Column("scope", Id, nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("scope"),
    )
    op.create_table(
        "erasures",
        sa.Column("serial", Serial, nullable=False),
        sa.Column("id", Id, nullable=False),
        sa.Column("entry", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("serial"),
        sa.UniqueConstraint("id"),
    )
    op.add_column("posts", sa.Column("sender", sa.Text(), nullable=True))
    op.add_column("posts", sa.Column("sending_until", sa.BigInteger(), nullable=True))
    op.add_column("rooms", sa.Column("regrouped", sa.BigInteger(), nullable=True))
