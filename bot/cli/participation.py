"""`unbraid participation`: every member's measures as a CSV, and weights fitted to grades."""

import math
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.conversations import (
    DEFAULT_MESSAGES,
    Last,
    OptionalChatFile,
    Room,
    ScoreWeights,
    StatedTopics,
    read_conversation,
    replacing,
    with_choices,
)
from bot.cli.options import Encoder, OptionalThreshold, Weights
from bot.cli.reading import reads_chat
from bot.cli.topics import parse_topics
from engine.errors import UserError
from engine.links.settings import SHIPPED_WEIGHTS
from engine.participation.weights import DEFAULT_WEIGHTS, write_weights
from engine.text.settings import DEFAULT_ENCODER
from engine.topics.topic import name_key

if TYPE_CHECKING:
    from bot.report.conversation import Conversation
    from engine.participation.feedback import Feedback

_GRADE_COLUMNS = {
    "member": ["id", "member", "name", "author", "student", "participant"],
    "grade": ["grade", "mark", "score"],
}


@reads_chat
def participation(
    file: OptionalChatFile = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="OUT.csv", help="Instead of printing it.")
    ] = None,
    room: Room = None,
    stated: StatedTopics = None,
    score_weights: ScoreWeights = None,
    grades: Annotated[
        Path | None,
        typer.Option(metavar="GRADES.csv", help="Fit the weights to its columns member and grade."),
    ] = None,
    threshold: OptionalThreshold = None,
    last: Last = DEFAULT_MESSAGES,
    encoder: Encoder = DEFAULT_ENCODER,
    weights: Weights = SHIPPED_WEIGHTS,
) -> None:
    """Write a table of how each member took part."""
    if grades and score_weights:
        raise UserError("--grades chooses the weights; leave out --score-weights")
    topics, graded = parse_topics(stated or []), _read_grades(grades) if grades else None
    with replacing(out, file, grades) if out else nullcontext(sys.stdout.buffer) as sheet:
        conversation = read_conversation(file, room, last, encoder, weights)
        conversation = with_choices(conversation, threshold, topics, score_weights)
        if (feedback := conversation.feedback) is None:
            raise UserError("only bots and system lines speak here; give a chat with members")
        if graded is not None:
            feedback = _fitted(conversation, feedback, graded)
        from bot.report.member_table import as_csv

        sheet.write(as_csv(feedback))
    if conversation.left_out:
        typer.echo(f"unbraid: left out {conversation.left_out:,} earlier messages", err=True)
    wrote = f"Wrote {out}. " if out else ""
    typer.echo(f"{wrote}The conversation scores {feedback.overall.score:.0f} of 100.", err=True)


def _read_grades(path: Path) -> dict[str, float]:
    from adapters.exports.chat import BadLine
    from adapters.exports.tables import read_table

    grades: dict[str, float] = {}
    for line, row in read_table(path, _GRADE_COLUMNS, list(_GRADE_COLUMNS)):
        if not row["grade"]:
            continue
        try:
            grade = float(row["grade"].removesuffix("%").replace(",", "."))
        except ValueError:
            grade = math.nan
        if not abs(grade) < 1e9:
            raise BadLine(path, line, f"the grade {row['grade'][:20]!r} is no number; give one")
        if row["member"] in grades:
            raise BadLine(path, line, f"{row['member'][:40]!r} is graded twice; keep one row")
        grades[row["member"]] = grade
    return grades


def _fitted(
    conversation: "Conversation", feedback: "Feedback", grades: dict[str, float]
) -> "Feedback":
    from engine.participation.scoring import fit_weights

    if not conversation.may_learn:
        raise UserError("fitting to a live room needs its consent; send /config learning on there")
    by_place = {_place_of(name, feedback): grade for name, grade in grades.items()}
    if len(by_place) < len(grades):
        raise UserError("a member is graded twice, under two spellings; keep one row")
    fitted = fit_weights(feedback.measures, by_place)
    lines = [
        f"{'factor':26} weight  r with the grades",
        *(f"{n:26} {w:5.1f}%  {fitted.by_factor[n]:5.2f}" for n, w in fitted.weights.items()),
        f"Pearson's r over {len(grades)} members: {fitted.before:.2f} with the usual weights, "
        f"{fitted.after:.2f} fitted, {fitted.held_out:.2f} on members held out of the fit.",
        "To use them, give this to --score-weights or /config score_weights:",
        write_weights(fitted.weights),
    ]
    typer.echo("\n".join(lines), err=True)
    return feedback.reweighed({**DEFAULT_WEIGHTS, **fitted.weights})


def _place_of(name: str, feedback: "Feedback") -> int:
    """By id or by name, also with the apostrophe that guards a cell of our own CSV."""
    members = feedback.talk.members
    for spelling in (name, name.removeprefix("'")):
        places = [n for n, each in enumerate(members) if each.author == spelling] or [
            n for n, each in enumerate(members) if name_key(each.name) == name_key(spelling)
        ]
        if len(places) > 1:
            raise UserError(f"several members are called {name[:40]!r}; give the id instead")
        if places:
            return places[0]
    raise UserError(f"{name[:40]!r} is graded but wrote nothing here; correct or remove that row")
