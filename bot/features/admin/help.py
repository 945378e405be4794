"""`/help`: a newcomer's few commands first, and the others by name or on request."""

from collections.abc import Iterable

from bot.core.commands.call import Call, Spec, Who
from bot.core.feature import LEADING_COMMANDS
from bot.core.views.text import bold, code, line
from engine.i18n import N_, _, styled
from engine.views import Paragraph, Span, View

_ALL = "all"


async def _help(call: Call) -> View:
    asked = call.command.argument.lower().lstrip("/!")
    if spec := call.core.commands.get(asked):
        form = code(f"{call.prefix}{spec.name} {_(spec.argument)}".strip())
        how = [line(_(spec.hint))] if spec.hint else []
        return View((line(form, f" {_(spec.summary)}."), *how))
    leading = [call.core.commands[name] for name in LEADING_COMMANDS]
    rest = [spec for spec in call.core.commands.values() if spec not in leading]
    members = [spec for spec in rest if spec.who is not Who.ADMIN]
    admins = [spec for spec in rest if spec.who is Who.ADMIN]
    lines = [line(styled("{bot} sorts this chat into threads.", bot=bold("Unbraid")))]
    lines += [*_described(call, leading), line()]
    one, every = code(f"{call.prefix}help digest"), code(f"{call.prefix}help {_ALL}")
    if asked == _ALL:
        lines += [*_described(call, members), line(), line(bold(_("For admins")))]
        lines += _described(call, admins)
        lines.append(line(styled("{command} explains one of them.", command=one)))
    else:
        more = styled(
            "{one} explains one of them, and {all} says what each does.", one=one, all=every
        )
        lines += [
            line(styled("More: {commands}", commands=_names(call, members))),
            line(styled("For admins: {commands}", commands=_names(call, admins))),
            line(more),
        ]
    return View(tuple(lines))


def _described(call: Call, specs: Iterable[Spec]) -> list[Paragraph]:
    return [line(code(call.prefix + spec.name), f" {_(spec.summary)}") for spec in specs]


def _names(call: Call, specs: Iterable[Spec]) -> list[Span]:
    return [span for spec in specs for span in (code(call.prefix + spec.name), Span(" "))]


HELP = Spec(
    "help",
    N_("List the commands"),
    _help,
    # Translators: keep "all", which is typed.
    argument=N_("[COMMAND | all]"),
    reads_links=False,
)
