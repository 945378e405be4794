"""`unbraid prepare`: does the first run's slow work ahead of time.

Each step runs in a process of its own, since compiling never gives its memory back.
"""

import hashlib
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated

import typer
from platformdirs import user_cache_path

import engine
from bot.cli.options import Encoder
from engine.errors import UserError
from engine.text.settings import DEFAULT_ENCODER


def prepare(
    encoder: Encoder = DEFAULT_ENCODER,
    step: Annotated[int | None, typer.Option(hidden=True, min=0, max=2)] = None,
) -> None:
    """Download the encoder and compile the linker now, instead of on first use."""
    if step is None:
        _run_steps(encoder)
        typer.echo("The encoder and the linker are ready.")
    elif step == 0:
        from engine.text.sentences import SentenceEncoder

        SentenceEncoder(encoder).encode(["hello"])
    else:
        from bot.cli.compiling import compile_linker, compile_review

        (compile_linker if step == 1 else compile_review)(encoder)


def prepare_once(encoder: str) -> None:
    stamp = _stamp(encoder)
    try:
        if stamp.exists():
            return
        stamp.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=stamp.parent).close()
    except OSError:
        return  # other processes could keep nothing for this one
    _run_steps(encoder)


def _run_steps(encoder: str) -> None:
    # With -P, a folder named `bot` in the current one cannot stand in for this installation.
    command = [sys.executable, "-P", "-m", "bot", "prepare", "--encoder", encoder, "--step"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    for step in "012":
        status = subprocess.run([*command, step], env=environment).returncode
        if status < 0:
            raise UserError(f"preparing was ended by signal {-status}; check the free memory")
        if status:
            raise typer.Exit(status)  # the step has named the cause
    with suppress(OSError):  # a full or read-only cache
        _stamp(encoder).touch()


def _stamp(encoder: str) -> Path:
    """An empty file that says that this installation was prepared, in its present state."""
    sources = sorted(Path(engine.__file__).parent.rglob("*.py"))
    state = encoder, sys.prefix, sys.version, [(path, path.stat().st_mtime_ns) for path in sources]
    hashed = hashlib.sha256(repr(state).encode()).hexdigest()
    return user_cache_path("unbraid") / f"prepared-{hashed[:16]}"
