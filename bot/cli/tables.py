"""Prints rows of figures, as a table or as JSON lines."""

import json
from collections.abc import Mapping, Sequence

import typer

from bot.cli.options import Format
from bot.cli.transcript import printable

Row = dict[str, str | int | float]


def print_rows(
    rows: Sequence[Row], headings: Mapping[str, str], output: Format, legend: str = ""
) -> None:
    if not rows:
        return
    if output is Format.JSONL:
        for row in rows:
            rounded = {k: round(v, 2) if isinstance(v, float) else v for k, v in row.items()}
            typer.echo(json.dumps(rounded))
        return
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for key, heading in headings.items():
        justify = "left" if isinstance(rows[0][key], str) else "right"
        table.add_column(heading, justify=justify, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        cells = (row[key] for key in headings)
        table.add_row(*(f"{c:.1f}" if isinstance(c, float) else printable(str(c)) for c in cells))
    Console(markup=False, emoji=False).print(table)
    if legend:
        typer.echo(legend)
