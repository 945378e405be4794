"""The part of `/config` that says what a threshold means in this room."""

from collections.abc import Sequence

from bot.core.commands.call import Call
from bot.core.feature import SettingChange
from bot.core.linking.tuning import Tunings
from bot.core.views.text import bold, code, counted, italic, line
from bot.features.answers.preview import Chances, open_preview
from engine.learning.thresholds import ENOUGH, Outcome, tally
from engine.views import Paragraph

_ONLY_THE_DEFAULT_SUGGESTS = "I suggest links only with the default linker."
STEPS = {
    "suggest_threshold": (0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    "answer_threshold": (0.3, 0.5, 0.7, 0.9),
}


async def warn_of_linker(call: Call, change: SettingChange) -> list[Paragraph]:
    if change.value in (None, "default"):
        return []
    return [line("It links new messages. ", _ONLY_THE_DEFAULT_SUGGESTS)]


async def summary(call: Call) -> list[Paragraph]:
    """The thresholds in force."""
    preview = await open_preview(call.core, await call.reader())
    if preview is None:
        return []
    now, links = _in_force(call), "none with this linker"
    if call.settings.has_default_linker:
        outcomes = await preview.outcomes()
        links = _effect(now["suggest_threshold"], await preview.links(), outcomes)
    answers = _effect(now["answer_threshold"], await preview.answers(), None)
    return [
        line(bold("On this room's recent messages"), ", before the daily cap:"),
        line(f"Link suggestions: {links}. Answer suggestions: {answers}."),
        line(code(f"{call.prefix}config suggest_threshold"), " compares other values."),
        *_learnt(call),
    ]


async def comparison(call: Call, key: str) -> list[Paragraph]:
    """A line for each of several values of one threshold."""
    if key == "suggest_threshold" and not call.settings.has_default_linker:
        return [line(_ONLY_THE_DEFAULT_SUGGESTS)]
    preview = await open_preview(call.core, await call.reader())
    if preview is None:
        return []
    chances, outcomes = None, None
    if key == "answer_threshold":
        if (chances := await preview.answers()) is None:
            return [line("I am too busy to try other values; please ask again in a minute.")]
    else:
        chances, outcomes = await preview.links(), await preview.outcomes()
    heading = "On this room's recent messages:"
    if chances:
        heading = f"On the last {counted(chances.messages, 'message')}, before the daily cap:"
    current = _in_force(call)[key]
    lines = [line(bold(heading))]
    for value in sorted({*STEPS[key], current}):
        effect = _effect(value, chances, outcomes)
        lines.append(line(code(f"{value:g}"), f" {effect}", " (in force)" * (value == current)))
    if outcomes is not None:
        lines.append(
            line(italic("Checked on members' own replies, where only the exact message is right."))
        )
    return [*lines, *_learnt(call)]


def _in_force(call: Call) -> dict[str, float]:
    fitted = call.core.get(Tunings).thresholds(call.room)
    return dict(zip(STEPS, fitted, strict=True))


def _effect(threshold: float, chances: Chances | None, outcomes: Sequence[Outcome] | None) -> str:
    parts = [f"{chances.per_day(threshold):.1f} a day"] if chances else []
    if outcomes is not None:
        right, count = tally(outcomes, threshold)
        enough = count >= ENOUGH
        parts.append(
            f"{right / count:.0%} right of {count}" if enough else "too few replies to check"
        )
    return ", ".join(parts) or "I am too busy to tell"


def _learnt(call: Call) -> list[Paragraph]:
    fit = call.core.get(Tunings).of(call.room)
    if fit is None or fit.thresholds is None:
        return []
    linker = "an adapted linker" if fit.reranker else "the standard linker, as none did better"
    if not call.settings.has_default_linker:
        linker = f"to leave {call.settings.linker} as it is"
    link, answer = fit.thresholds
    fitted = f"suggest_threshold {link:g} and answer_threshold {answer:g}, unless you set them"
    return [line(f"Learning chose {linker}; {fitted}.")]
