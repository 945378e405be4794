"""Subscriptions, the titles that members give to threads, and promoted threads."""

import sqlalchemy as sa
from alembic import op

from storage.columns import Id

revision = "4"
down_revision = "3"


def upgrade() -> None:
    _add_subscriptions()
    _add_titles()
    _add_promotions()
    _add_search_segments()
    op.add_column("rooms", sa.Column("language", sa.Text()))


def _create(name: str, *parts: sa.schema.SchemaItem) -> None:
    op.execute(f"DROP TABLE IF EXISTS {name}")  # restoring an older dump over it leaves it behind
    op.create_table(name, *parts)


def _add_subscriptions() -> None:
    _create(
        "subscriptions",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("member", Id, nullable=False),
        sa.Column("feed", Id, nullable=False),
        sa.Column("reader", sa.LargeBinary(), nullable=False),
        sa.Column("since", sa.BigInteger(), nullable=False),
        sa.Column("wait", sa.Integer(), nullable=False),
        sa.Column("alerted", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("room", "member", "feed"),
    )
    _create(
        "alerts",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("member", Id, nullable=False),
        sa.Column("dismissed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("room", "number", "member"),
    )
    op.add_column("posts", sa.Column("feed", sa.Text()))
    op.drop_index("posts_by_action", "posts")
    op.create_index("posts_by_action", "posts", ["action", "room_id", "feed", "due", "attempts"])


def _add_titles() -> None:
    _create(
        "titles",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("message", sa.BigInteger(), nullable=False),
        sa.Column("command", Id, nullable=False),
        sa.Column("lane", Id, nullable=False),
        sa.Column("author", Id, nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("body", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("room", "number"),
    )


def _add_promotions() -> None:
    _create(
        "promotions",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("key", Id, nullable=False),
        sa.Column("root", Id, nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("request", sa.LargeBinary()),
        sa.Column("lane", Id),
        sa.Column("outlined", sa.Boolean(), nullable=False),
        sa.Column("name", sa.LargeBinary()),
        sa.Column("source", sa.BigInteger()),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("named", sa.Integer(), nullable=False),
        sa.Column("due", sa.BigInteger()),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("room", "key"),
    )
    op.create_index("ix_promotions_due", "promotions", ["due"])


def _add_search_segments() -> None:
    _create(
        "search_segments",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("segment", sa.BigInteger(), nullable=False),
        sa.Column("format", sa.Integer(), nullable=False),
        sa.Column("stamp", sa.BigInteger(), nullable=False),
        sa.Column("messages", sa.Integer(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("room", "segment"),
    )
