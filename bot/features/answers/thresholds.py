"""The part of `/config` that says what a threshold means in this room."""

from collections.abc import Sequence

from bot.core.commands.call import Call
from bot.core.feature import SettingChange
from bot.core.linking.tuning import Tunings
from bot.core.views.text import bold, code, italic, line
from bot.features.answers.preview import Chances, open_preview
from engine.i18n import N_, _, decimal, ngettext, percent, styled
from engine.learning.thresholds import ENOUGH, Outcome, tally
from engine.views import Paragraph

_ONLY_THE_DEFAULT_SUGGESTS = N_("I suggest links only with the default linker.")
STEPS = {
    "suggest_threshold": (0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    "answer_threshold": (0.3, 0.5, 0.7, 0.9),
}


async def warn_of_linker(call: Call, change: SettingChange) -> list[Paragraph]:
    if change.value in (None, "default"):
        return []
    # Translators: "it" is the linker that an admin has just chosen.
    return [line(_("It links new messages."), " ", _(_ONLY_THE_DEFAULT_SUGGESTS))]


async def summary(call: Call) -> list[Paragraph]:
    """The thresholds in force."""
    preview = await open_preview(call.core, await call.reader())
    if preview is None:
        return []
    now, links = _in_force(call), _("none with this linker")
    if call.settings.has_default_linker:
        outcomes = await preview.outcomes()
        links = _effect(now["suggest_threshold"], await preview.links(), outcomes)
    answers = _effect(now["answer_threshold"], await preview.answers(), None)
    return [
        line(bold(_("On this room's recent messages, before the daily cap:"))),
        line(
            _(
                "Link suggestions: {links}. Answer suggestions: {answers}.",
                links=links,
                answers=answers,
            )
        ),
        line(
            styled(
                "{command} compares other values.",
                command=code(f"{call.prefix}config suggest_threshold"),
            )
        ),
        *_learnt(call),
    ]


async def comparison(call: Call, key: str) -> list[Paragraph]:
    """A line for each of several values of one threshold."""
    if key == "suggest_threshold" and not call.settings.has_default_linker:
        return [line(_(_ONLY_THE_DEFAULT_SUGGESTS))]
    preview = await open_preview(call.core, await call.reader())
    if preview is None:
        return []
    chances, outcomes = None, None
    if key == "answer_threshold":
        if (chances := await preview.answers()) is None:
            return [line(_("I am too busy to try other values; please ask again in a minute."))]
    else:
        chances, outcomes = await preview.links(), await preview.outcomes()
    heading = _("On this room's recent messages:")
    if chances:
        heading = ngettext(
            "On the last {count} message, before the daily cap:",
            "On the last {count} messages, before the daily cap:",
            chances.messages,
        )
    current = _in_force(call)[key]
    lines = [line(bold(heading))]
    for value in sorted({*STEPS[key], current}):
        effect = _effect(value, chances, outcomes)
        mark = " " + _("(in force)") if value == current else ""
        lines.append(line(code(f"{value:g}"), f" {effect}{mark}"))
    if outcomes is not None:
        lines.append(
            line(
                italic(_("Checked on members' own replies, where only the exact message is right."))
            )
        )
    return [*lines, *_learnt(call)]


def _in_force(call: Call) -> dict[str, float]:
    fitted = call.core.get(Tunings).thresholds(call.room)
    return dict(zip(STEPS, fitted, strict=True))


def _effect(threshold: float, chances: Chances | None, outcomes: Sequence[Outcome] | None) -> str:
    # Translators: how many suggestions there would be.
    parts = [_("{rate} a day", rate=decimal(chances.per_day(threshold)))] if chances else []
    if outcomes is not None:
        right, count = tally(outcomes, threshold)
        if count >= ENOUGH:
            # Translators: the share of {count} suggestions that were right.
            parts.append(_("{share} right of {count}", share=percent(right / count), count=count))
        else:
            parts.append(_("too few replies to check"))
    return ", ".join(parts) or _("I am too busy to tell")


def _learnt(call: Call) -> list[Paragraph]:
    fit = call.core.get(Tunings).of(call.room)
    if fit is None or fit.thresholds is None:
        return []
    if not call.settings.has_default_linker:
        choice = _("Learning chose to leave {linker} as it is.", linker=call.settings.linker)
    elif fit.reranker:
        choice = _("Learning chose an adapted linker.")
    else:
        choice = _("Learning chose the standard linker, as none did better.")
    link, answer = fit.thresholds
    fitted = _(
        # Translators: "it" is learning. Keep the names of the two settings.
        "It uses suggest_threshold {link} and answer_threshold {answer}, unless you set them.",
        link=f"{link:g}",
        answer=f"{answer:g}",
    )
    return [line(f"{choice} {fitted}")]
