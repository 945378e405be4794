"""What keeps hidden and erased text from being shown, and links that are revised in hindsight."""

revision = "3"
down_revision = "2"


def upgrade() -> None:
    pass
