"""The one ranked brief of a period, behind `/catchup`, digests, the report and the command line."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from engine.links.threads import Placed
from engine.messages import Kind, Message
from engine.summaries.cues import is_news
from engine.summaries.model import BriefModel
from engine.summaries.ranking import LONG_THREAD, Attention, Score, score_threads
from engine.summaries.releases import outdated_releases
from engine.summaries.titles import Title, title_of

LEADING = 5  # threads on the first page
LEADING_PENALTY = 0.5  # the weight of an unclear title there, where further down it is 1
SHORTLIST = 20  # threads whose titles are read before the order is settled
CLEAR = 2.0  # in log odds: the clarity of a title, past which more adds nothing
OUTDATED = 4.0  # in log odds: what a release loses there once a newer one is out


@dataclass(frozen=True)
class Item:
    """A thread that moved in the period."""

    thread: str
    placed: Sequence[Placed]  # with its opening, if that came before the period
    new: Sequence[Message]  # those of the period
    score: Score
    model: BriefModel
    given: str = ""  # a title that a member gave it, which views show in place of `title`

    @cached_property
    def title(self) -> Title:
        """Worked out on first use, since most of a busy period's threads are only counted."""
        return title_of([each.message for each in self.placed], self.model)

    @property
    def people(self) -> int:
        return len({each.author for each in self.new if each.kind is Kind.MESSAGE})

    @property
    def continued(self) -> bool:
        return len(self.placed) > len(self.new)


def make_brief(
    period: Sequence[Placed],
    model: BriefModel,
    earlier: Sequence[Placed] = (),
    attention: Attention | None = None,
    given: Mapping[str, str] | None = None,
) -> list[Item]:
    """An item for every thread of the period: the most important first, and small talk last.

    `earlier` holds the openings of the threads that began before the period, and `given` the
    titles that members gave, by thread.
    """
    new, whole = _by_thread(period), _by_thread([*earlier, *period])
    talks = [[each.message for each in placed] for placed in new.values()]
    scores = score_threads(talks, model, attention or Attention())
    items = [
        Item(thread, whole[thread], talk, score, model, (given or {}).get(thread, ""))
        for thread, talk, score in zip(new, talks, scores, strict=True)
    ]
    items.sort(key=lambda item: (item.score.small_talk, -item.score.importance))
    first = sorted(items[:SHORTLIST], key=_leading_order)
    outdated = outdated_releases([item.title for item in first])
    rest = sorted(first[LEADING:], key=lambda item: _skimming_order(item, item.title in outdated))
    return [*first[:LEADING], *rest, *items[SHORTLIST:]]


def _leading_order(item: Item) -> tuple[bool, float]:
    """A long talk matters whatever its title, but a few lines that say nothing do not."""
    penalty = LEADING_PENALTY * _unclarity(item) * (len(item.new) < LONG_THREAD)
    return item.score.small_talk, penalty - item.score.importance


def _skimming_order(item: Item, outdated: bool) -> tuple[bool, float]:
    """A reader skims the lesser threads, so one whose title says nothing saves no reading."""
    return item.score.small_talk, OUTDATED * outdated + _unclarity(item) - item.score.importance


def _unclarity(item: Item) -> float:
    vouched = item.score.pinned or is_news(item.title.text)
    return 0 if vouched else max(0.0, CLEAR - item.title.clarity)


def _by_thread(placed: Sequence[Placed]) -> dict[str, list[Placed]]:
    threads = defaultdict(list)
    for each in placed:
        threads[each.thread].append(each)
    return threads
