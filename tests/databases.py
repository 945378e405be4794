"""The database that a test gets: SQLite, or with `pytest --postgres` one on a real server."""

import re

from storage import backup
from storage.database import Server

postgres = None  # set by the option
_urls = {}
_BYTEA = re.compile(rb"\\x([0-9a-f]+)")


def server_for(folder):
    """The same one for the same folder, as with a file."""
    if postgres is None:
        return None
    if folder not in _urls:
        _urls[folder] = postgres.new_database()
    return Server(_urls[folder], timeout=60)


def environment_for(folder):
    server = server_for(folder)
    return {"UNBRAID_DATABASE_URL": server.url} if server else {}


def back_up(folder, target):
    if server := server_for(folder):
        postgres.run("pg_dump", "--format", "custom", "--file", target, server.url)
    else:
        backup.back_up(folder / "data", target)


def restore(folder, copy):
    if server := server_for(folder):
        postgres.run("pg_restore", "--clean", "--if-exists", "--dbname", server.url, copy)
    else:
        (folder / "data" / "unbraid.db").write_bytes(copy.read_bytes())


def stored_bytes(folder):
    """All that a copy of the data would hold."""
    if server := server_for(folder):
        dump = postgres.run("pg_dump", server.url)
        return dump + b"".join(bytes.fromhex(each.decode()) for each in _BYTEA.findall(dump))
    return b"".join(file.read_bytes() for file in (folder / "data").iterdir())
