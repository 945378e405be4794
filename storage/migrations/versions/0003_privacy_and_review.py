"""What keeps hidden and erased text from being shown, and links that are revised in hindsight."""

import sqlalchemy as sa
from alembic import op

from storage.columns import Id, Serial

revision = "3"
down_revision = "2"


def upgrade() -> None:
    _track_presence()
    _give_posts_actions()
    _mark_inline_spoilers()
    _add_the_inbox()
    _prepare_for_reviews()
    _add_the_faq()
    op.add_column("suggestions", sa.Column("completing", sa.JSON()))


def _track_presence() -> None:
    op.add_column("rooms", sa.Column("tracked_since", sa.BigInteger(), nullable=True))
    op.add_column(
        "joins", sa.Column("departed", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    # Nobody's join was seen in imported history, which ends where the bot began to listen.
    op.execute(
        """
        UPDATE rooms SET tracked_since = COALESCE(
            (SELECT MIN(time) FROM messages WHERE room = rooms.key AND live),
            (SELECT MAX(time) + 1 FROM messages WHERE room = rooms.key)
        )
        WHERE EXISTS (SELECT 1 FROM messages WHERE room = rooms.key AND NOT live)
        """
    )
    # Earlier formats dropped joins while a room looked open. It could look so by mistake in a
    # Telegram supergroup, whose id has 13 digits, and in an encrypted Matrix room.
    op.execute(
        """
        UPDATE rooms
        SET tracked_since = (SELECT MAX(time) + 1 FROM messages WHERE room = rooms.key)
        WHERE id LIKE 'telegram:-_____________%' OR (id LIKE 'matrix:%' AND hidden_until IS NULL)
        """
    )


def _mark_inline_spoilers() -> None:
    """Earlier formats left Discord's spoiler marks in the text, which is encrypted here."""
    op.add_column(
        "rooms",
        sa.Column("inline_spoilers", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.execute("UPDATE rooms SET inline_spoilers = (id LIKE 'discord:%')")


def _give_posts_actions() -> None:
    for column in (
        sa.Column("action", sa.Text()),
        sa.Column("due", sa.BigInteger()),
        sa.Column("attempts", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("unconfirmed", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("caller", sa.Text().with_variant(sa.Text(collation="C"), "postgresql")),
        sa.Column("command", sa.Text().with_variant(sa.Text(collation="C"), "postgresql")),
        sa.Column("failed", sa.BigInteger()),
        sa.Column("failure", sa.Text()),
    ):
        op.add_column("posts", column)
    op.execute("UPDATE posts SET action = 'withdraw', due = 0 WHERE state = 'withdrawn'")
    op.execute("UPDATE posts SET action = 'send' WHERE state = 'waiting'")
    op.execute(
        """
        UPDATE posts SET action = 'update'
        WHERE state = 'waiting' AND serial IN (SELECT post FROM post_parts)
        """
    )
    op.drop_index("posts_by_state", "posts")
    op.drop_column("posts", "state")
    op.create_index("posts_by_action", "posts", ["action", "room_id"])
    op.create_index("posts_by_caller", "posts", ["room_id", "caller"])


def _add_the_inbox() -> None:
    op.execute("DROP TABLE IF EXISTS inbox")  # restoring an older dump over it leaves it behind
    op.create_table(
        "inbox",
        sa.Column("serial", Serial, nullable=False),
        sa.Column("scope", Id, nullable=False),
        sa.Column("event", sa.LargeBinary(), nullable=False),
        sa.Column("failed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("serial"),
        sqlite_autoincrement=True,
    )
    op.create_index("inbox_by_failure", "inbox", ["failed", "scope"])


def _prepare_for_reviews() -> None:
    """Messages that are stored already get no position, so their links are never revised."""
    op.add_column("messages", sa.Column("position", sa.BigInteger(), nullable=True))
    op.add_column("messages", sa.Column("first_link", sa.Text(), nullable=True))
    op.execute("DROP TABLE IF EXISTS lanes")
    op.create_table(
        "lanes",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("lane", Id, nullable=False),
        sa.Column("live", sa.Boolean(), nullable=False),
        sa.Column("length", sa.BigInteger(), nullable=False),
        sa.Column("reviewed", sa.BigInteger(), nullable=False),
        sa.Column("first_number", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("room", "lane", "live"),
    )


def _add_the_faq() -> None:
    op.execute("DROP TABLE IF EXISTS faq")  # as for the inbox
    op.create_table(
        "faq",
        sa.Column("room", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("id", Id, nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("room", "number"),
    )
    op.create_index("ix_faq_id", "faq", ["id"])
