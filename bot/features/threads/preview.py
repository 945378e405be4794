"""What other values of `link_threshold` would do to this room's threads, for `/config`."""

from collections import Counter
from collections.abc import Sequence

from bot.core.commands.call import Call
from bot.core.compute import allow_model_work, compute
from bot.core.views.reader import Reader
from bot.core.views.text import bold, code, line, name_of, number_of, quote_of
from engine.i18n import _, ngettext, number, styled
from engine.messages import Source
from engine.views import Paragraph
from storage import messages
from storage.messages import Stored

MESSAGES = 1500
STEPS = (0.0, 0.1, 0.2, 0.3, 0.5, 0.7)
_QUOTED = 120

Threads = dict[str, str]  # each message's thread, by their ids


async def preview(call: Call) -> list[Paragraph]:
    allow_model_work()
    reader, current = await call.reader(), call.settings.link_threshold
    latest = await messages.latest(call.session, call.room, MESSAGES)
    chat = [each for each in latest if each.message.time >= reader.since]
    if not chat:
        return []
    values = sorted({*STEPS, current})
    threads = await compute(lambda: {value: _threads(chat, value) for value in values})
    title = ngettext("On the last {count} message:", "On the last {count} messages:", len(chat))
    lines = [line(bold(title))]
    for value in values:
        sizes = Counter(threads[value].values())
        effect = ngettext(
            # Translators: {size} is a number of messages.
            "{count} thread, the largest of {size}",
            "{count} threads, the largest of {size}",
            len(sizes),
            size=number(max(sizes.values())),
        )
        # Translators: marks the value that a setting has now.
        mark = " " + _("(in force)") if value == current else ""
        lines.append(line(code(f"{value:g}"), f" {effect}{mark}"))
    for value in (value for value in values if value > current):
        if example := await _example(reader, chat, threads[current], threads[value], value):
            return lines + example
    return lines


def _threads(chat: Sequence[Stored], threshold: float) -> Threads:
    threads: Threads = {}
    for each in chat:
        parent = each.link.at(threshold).parent
        threads[each.message.id] = threads.get(parent, parent) if parent else each.message.id
    return threads


async def _example(
    reader: Reader, chat: Sequence[Stored], now: Threads, then: Threads, value: float
) -> list[Paragraph]:
    """The split whose smaller part is largest, as that is the one that members would notice."""
    sizes = Counter(then.values())
    splits = [
        (min(sizes[each.message.id], sizes[then[parent]]), each.number, each, parent)
        for each in chat
        if each.link.source is Source.INFERRED
        and (parent := each.link.parent) in then
        and now[each.message.id] != each.message.id == then[each.message.id]
    ]
    if not splits:
        return []
    split, parent = max(splits)[2:]
    opening = next(each for each in chat if then[each.message.id] == then[parent])
    await reader.numbered([opening.number, split.number])
    loss = ngettext(
        "It would lose {count} message, which becomes a thread that starts with:",
        "It would lose {count} messages, which become a thread that starts with:",
        sizes[split.message.id],
    )
    example = styled("For example, at {value} this thread would split:", value=code(f"{value:g}"))
    return [line(example), _quoted(opening), line(loss), _quoted(split)]


def _quoted(stored: Stored) -> Paragraph:
    said = line(
        number_of(stored), f" {name_of(stored.message)}: ", *quote_of(stored.message, _QUOTED)
    )
    return Paragraph(said.spans, quote=True)
