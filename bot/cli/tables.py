"""Prints rows of figures, as a table or as JSON lines."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import typer

from bot.cli.options import Format
from bot.cli.transcript import printable

Row = dict[str, str | int | float]
_LABEL_WIDTH, _FIGURE_WIDTH = 14, 10


class Section(NamedTuple):
    """How each linker did on one set of data."""

    data: str
    note: str
    rows: Mapping[str, Row]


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
        table.add_row(*(_cell(row[key]) for key in headings))
    Console(markup=False, emoji=False).print(table)
    if legend:
        typer.echo(legend)


def print_comparison(
    sections: Sequence[Section],
    measures: Mapping[str, str],
    output: Format,
    legends: Mapping[str, str],
) -> None:
    """One table with a column for each linker, or a JSON line for each linker and set of data."""
    rows: list[Row] = [
        {"data": section.data, "linker": linker, **row}
        for section in sections
        for linker, row in section.rows.items()
    ]
    if output is Format.JSONL:
        print_rows(rows, {}, output)
        return

    def line(label: str, cells: Iterable[str]) -> None:
        figures = "".join(cell.rjust(_FIGURE_WIDTH) for cell in cells)
        typer.echo(f"{label:{_LABEL_WIDTH}}{figures}".rstrip())

    # Names take two lines, so that six columns fit a narrow terminal.
    names = [["", *linker.replace("-", "- ").split()][-2:] for linker in sections[0].rows]
    for parts in zip(*names, strict=True):
        line("", parts)
    for section in sections:
        typer.echo(f"\n{printable(section.data)}, {section.note}")
        for key, measure in measures.items():
            if any(key in row for row in section.rows.values()):
                line(f"  {measure}", (_cell(row.get(key, "")) for row in section.rows.values()))
    shown = [legend for key, legend in legends.items() if any(key in row for row in rows)]
    typer.echo("\n".join(["", *shown]))


def _cell(value: str | int | float) -> str:
    return f"{value:.1f}" if isinstance(value, float) else printable(str(value))
