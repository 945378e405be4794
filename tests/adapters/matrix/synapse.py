"""A real Synapse on loopback, cut off from every other server, started once for the process."""

import atexit
import base64
import functools
import json
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

PYTHON = Path(__file__).parents[3] / ".venv-synapse" / "bin" / "python"
MISSING = (
    "The Matrix tests need Synapse. In the repository root, run: python -m venv .venv-synapse && "
    ".venv-synapse/bin/pip install -r tests/adapters/matrix/synapse-requirements.txt"
)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@functools.cache
def homeserver():
    """The server's address. It stops when the process ends."""
    if not (PYTHON.parent / "synapse_homeserver").exists():
        raise RuntimeError(MISSING)
    folder, port = Path(tempfile.mkdtemp(prefix="synapse-")), free_port()
    atexit.register(shutil.rmtree, folder)
    key = base64.b64encode(secrets.token_bytes(32)).decode().rstrip("=")
    (folder / "signing.key").write_text(f"ed25519 a_test {key}\n")
    logging = {
        "version": 1,
        "handlers": {"console": {"class": "logging.StreamHandler"}},
        "root": {"level": "WARNING", "handlers": ["console"]},
    }
    (folder / "log.json").write_text(json.dumps(logging))
    (folder / "config.json").write_text(json.dumps(_config(port)))
    with (folder / "output").open("w") as output:
        command = [PYTHON, "-m", "synapse.app.homeserver", "-c", "config.json"]
        server = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
    atexit.register(server.wait)
    atexit.register(server.kill)
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return f"http://127.0.0.1:{port}"
        time.sleep(0.05)
    raise RuntimeError(f"Synapse did not start:\n{(folder / 'output').read_text()}")


def _config(port):
    plenty = {"per_second": 1000, "burst_count": 1000}
    listener = {"port": port, "type": "http", "bind_addresses": ["127.0.0.1"]}
    return {
        "server_name": "localhost",
        "listeners": [{**listener, "resources": [{"names": ["client"]}]}],
        "trusted_key_servers": [],
        "federation_domain_whitelist": [],
        "federation_sender_instances": [],
        "report_stats": False,
        "database": {"name": "sqlite3", "args": {"database": ":memory:"}},
        "signing_key_path": "signing.key",
        "log_config": "log.json",
        "media_store_path": "media",
        "macaroon_secret_key": secrets.token_hex(),
        "enable_registration": True,
        "enable_registration_without_verification": True,
        "bcrypt_rounds": 4,
        "presence": {"enabled": False},
        "push": {"enabled": False},
        "rc_message": plenty,
        "rc_registration": plenty,
        "rc_room_creation": plenty,
        "rc_joins_per_room": plenty,
        "rc_login": dict.fromkeys(("address", "account", "failed_attempts"), plenty),
        "rc_joins": dict.fromkeys(("local", "remote"), plenty),
        "rc_invites": dict.fromkeys(("per_room", "per_user", "per_issuer"), plenty),
    }
