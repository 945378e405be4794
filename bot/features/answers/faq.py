"""`/faq`: answers that admins write, which outrank the room's history."""

from bot.core.commands.call import Call, Effect, Spec, Who
from bot.core.compute import compute
from bot.core.views.paging import Page, split_page
from bot.core.views.text import bold, code, heading, line, one_line, say
from engine.answers.faq import MOST_ENTRIES, parse_entry
from engine.answers.index import pack
from engine.answers.phrases import gist
from engine.errors import UserError
from engine.faq import FaqEntry
from engine.i18n import N_, _, ngettext, styled
from engine.text.clipping import clip
from engine.views import Paragraph, Span, View
from storage import faq

_ENTRIES_A_PAGE = 8
_LISTED_CHARACTERS = 160  # of an answer
_MOST_LINES = 20


def answer_lines(entry: FaqEntry) -> list[Paragraph]:
    lines = [*filter(None, map(one_line, entry.answer.splitlines()))]
    lines[_MOST_LINES - 1 :] = [" ".join(lines[_MOST_LINES - 1 :])]
    return [Paragraph((Span(text),), quote=True) for text in lines if text]


def _split(argument: str) -> tuple[str, str]:
    action, *rest = argument.split(maxsplit=1) or ["list"]
    return action.lower(), "".join(rest)


async def _encode(call: Call) -> list[bytes] | None:
    action, text = _split(call.command.argument)
    if action != "add" or not text:
        return None
    if call.command.spoilers:
        raise UserError(_("An entry is shown unasked, so it cannot hold a spoiler."))
    texts = [gist(part) or part for part in parse_entry(text)]
    return pack(await compute(call.core.models.encoder.encode, texts))


async def _add(call: Call, text: str) -> View:
    question, answer = parse_entry(text)
    entries = await faq.of_room(call.session, call.room)
    replaced = _with_question(entries, question)
    if len(entries) - len(replaced) >= MOST_ENTRIES:
        raise UserError(
            ngettext(
                "A room has at most {count} entry; remove one first.",
                "A room has at most {count} entries; remove one first.",
                MOST_ENTRIES,
            )
        )
    number = await faq.add(
        call.session, call.room, (question, answer), call.prepared, call.command.time
    )
    await call.core.eraser.remove_faq(call.session, call.room, [each.id for each in replaced])
    # Translators: an entry is a question with its answer, in the room's FAQ.
    done = _("Added entry {number}.", number=number)
    if replaced:
        done = _("Replaced entry {old} with entry {new}.", old=replaced[0].number, new=number)
    # Translators: "it" is an entry of the FAQ.
    where = styled("It now comes first in {command}.", command=code(f"{call.prefix}find"))
    return say(f"{done} ", where)


async def _remove(call: Call, named: str) -> View:
    entries = await faq.of_room(call.session, call.room)
    numbered = [each for each in entries if str(each.number) == named.removeprefix("#")]
    if not (chosen := numbered or _with_question(entries, named)):
        raise UserError(
            _(
                "There is no such entry; {command} shows their numbers.",
                command=f"{call.prefix}faq list",
            )
        )
    await call.core.eraser.remove_faq(call.session, call.room, [chosen[0].id])
    return say(
        _("Removed entry {number}. My posts that show it will go too.", number=chosen[0].number)
    )


def _with_question(entries: list[FaqEntry], question: str) -> list[FaqEntry]:
    """Case and the marks at its end aside; "C#" and "C++" stay apart."""
    wanted = one_line(question).casefold().rstrip("?!. ")
    return [each for each in entries if one_line(each.question).casefold().rstrip("?!. ") == wanted]


async def _list(call: Call, page_number: int) -> View:
    entries, reader = await faq.of_room(call.session, call.room), await call.reader()
    if not entries:
        how = code(f"{call.prefix}faq add " + _("QUESTION | ANSWER"))
        return say(styled("This room has no FAQ yet. To start one: {command}", command=how))
    page = Page(page_number, _ENTRIES_A_PAGE, len(entries))
    # Translators: how many entries there are, and how many there can be.
    size = _("{count} of at most {most}", count=len(entries), most=MOST_ENTRIES)
    lines = [heading(_("FAQ"), size, page.label)]
    for entry in map(reader.cite, entries[page.start : page.start + page.size]):
        lines.append(line(f"{entry.number}. ", bold(one_line(entry.question))))
        answer = clip(one_line(entry.answer), _LISTED_CHARACTERS)
        lines.append(Paragraph((Span(answer),), quote=True))
    return View(tuple(lines), page.buttons("faq list"))


async def _faq(call: Call) -> View:
    action, rest = _split(call.command.argument)
    if action == "list" and not (paged := split_page(rest))[0]:
        return await _list(call, paged[1])
    if action not in ("add", "remove") or not rest:
        raise call.usage()
    return await (_add if action == "add" else _remove)(call, rest)


FAQ = Spec(
    "faq",
    N_("Write the answers to questions that keep coming up"),
    _faq,
    # Translators: keep "add|remove|list", which is typed.
    argument=N_("add|remove|list [TEXT]"),
    # Translators: keep "add", "remove" and "list", which are typed.
    hint=N_("Send it with add QUESTION | ANSWER, remove NUMBER, or list."),
    who=Who.ADMIN,
    effect=Effect.CHANGES,
    reads_links=False,
    prepare=_encode,
    only_shows=lambda argument: _split(argument)[0] == "list",
    complete=lambda typed: [each for each in ("add", "remove", "list") if each.startswith(typed)],
)
