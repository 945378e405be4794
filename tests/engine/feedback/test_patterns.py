import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import UserError
from engine.patterns import spans
from engine.patterns.entry import Entry
from engine.patterns.hits import excerpt
from engine.patterns.index import SearchIndex
from engine.patterns.language import is_pattern, parse
from engine.patterns.matcher import Matcher
from engine.patterns.pattern_search import search_pattern
from engine.patterns.plain_search import find_candidates
from engine.text.numbered import NumberedTexts
from engine.text.synonyms import Synonyms

CHAT = [
    "What do you think about the printer?",
    "I totally agree, it is huge",
    "Printing takes ages. Prints peel too!",
    "Где лежат принтеры? C++ и Ёлка",
    "the old car is large",
    "我的打印机坏了",
]


def index_of(texts, table, lanes=None):
    entries = [Entry(n, 0, lanes[n] if lanes else "", n, text) for n, text in enumerate(texts)]
    return SearchIndex().plus(entries, table)


@pytest.fixture
def search(table, encoder):
    def run(query, texts=CHAT, lanes=None, **limits):
        index = index_of(texts, table, lanes)
        synonyms = Synonyms(index.texts.vocabulary, table, encoder.encode)
        lanes = index.by_lane(index.rows())
        return search_pattern(parse(query), index.texts, lanes, synonyms, **limits)

    return run


def matched(hits, texts=CHAT):
    return [
        " # ".join(
            "+".join(text for text, bold in excerpt(texts[part.row], part.spans, 999) if bold)
            for part in hit.parts
        )
        for hit in hits[::-1]
    ]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("print", []),
        ('"do you THINK"', ["do you think"]),
        ('"think you"', []),
        ("what * ?", ["What do you think about the printer?"]),
        ("print*", ["printer", "Printing+Prints"]),
        ("what*think", ["What do you think"]),
        ('<D "printed">', ["Printing+Prints"]),
        ('<D "принтер"> | елка', ["принтеры+Ёлка"]),
        ('"c++"', ["C++"]),
        ("打印机", ["打印机"]),
        ('<S "big">', ["huge", "large"]),
        ('<S D "automobiles">', ["car"]),
        ("<ref>", ["the+is"]),
        ("<ref[3]>", ["is"]),
        ("<S ref> & <JJ>", ["large"]),
        ("<DT> <JJ> <NN>", ["the old car"]),
        ("print* & <NNS>", ["Prints"]),
        ("peel & ages", ["ages+peel"]),
        ("peel & car", []),
        ("(what *) & (* think) @ max_r", ["What do you think"]),
        ("(think *) & (* what)", []),
        ("the old | huge is", []),  # ((the old) | huge) is
        ("the (old | printer)", ["the printer", "the old"]),
        ('(What do you think) | (What is your oppinion)#I*<S "agree">',
         ["What do you think # I totally agree"]),
        ("think # ages", []),
        ("think #[2] ages", ["think # ages"]),
        ("think #[3] ages", []),
        ("think #[*] is", ["think # is", "think # is"]),
        ("$it := car | printer; $the := the *\n$the $it", ["the printer", "the old car"]),
        ("the * @ max", ["the old car is large"]),
        ("the * (car | ?) @ min", ["the printer?", "the old car"]),
        ("print* * (. | !) @ min_r", ["Printing takes ages."]),
        ("print* * (. | !) @ max_r", ["Printing takes ages. Prints peel too!"]),
        ("printer * agree", []),
    ],
)  # fmt: skip
def test_the_language(search, query, expected):
    assert matched(search(query).hits) == expected


def test_a_repeated_stem_is_no_repeated_word(search):
    texts = ["it peels", "peeling"]
    assert not search("<ref>", texts).hits
    assert matched(search("<D ref>", texts).hits, texts) == ["peeling"]


def test_pairs_stay_in_their_lane_and_cross_stretches(search):
    hits = search("ping # pong", ["ping", "pong", "pong"], ["a", "b", "a"]).hits
    assert [(hit.row, hit.sequel.row) for hit in hits] == [(0, 2)]
    assert len(search("ping #[3] pong & <ref[2]>", ["ping", "pong"] * 1000).hits) == 999


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("(a", "ends too early"),
        ("a # b # c", "no sense from '# c'"),
        ("<D NN>", "no part of speech"),
        ("<XYZ>", "no tag"),
        ("$a | b", "not defined"),
        ("$a := $a; $a", "not defined"),
        ('""', "nothing between"),
        ("a #[101] b", "distance"),
        ("a @ most", "After @"),
        ("(" * 5000, "characters"),
        ("$a := x x x;" + "$a := $a $a $a;" * 40 + "$a", "at most 60"),
    ],
)
def test_mistakes_are_named(query, cause):
    with pytest.raises(UserError, match=cause):
        parse(query)


