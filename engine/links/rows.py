"""What the linker keeps of each message: one fixed-size record that compiled code can read."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from engine.compiled import Array, Floats, compiled
from engine.messages import Kind, Link, Message, Source
from engine.text.encoder import WIDTH, Tokens, TokenTable
from engine.text.kernels import KERNELS, self_norms
from engine.text.keywords import KEYWORDS, SIGN_WORDS, pick_keywords, sign_bits
from engine.text.vectors import (
    POSLAN_WIDTH,
    PoslanWeights,
    add_product,
    mean_vector,
    poslan_vector,
    token_gates,
)
from engine.text.words import hash_stems, plain_words

READ_CHARACTERS = 1000
KEPT_CHARACTERS = 224
KEPT_ENDING = 32  # of those, from a long text's end, where a name often stands
NAME_CHARACTERS = 24
MENTIONS = 4
CANDIDATES_SHOWN = 10
CERTAIN = 10_000  # probabilities are whole ten-thousandths, so that storing them loses nothing
TRAITS = 12
GIST = 16

ROW = np.dtype(
    [
        ("time", "f8"),
        ("author", "i8"),
        ("name_key", "i8"),
        ("mentions", "i8", MENTIONS),
        ("system", "?"),
        ("text", "u4", KEPT_CHARACTERS),
        ("text_length", "i4"),
        ("name", "u4", NAME_CHARACTERS),
        ("name_length", "i4"),
        ("traits", "f4", TRAITS),
        ("stems", "i4", 62),
        ("stem_count", "i4"),
        ("keywords", "u8", (SIGN_WORDS, KEYWORDS)),
        ("keyword_weights", "f4", KEYWORDS),
        ("keyword_count", "i4"),
        ("kernel_norms", "f4", KERNELS),
        ("vector", "f4", WIDTH),
        ("post", "f4", POSLAN_WIDTH),
        ("cue", "f4", POSLAN_WIDTH),
        ("gist", "f4", 2 * GIST),  # what the network reads of it: as a reply, then as a parent
        # Whom it addresses, as a distance to their latest message; -1 until it is looked up.
        ("addressee", "i4"),
        ("address_level", "i4"),
        # Its link: distances to the likeliest parents (0 when out of reach) and their chances.
        ("given", "?"),
        ("parents", "i4", CANDIDATES_SHOWN),
        ("chances", "i4", CANDIDATES_SHOWN),
        ("start_chance", "i4"),
    ],
    align=True,
)


def encode(
    messages: Sequence[Message], tokens: TokenTable, poslan: PoslanWeights, gist: Floats
) -> Array:
    """A row for each message. No row depends on another."""
    rows = np.zeros(len(messages), ROW)
    if not messages:
        return rows
    texts = [message.text[:READ_CHARACTERS] for message in messages]
    all_words = [plain_words(text) for text in texts]
    words = [_shorten(text) for text in all_words]
    names = [_name(message.name) for message in messages]
    rows["time"] = [message.time.timestamp() for message in messages]
    rows["author"] = [_key(message.author) for message in messages]
    rows["name_key"] = [_key(name) for name in names]
    rows["system"] = [message.kind is Kind.SYSTEM for message in messages]
    rows["traits"] = [_traits(text, m.kind) for text, m in zip(texts, messages, strict=True)]
    for field, strings in (("text", words), ("name", names)):
        width = ROW[field].shape[0]
        rows[field] = np.array(strings, f"U{width}").view("u4").reshape(-1, width)
        rows[f"{field}_length"] = [len(string) for string in strings]
    for at, message in enumerate(messages):
        for slot, author in enumerate(message.mentions[:MENTIONS]):
            rows["mentions"][at, slot] = _key(author)
    # Lower case splits into fewer tokens, and the same ones however a member types.
    found = tokens.look_up([text[:400].lower() for text in texts])
    _embed(rows, found, sign_bits(found.table), poslan, gist)
    letters = np.frombuffer("".join(all_words).encode("utf-32-le"), np.uint32)
    _note_stems(rows, letters, np.cumsum([0, *map(len, all_words)]))
    return rows


def note_link(rows: Array, at: int, link: Link, places: Mapping[str, int]) -> None:
    """Write a known link into its row, as `score_rows` would have."""
    rows["given"][at] = link.source in (Source.NATIVE, Source.CORRECTED)
    parents, chances = rows["parents"][at], rows["chances"][at]
    for rank, (parent, chance) in enumerate(link.candidates[:CANDIDATES_SHOWN]):
        parents[rank] = max(0, at - places.get(parent, at))
        chances[rank] = round(chance * CERTAIN)


def joined(*parts: Array) -> Array:
    """A copy of the rows, end to end. It goes by bytes, as numpy copies records field by field."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(ROW)


def _shorten(words: str) -> str:
    if len(words) <= KEPT_CHARACTERS:
        return words
    return words[: KEPT_CHARACTERS - KEPT_ENDING] + words[-KEPT_ENDING:]


def _name(name: str) -> str:
    return plain_words(name[:READ_CHARACTERS])[:NAME_CHARACTERS]


@lru_cache(maxsize=4096)
def _key(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=7).digest()) + 1


def _traits(text: str, kind: Kind) -> tuple[float, ...]:
    text = text.strip()
    opening = text[:24].partition(" ")[0]
    link = "://" in text
    return (
        kind is Kind.SYSTEM,
        kind is Kind.BOT,
        not text,
        math.log1p(min(len(text), 400)) / 3 - 1,
        len(text) < 8,
        link,
        text.startswith("!"),
        opening.endswith((":", ",")) or opening.startswith("@"),
        text.endswith(("?", "？", "؟")),
        "? " in text or (not link and any(mark in text for mark in "?？؟")),
        text.endswith((",", ":", "..", "…")),
        text.endswith((")", "!", ":D", ":P", ":p")) or text[-1:] >= "\U0001f300",
    )


@compiled
def _embed(rows: Array, tokens: Tokens, signs: Array, poslan: PoslanWeights, gist: Floats) -> None:
    inputs = token_gates(tokens.table, poslan)
    for at in range(len(rows)):
        row = rows[at]
        slots = tokens.slots[tokens.bounds[at] : tokens.bounds[at + 1]]
        mean_vector(row.vector, tokens.table, tokens.ids, slots)
        poslan_vector(row.post, inputs, slots, poslan)
        add_product(row.cue, row.post, poslan.cue)
        add_product(row.gist, row.vector, gist[:WIDTH])
        add_product(row.gist, row.post, gist[WIDTH:])
        row.keyword_count = pick_keywords(
            row.keywords, row.keyword_weights, signs, tokens.ids, slots
        )
        self_norms(row.kernel_norms, row.text[: row.text_length])
        row.addressee = -1


@compiled
def _note_stems(rows: Array, letters: Array, bounds: Array) -> None:
    for at in range(len(rows)):
        rows[at].stem_count = hash_stems(rows[at].stems, letters[bounds[at] : bounds[at + 1]])
