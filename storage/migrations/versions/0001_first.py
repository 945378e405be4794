"""The first format."""

import sqlalchemy as sa
from alembic import op

from storage.columns import Id, Serial

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "barriers",
        sa.Column("subject", Id, nullable=False),
        sa.Column("before", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("subject"),
    )
    op.create_table(
        "calls",
        sa.Column("key", Id, nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("ix_calls_time", "calls", ["time"])
    op.create_table(
        "consents",
        sa.Column("subject", Id, nullable=False),
        sa.Column("group_id", Id, nullable=False),
        sa.Column("agreed", sa.Boolean(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("subject"),
    )
    op.create_table(
        "groups",
        sa.Column("id", Id, nullable=False),
        sa.Column("admitted", sa.Boolean(), nullable=False),
        sa.Column("announced", sa.Boolean(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "joins",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("member", Id, nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("room", "member"),
    )
    op.create_table(
        "messages",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("address", Id, nullable=False),
        sa.Column("lane", Id, nullable=False),
        sa.Column("live", sa.Boolean(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("author", Id, nullable=True),
        sa.Column("thread", sa.BigInteger(), nullable=False),
        sa.Column("parent", sa.BigInteger(), nullable=True),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("model", sa.Text(), nullable=True),
        sa.Column("edited", sa.BigInteger(), nullable=True),
        sa.Column("link", sa.Text(), nullable=True),
        sa.Column("body", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("room", "number"),
        sa.UniqueConstraint("address"),
    )
    op.create_index("messages_by_author", "messages", ["room", "author", "live", "number"])
    op.create_index("messages_by_lane", "messages", ["room", "lane", "live", "number"])
    op.create_index("messages_by_thread", "messages", ["room", "thread", "number"])
    op.create_index("messages_by_time", "messages", ["room", "time"])
    op.create_table(
        "named_values",
        sa.Column("name", Id, nullable=False),
        sa.Column("value", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "post_parts",
        sa.Column("post", Serial, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("id", Id, nullable=False),
        sa.PrimaryKeyConstraint("post", "position"),
    )
    op.create_index("ix_post_parts_id", "post_parts", ["id"])
    op.create_table(
        "posts",
        sa.Column("serial", Serial, nullable=False),
        sa.Column("key", Id, nullable=False),
        sa.Column("room_id", Id, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("expires", sa.BigInteger(), nullable=False),
        sa.Column("envelope", sa.LargeBinary(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("serial"),
        sa.UniqueConstraint("key"),
        sqlite_autoincrement=True,
    )
    op.create_index("posts_by_state", "posts", ["state", "room_id"])
    op.create_table(
        "quotes",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("post", Serial, nullable=False),
        sa.PrimaryKeyConstraint("room", "number", "post"),
    )
    op.create_index("ix_quotes_post", "quotes", ["post"])
    op.create_table(
        "reactions",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("member", Id, nullable=False),
        sa.Column("emoji_digest", Id, nullable=False),
        sa.Column("emoji", sa.LargeBinary(), nullable=False),
        sa.Column("id", Id, nullable=True),
        sa.PrimaryKeyConstraint("room", "number", "member", "emoji_digest"),
    )
    op.create_index("ix_reactions_id", "reactions", ["id"])
    op.create_table(
        "rooms",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("id", Id, nullable=False),
        sa.Column("group_id", Id, nullable=False),
        sa.Column("title", sa.LargeBinary(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("announced", sa.Boolean(), nullable=False),
        sa.Column("moved", sa.Boolean(), nullable=False),
        sa.Column("hidden_until", sa.BigInteger(), nullable=True),
        sa.Column("last_number", sa.BigInteger(), nullable=False),
        sa.Column("searched", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_rooms_group_id", "rooms", ["group_id"])
    op.create_table(
        "threads",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("lane", Id, nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("last_number", sa.BigInteger(), nullable=False),
        sa.Column("last_time", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("room", "number"),
    )
    op.create_index("threads_by_activity", "threads", ["room", "last_time"])
    op.create_table(
        "vectors",
        sa.Column("serial", Serial, nullable=False),
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("question", sa.Boolean(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("serial"),
        sqlite_autoincrement=True,
    )
    op.create_index("vectors_by_message", "vectors", ["room", "number"], unique=True)
    op.create_index("vectors_by_serial", "vectors", ["room", "question", "serial"])
    op.create_table(
        "solutions",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("answer", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("room", "number"),
    )
    op.create_table(
        "unhelpful",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("room", "number"),
    )
    op.create_table(
        "suggestions",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("target", sa.BigInteger(), nullable=False),
        sa.Column("question", sa.BigInteger(), nullable=True),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("room", "number"),
    )
    op.create_index("suggestions_by_time", "suggestions", ["room", "time"])
    op.create_table(
        "votes",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("member", Id, nullable=False),
        sa.Column("right", sa.Boolean(), nullable=False),
        sa.Column("decides", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("room", "number", "member"),
    )
    op.create_table(
        "topics",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("name", Id, nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("room", "name"),
    )
    op.create_table(
        "topic_labels",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("name", Id, nullable=False),
        sa.Column("member", Id, nullable=False),
        sa.Column("on_topic", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("room", "number", "name", "member"),
    )
    op.create_table(
        "digests",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("lane", Id, nullable=True),
        sa.Column("plan", sa.Text(), nullable=True),
        sa.Column("settled", sa.BigInteger(), nullable=True),
        sa.Column("posted", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("room"),
    )
