"""Links a whole chat, of any length and any number of rooms, as a stream."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice, pairwise

from engine.compiled import Array
from engine.links.linker import Linker, link_encoded_lanes
from engine.links.model import LinkModel
from engine.links.published.linker import Method, start_linker
from engine.messages import Link, Message

BATCH = 1024
Lanes = dict[tuple[str, str], list[Message]]


def link_chat(
    model: LinkModel, messages: Iterable[Message], method: Method | None = None
) -> Iterator[tuple[Message, Link]]:
    """Each message with its link, in order. A second thread links while this one reads."""
    source = iter(messages)
    linkers: dict[tuple[str, str], Linker] = defaultdict(lambda: start_linker(model, method))

    def prepared() -> Iterator[tuple[list[Message], Lanes, Array]]:
        while batch := list(islice(source, BATCH)):
            lanes: Lanes = defaultdict(list)
            for message in batch:
                lanes[message.room, message.lane].append(message)
            yield batch, lanes, model.encode(list(chain(*lanes.values())))

    def link(lanes: Lanes, encoded: Array) -> dict[tuple[str, str], Iterator[Link]]:
        links = link_encoded_lanes([(linkers[key], lane) for key, lane in lanes.items()], encoded)
        return dict(zip(lanes, map(iter, links), strict=True))

    with ThreadPoolExecutor(1) as worker:
        linking = ((batch, worker.submit(link, lanes, rows)) for batch, lanes, rows in prepared())
        # Each batch is handed out once the next is queued, so that the worker never waits.
        for (batch, future), _ in pairwise(chain(linking, [([], Future())])):
            links = future.result()
            for message in batch:
                yield message, next(links[message.room, message.lane])
