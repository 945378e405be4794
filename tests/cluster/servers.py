"""Real PostgreSQL and RabbitMQ from Debian's packages, on loopback and in temporary folders."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

PASSWORD = "hush-0123456789"
WAIT_SECONDS = 180


def free_port():
    """From below the range of outgoing ports, one of which could take it during a restart."""
    while True:
        port = 10_000 + int.from_bytes(os.urandom(2)) % 20_000
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


def installed(pattern, package):
    found = sorted(Path("/").glob(pattern))
    assert found, f"this needs a server: apt-get install {package}"
    return found[-1]


class _Server:
    stop_signal = signal.SIGTERM

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="unbraid-server-"))
        self.process = None
        self._user = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self._user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def __enter__(self):
        try:
            self._set_up()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        self.process = self._spawn(*self._command())
        self._wait_until(lambda: self._answers() or self.process.poll() is not None)
        assert self.process.poll() is None, (self.folder / "log").read_text()

    def stop(self):
        """Without any chance to tidy up, as in a power cut."""
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, self.stop_signal)
            self.process.wait()
            # RabbitMQ's script dies before the server that it ran, whose port `start` would take
            # for the new one's.
            self._wait_until(lambda: not self._answers())

    def _wait_until(self, condition):
        deadline = time.monotonic() + WAIT_SECONDS
        while not condition():
            assert time.monotonic() < deadline, (self.folder / "log").read_text()
            time.sleep(0.05)

    def _spawn(self, *command):
        environment = {"PATH": os.defpath, "HOME": str(self.folder), "LANG": "C.UTF-8"}
        with (self.folder / "log").open("a") as log:
            return subprocess.Popen(
                [*map(str, command)],
                env=environment | self._variables(),
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._user,
            )

    def _variables(self):
        return {}


class Postgres(_Server):
    stop_signal = signal.SIGQUIT  # its "immediate" shutdown, after which it needs crash recovery

    def __init__(self, *options):
        self._programs = installed("usr/lib/postgresql/*/bin/initdb", "postgresql").parent
        super().__init__()
        self._options = options
        self._names = count()

    def new_database(self):
        name = f"unbraid{next(self._names)}"
        self.run("createdb", "--maintenance-db", self._url("postgres"), name)
        return self._url(name)

    def run(self, program, *arguments):
        command = [self._programs / program, *arguments]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout

    def _url(self, name):
        return f"postgresql://unbraid:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def _set_up(self):
        (self.folder / "password").write_text(PASSWORD)
        (self.folder / "password").chmod(0o644)
        options = ("-U", "unbraid", "-A", "md5", "--pwfile", "password", "--no-sync", "data")
        assert self._spawn(self._programs / "initdb", *options).wait() == 0

    def _command(self):
        address = ("-h", "127.0.0.1", "-p", self.port, "-k", "")
        return self._programs / "postgres", "-D", "data", *address, *self._options

    def _answers(self):
        probe = [self._programs / "pg_isready", "-q", "-d", self._url("postgres")]
        return subprocess.run(probe).returncode == 0


class RabbitMQ(_Server):
    stop_signal = signal.SIGKILL

    def __init__(self):
        self._program = installed("usr/lib/rabbitmq/bin/rabbitmq-server", "rabbitmq-server")
        super().__init__()
        self.url = f"amqp://unbraid:{PASSWORD}@127.0.0.1:{self.port}/"
        self._epmd, self._epmd_port, self._distribution_port = None, free_port(), free_port()

    def __exit__(self, *_):
        self.stop()
        if self._epmd:
            self._epmd.kill()
            self._epmd.wait()
        super().__exit__()

    def _set_up(self):
        settings = {
            "listeners.tcp.1": f"127.0.0.1:{self.port}",
            "default_user": "unbraid",
            "default_pass": PASSWORD,
        }
        files = {
            "rabbitmq.conf": "".join(f"{key} = {value}\n" for key, value in settings.items()),
            "plugins": "[].\n",
        }
        for name, content in files.items():
            (self.folder / name).write_text(content)
            (self.folder / name).chmod(0o644)
        # Erlang would otherwise start one that outlives it.
        self._epmd = self._spawn("epmd")

    def _variables(self):
        return {
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": str(self._epmd_port),
            "ERL_AFLAGS": "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
            "RABBITMQ_NODENAME": "rabbit@localhost",
            "RABBITMQ_DIST_PORT": str(self._distribution_port),
            # Its schedulers would spin while they wait for work.
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "+sbwt none +sbwtdcpu none +sbwtdio none",
            "RABBITMQ_CONF_ENV_FILE": f"{self.folder}/none",
            "RABBITMQ_ADVANCED_CONFIG_FILE": f"{self.folder}/none.config",
            "RABBITMQ_CONFIG_FILE": f"{self.folder}/rabbitmq.conf",
            "RABBITMQ_ENABLED_PLUGINS_FILE": f"{self.folder}/plugins",
            "RABBITMQ_MNESIA_BASE": f"{self.folder}/data",
            "RABBITMQ_LOG_BASE": f"{self.folder}/logs",
            "RABBITMQ_LOGS": "-",
        }

    def _command(self):
        return (self._program,)

    def _answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
