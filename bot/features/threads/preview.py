"""What other values of `link_threshold` would do to this room's threads, for `/config`."""

from collections import Counter
from collections.abc import Sequence

from bot.core.commands.call import Call
from bot.core.compute import allow_model_work, compute
from bot.core.views.reader import Reader
from bot.core.views.text import bold, code, counted, line, name_of, number_of, quote_of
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
    lines = [line(bold(f"On the last {counted(len(chat), 'message')}:"))]
    for value in values:
        sizes = Counter(threads[value].values())
        effect = f" {counted(len(sizes), 'thread')}, the largest of {max(sizes.values()):,}"
        lines.append(line(code(f"{value:g}"), effect, " (in force)" * (value == current)))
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
    *_, split, parent = max(splits)
    opening = next(each for each in chat if then[each.message.id] == then[parent])
    await reader.numbered([opening.number, split.number])
    size = counted(sizes[split.message.id], "message")
    return [
        line("For example, at ", code(f"{value:g}"), " the thread of"),
        _quoted(opening),
        line(f"would lose {size}, which become a thread that starts with"),
        _quoted(split),
    ]


def _quoted(stored: Stored) -> Paragraph:
    said = line(
        number_of(stored), f" {name_of(stored.message)}: ", *quote_of(stored.message, _QUOTED)
    )
    return Paragraph(said.spans, quote=True)
