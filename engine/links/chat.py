"""Links a whole chat, of any length and any number of rooms, as a stream."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from engine.compiled import Array
from engine.links.linker import Linker
from engine.links.model import LinkModel
from engine.links.published.linker import Method, start_linker
from engine.messages import Link, Message

BATCH = 1024
Lanes = dict[tuple[str, str], list[Message]]


def link_chat(
    model: LinkModel, messages: Iterable[Message], method: Method | None = None
) -> Iterator[tuple[Message, Link]]:
    """Each message with its link, in order. A second thread reads and encodes one batch ahead."""
    source = iter(messages)
    linkers: dict[tuple[str, str], Linker] = defaultdict(lambda: start_linker(model, method))

    def prepare() -> tuple[list[Message], Lanes, Array]:
        batch = list(islice(source, BATCH))
        lanes: Lanes = defaultdict(list)
        for message in batch:
            lanes[message.room, message.lane].append(message)
        return batch, lanes, model.encode([message for lane in lanes.values() for message in lane])

    with ThreadPoolExecutor(1) as reader:
        batch, lanes, encoded = prepare()
        while batch:
            upcoming = reader.submit(prepare)
            links, start = {}, 0
            for key, lane in lanes.items():
                rows = encoded[start : start + len(lane)]
                links[key] = iter(linkers[key].link_encoded(lane, rows))
                start += len(lane)
            for message in batch:
                yield message, next(links[message.room, message.lane])
            batch, lanes, encoded = upcoming.result()
