"""Links a whole chat, of any length and any number of rooms, as a stream."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, count, islice

from engine.compiled import Array
from engine.links.model import LinkModel
from engine.links.published.linker import Method, start_linker
from engine.links.review.reviewer import Arrival, Reviewer
from engine.messages import Link, Message

BATCH = 2048
AHEAD = 5  # batches under way, so that no thread waits for another


class _Lane:
    def __init__(self, model: LinkModel, method: Method | None, hindsight: bool) -> None:
        self.linker, self.positions = start_linker(model, method), count()
        self.reviewer = Reviewer(model) if hindsight and method is None else None
        self.settled: deque[Link] = deque()  # the next links to give out

    def settle(self, messages: list[Message], links: list[Link], rows: Array) -> None:
        if self.reviewer:
            linked = zip(messages, links, strict=True)
            self.reviewer.add([Arrival(next(self.positions), *each) for each in linked], rows)
            links = self.reviewer.review(settled_only=True)
        self.settled += links

    def finish(self) -> None:
        if self.reviewer:
            self.settled += self.reviewer.review()


_Batch = dict[_Lane, list[Message]]
_Linked = list[tuple[list[Message], list[Link], Array]]


def link_chat(
    model: LinkModel,
    messages: Iterable[Message],
    method: Method | None = None,
    hindsight: bool = True,
) -> Iterator[tuple[Message, Link]]:
    """Each message with its link, in order. Other threads do the work while this one reads.

    The default linker's links are reviewed, unless `hindsight` is off. A message is then held back
    until its link, and every earlier one in any lane, is settled or the chat has ended.
    """
    source = iter(messages)
    lanes: dict[tuple[str, str], _Lane] = defaultdict(lambda: _Lane(model, method, hindsight))
    waiting: deque[tuple[Message, _Lane]] = deque()
    pending: deque[Future[None]] = deque()

    def ready() -> Iterator[tuple[Message, Link]]:
        while waiting and waiting[0][1].settled:
            message, lane = waiting.popleft()
            yield message, lane.settled.popleft()

    # Batches can be encoded side by side, but must be linked in turn, and reviewed in turn.
    with (
        ThreadPoolExecutor(2) as encoders,
        ThreadPoolExecutor(1) as linker,
        ThreadPoolExecutor(1) as reviewer,
    ):
        while read := list(islice(source, BATCH)):
            batch: _Batch = defaultdict(list)
            for message in read:
                lane = lanes[message.room, message.lane]
                batch[lane].append(message)
                waiting.append((message, lane))
            encoding = encoders.submit(model.encode, list(chain(*batch.values())))
            pending.append(reviewer.submit(_settle, batch, linker.submit(_link, batch, encoding)))
            if len(pending) > AHEAD:
                pending.popleft().result()
                yield from ready()
        for batch_done in pending:
            batch_done.result()
            yield from ready()
    for lane in lanes.values():
        lane.finish()
    yield from ready()


def _link(batch: _Batch, encoding: Future[Array]) -> _Linked:
    linked, rest = [], encoding.result()
    for lane, messages in batch.items():
        rows, rest = rest[: len(messages)], rest[len(messages) :]
        linked.append((messages, lane.linker.link_encoded(messages, rows), rows))
    return linked


def _settle(batch: _Batch, linking: Future[_Linked]) -> None:
    for lane, linked in zip(batch, linking.result(), strict=True):
        lane.settle(*linked)
