"""`/find`: searches the room's FAQ and messages for plain words or a pattern."""

from dataclasses import replace

from bot.core.commands.call import Call, Spec
from bot.core.compute import compute
from bot.core.views.paging import split_page
from bot.features.search.archive import RoomArchive
from bot.features.search.indexes import SearchIndexes
from bot.features.search.view import Results, found_view
from engine.answers.faq import best_entry
from engine.errors import UserError
from engine.i18n import N_, _
from engine.patterns.query import Query, read_query
from engine.patterns.search import Search
from engine.views import View
from storage import faq

MOST_HITS = 200
PATTERN_SECONDS = 0.6


async def _find(call: Call) -> View:
    typed, page = split_page(call.command.argument)
    if not typed:
        raise call.usage()
    if call.command.spoilers:
        raise UserError(_("The results would give that spoiler away; search without it."))
    reader, models = await call.reader(), call.core.models
    query = _with_ids(call, read_query(typed, reader.now))
    warm = await call.core.get(SearchIndexes).of(call.room)
    archive, table = RoomArchive(call.core, reader), models.linker.tokens
    search = Search(warm.index, archive, table, models.encoder.encode, models.finder)
    rows = await compute(warm.index.rows, reader.since.timestamp())
    found = await search.run(query, rows, MOST_HITS + 1, PATTERN_SECONDS)
    entry = None
    if found.asked and page == 1 and not query.authors:
        entries = await faq.of_room(call.session, call.room)
        entry = await compute(best_entry, found.asked, entries, table)
    results = Results(
        query=query,
        entry=entry,
        hits=found.hits[:MOST_HITS],
        numbers=warm.index.facts["number"],
        more=len(found.hits) > MOST_HITS,
        unread=found.unread,
        latest=None if warm.whole else len(warm.index.facts),
    )
    return await found_view(archive, results, page, f"find {typed}", call.prefix)


def _with_ids(call: Call, query: Query) -> Query:
    """After `from:`, a mention stands for whoever the platform says it names."""
    mentions = any(name.startswith(("@", "<@")) for name in query.authors)
    return replace(query, authors=(*query.authors, *call.command.mentions)) if mentions else query


FIND = Spec(
    "find",
    N_("Search this room's messages and answers"),
    _find,
    argument=N_("QUERY"),
    # Translators: keep "from:" and "since:7d", which are typed.
    hint=N_(
        'Send it with words, a question, or a pattern such as "bed" | peel*;'
        " add from:NAME or since:7d."
    ),
)
