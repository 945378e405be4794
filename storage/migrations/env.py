"""Alembic runs this file. The caller's transaction holds the whole upgrade."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
