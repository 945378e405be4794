"""What keeps hidden and erased text from being shown, and links that are revised in hindsight."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    _track_presence()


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
