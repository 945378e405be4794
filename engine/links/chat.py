"""Links a whole chat, of any length and any number of rooms, as a stream."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice

from engine.compiled import Array
from engine.links.linker import Linker, link_encoded_lanes
from engine.links.model import LinkModel
from engine.links.published.linker import Method, start_linker
from engine.messages import Link, Message

BATCH = 2048
AHEAD = 4  # batches under way, so that no thread waits for another
Lanes = dict[tuple[str, str], list[Message]]
LaneLinks = dict[tuple[str, str], Iterator[Link]]


def link_chat(
    model: LinkModel, messages: Iterable[Message], method: Method | None = None
) -> Iterator[tuple[Message, Link]]:
    """Each message with its link, in order. Other threads encode and link while this one reads."""
    source = iter(messages)
    linkers: dict[tuple[str, str], Linker] = defaultdict(lambda: start_linker(model, method))
    pending: deque[tuple[list[Message], Future[LaneLinks]]] = deque()

    def link(lanes: Lanes, encoding: Future[Array]) -> LaneLinks:
        rows = encoding.result()
        links = link_encoded_lanes([(linkers[key], lane) for key, lane in lanes.items()], rows)
        return dict(zip(lanes, map(iter, links), strict=True))

    def finished(left: int) -> Iterator[tuple[Message, Link]]:
        while len(pending) > left:
            batch, linking = pending.popleft()
            links = linking.result()
            for message in batch:
                yield message, next(links[message.room, message.lane])

    # Batches can be encoded side by side, but must be linked in turn.
    with ThreadPoolExecutor(2) as encoders, ThreadPoolExecutor(1) as worker:
        while batch := list(islice(source, BATCH)):
            lanes: Lanes = defaultdict(list)
            for message in batch:
                lanes[message.room, message.lane].append(message)
            encoding = encoders.submit(model.encode, list(chain(*lanes.values())))
            pending.append((batch, worker.submit(link, lanes, encoding)))
            yield from finished(AHEAD)
        yield from finished(0)
