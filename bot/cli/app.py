"""Gathers the commands, and turns a user's mistake into one line."""

import atexit
import gc
import os
import sys
from io import TextIOWrapper

import typer

from bot.cli import (
    catchup,
    evaluate,
    explain,
    find,
    live,
    participation,
    prepare,
    questions,
    report,
    threads,
    topics,
    train,
    train_acts,
    train_brief,
    train_questions,
)
from bot.cli.transcript import printable
from engine.errors import UserError

app = typer.Typer(
    help="Turns a busy group chat into readable threads.",
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, and so tokens and text
    rich_markup_mode=None,
)
app.add_typer(live.app)
for command in (
    threads.threads,
    catchup.catchup,
    topics.topics,
    questions.questions,
    report.report,
    find.find,
    participation.participation,
    evaluate.evaluate,
    explain.explain,
    train.train,
    train_acts.train_acts,
    train_brief.train_brief,
    train_questions.train_questions,
    prepare.prepare,
):
    app.command()(command)


def main() -> None:
    if sys.getfilesystemencoding() == "ascii":
        # Arguments and file names are already misread, and only a new start can change that.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for what a terminal's encoding lacks
    # Links are many small objects without cycles, which the default would scan over and over.
    gc.set_threshold(20_000)
    # Taking the compiler apart would delay the end of every command.
    atexit.register(gc.freeze)
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], prog_name="unbraid", standalone_mode=False))
    except UserError as error:
        _fail(str(error))
    except typer.TyperException as error:
        _fail(f"{error.format_message()} See `unbraid --help`.")
    except typer.Abort:
        sys.exit(130)


def _fail(cause: str) -> None:
    typer.echo(f"unbraid: {printable(cause)}", err=True)
    sys.exit(2)