def test_deep_brackets_and_ordinary_signs():
    assert parse("(" * 490 + "a" + ")" * 490) == parse("a")
    assert not any(map(is_pattern, ["C# tips", "#general", "R&D", "foo()", "List<int>", "a @max1"]))


@given(st.text('ab *&|()#[]<>"$:=;@1DS\n', max_size=14))
def test_any_text_is_a_pattern_or_a_named_mistake(query):
    try:
        assert parse(query).parts
    except UserError as error:
        assert "\n" not in str(error)


def test_work_is_bounded_and_what_was_left_out_is_said(search, monkeypatch):
    texts, ticks = ["a b c"] * 2000, iter(range(10**6))
    monkeypatch.setattr("time.thread_time", lambda: next(ticks))
    hits, unread = search("a * c", texts, seconds=20)
    assert 0 < unread < 2000 and len(hits) + unread == 2000 and hits[0].row == 1999
    with pytest.raises(UserError, match="too long"):
        search("a * c", texts, seconds=0)


_EXPRESSIONS = st.recursive(
    st.sampled_from("ab*"),
    lambda inner: st.tuples(inner, st.sampled_from(" &|"), inner),
    max_leaves=6,
)


def written(tree):
    return tree if isinstance(tree, str) else f"( {written(tree[0])} {tree[1]} {written(tree[2])} )"


def fits(tree, words):
    """The paper's definitions, word for word."""
    if isinstance(tree, str):
        return tree == "*" or words == [tree]
    left, operator, right = tree
    if operator == " ":
        return any(fits(left, words[:n]) and fits(right, words[n:]) for n in range(len(words) + 1))
    return (all if operator == "&" else any)([fits(left, words), fits(right, words)])


@given(_EXPRESSIONS, st.lists(st.lists(st.sampled_from("ab"), max_size=5), min_size=1, max_size=3))
def test_matches_are_those_of_the_definitions(table, tree, chat):
    tree = ("a", " ", tree)  # inside a sequence, `&` always has the paper's meaning
    texts = NumberedTexts().plus([" ".join(words) for words in chat], table)
    matcher = Matcher(Synonyms(texts.vocabulary, table, None), lambda: None)
    found = matcher.in_messages(parse(written(tree)).parts[0], texts)
    expected = [
        [n for n in range(1, len(words) - start + 1) if fits(tree, words[start : start + n])]
        for words in chat
        for start in range(len(words) + 1)
    ]
    assert [spans.lengths_of(int(bits)) for bits in found] == expected


@pytest.mark.parametrize(
    ("query", "rows"),
    [("peeling print", [2]), ("big automobile", [4]), ("принтерами", [3, 0]), ("qwzx", [])],
)
def test_plain_words_go_by_stem_and_meaning(table, encoder, query, rows):
    chat = CHAT[:5]
    index = index_of(chat, table)
    synonyms = Synonyms(index.texts.vocabulary, table, encoder.encode)
    candidates = find_candidates(query, index.texts, index.rows(), synonyms)
    texts = [chat[row] for row in candidates.shortlist]
    hits = candidates.hits(texts, encoder.encode(texts) @ encoder.encode([query])[0], 9)
    assert [hit.row for hit in hits][: len(rows) or 9] == rows


def test_removing_a_text_removes_the_words_that_only_it_had(table):
    index = index_of(["shared secret", "shared \x00 word"], table).only(np.array([False, True]))
    words = list(index.texts.vocabulary.ids)
    assert words == ["\x00", "shared", "word"] and index.texts.vocabulary.pieces.shape[0] == 3
    assert [words[n] for n in index.texts.tokens] == ["shared", "word", "\x00"]


def test_an_excerpt_shows_a_late_match():
    pieces = excerpt("İ " * 200 + "needle" + " hay" * 200, [(200, 201)], 100)
    assert pieces[0].text == "…" and ("needle", True) in pieces
    assert sum(len(piece.text) for piece in pieces) <= 102
