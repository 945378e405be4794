"""`/find`: searches the room for plain words or a pattern."""

import numpy as np

from bot.core.commands.call import Call, Spec
from bot.core.compute import compute
from bot.core.vectors import MessageVectors
from bot.core.views.paging import split_page
from bot.core.views.reader import Reader
from bot.features.search.indexes import SearchIndexes, Warm
from bot.features.search.view import Results, found_view
from engine.errors import UserError
from engine.patterns.hits import Hit
from engine.patterns.language import is_pattern, parse
from engine.patterns.pattern_search import Searched, search_pattern
from engine.patterns.plain_search import Candidates, find_candidates
from engine.patterns.tree import Pattern
from engine.text.backlog import Urgency
from engine.text.synonyms import Synonyms
from engine.views import View
from storage import messages

MOST_HITS = 200
PATTERN_SECONDS = 0.6


async def _find(call: Call) -> View:
    query, page = split_page(call.command.argument)
    if not query:
        raise call.usage()
    if call.command.spoilers:
        raise UserError("The results would give that spoiler away; search without it.")
    pattern = parse(query) if is_pattern(query) else None
    reader = await call.reader()
    warm = await call.core.get(SearchIndexes).of(call.room)
    if pattern is None:
        searched = Searched(await _by_words(call, reader, warm, query))
    else:
        searched = await _by_pattern(call, reader, warm, pattern)
    results = Results(
        hits=searched.hits[:MOST_HITS],
        numbers=warm.index.facts["number"],
        more=len(searched.hits) > MOST_HITS,
        unread=searched.unread,
        latest=None if warm.whole else len(warm.index.facts),
    )
    return await found_view(reader, results, page, f"find {query}", call.prefix)


def _synonyms(call: Call, warm: Warm) -> Synonyms:
    core = call.core
    return Synonyms(
        warm.index.texts.vocabulary, core.models.linker.tokens, core.models.encoder.encode
    )


async def _by_pattern(call: Call, reader: Reader, warm: Warm, pattern: Pattern) -> Searched:
    def work() -> Searched:
        lanes = warm.index.by_lane(warm.index.rows(reader.since.timestamp()))
        synonyms = _synonyms(call, warm)
        return search_pattern(
            pattern, warm.index.texts, lanes, synonyms, MOST_HITS + 1, PATTERN_SECONDS
        )

    return await compute(work)


async def _by_words(call: Call, reader: Reader, warm: Warm, query: str) -> list[Hit]:
    def work() -> Candidates:
        rows = warm.index.rows(reader.since.timestamp())
        return find_candidates(query, warm.index.texts, rows, _synonyms(call, warm))

    core = call.core
    candidates = await compute(work)
    numbers = warm.index.facts["number"][candidates.shortlist].tolist()
    # They are only weighed here. Those that are shown go through the reader.
    stored = await messages.numbered(call.session, call.room, numbers)
    vectors = await core.get(MessageVectors).of(call.room, stored, Urgency.COMMAND)
    cosines = np.zeros(len(numbers), np.float32)
    if vectors is not None and stored:
        [asked] = await compute(core.models.encoder.encode, [query])
        cosines[[numbers.index(each.number) for each in stored]] = vectors @ asked
    said = {each.number: each.message.text for each in stored}
    texts = [said.get(number, "") for number in numbers]
    return await compute(candidates.hits, texts, cosines, MOST_HITS + 1)


FIND = Spec(
    "find",
    "Search this room's messages",
    _find,
    argument="QUERY",
    hint='with some words, or a pattern such as "bed temperature" | <D "peel"> * PETG',
)
