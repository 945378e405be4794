"""How alike two messages read: string kernels, rare words, keywords, mean vectors and POSLAN."""

import math

import numpy as np

from engine.compiled import Array, Floats, compiled
from engine.text.encoder import WIDTH
from engine.text.kernels import KERNELS, build_trie, kernels
from engine.text.keywords import KEYWORDS, match_keywords
from engine.text.vectors import POSLAN_CONTEXT, POSLAN_WIDTH, add_scaled, dot
from engine.text.words import STEM_LETTERS

_STEM_SLOTS = 512


@compiled
def describe_kernels(values: Floats, options: Array, window: Array) -> None:
    row = window[len(window) - 1]
    trie = build_trie(row.text[: row.text_length])
    for option in range(1, len(options)):
        other, out = window[options[option]], values[option]
        kernels(out, trie, row.kernel_norms, other.text[: other.text_length], other.kernel_norms)
        for k in range(KERNELS):
            out[k] = math.sqrt(out[k])  # long n-grams matter at values near zero


@compiled
def rare_overlap(window: Array) -> Array:
    """For each row, the summed and the greatest rarity of the words it shares with the message.

    A word is rare when it is long and few rows hold it, which needs no list for any language.
    """
    last = len(window) - 1
    row = window[last]
    slots = np.full(_STEM_SLOTS, -1, np.int8)
    for word in range(row.stem_count):
        slots[(row.stems[word] >> 3) % _STEM_SLOTS] = word
    holders, shared = np.zeros(row.stem_count), np.zeros(len(window), np.int64)
    for at in range(last):
        for k in range(window[at].stem_count):
            stem = window[at].stems[k]
            word = slots[(stem >> 3) % _STEM_SLOTS]
            if word >= 0 and row.stems[word] == stem:
                holders[word] += 1
                shared[at] |= 1 << word
    overlap, trust = np.zeros((len(window), 2)), min(1.0, (last + 40) / 120)
    for at in range(last):
        for word in range(row.stem_count if shared[at] else 0):
            if shared[at] >> word & 1:
                rarity = trust * (row.stems[word] & 7) / STEM_LETTERS / holders[word]
                overlap[at, 0] += rarity
                overlap[at, 1] = max(overlap[at, 1], rarity)
    return overlap


@compiled
def describe_rare_words(pairs: Array, options: Array, window: Array, overlap: Array) -> None:
    own_words = window[len(window) - 1].stem_count
    for option in range(1, len(options)):
        pair, at = pairs[option], options[option]
        pair.rare_words, pair.rarest_word = math.log1p(overlap[at, 0]), overlap[at, 1]
        pair.rare_share = 4 * overlap[at, 0] / (2 + math.sqrt(own_words * window[at].stem_count))


@compiled
def describe_keywords(pairs: Array, options: Array, window: Array) -> None:
    """Keyword matches, as they are and as shares of each keyword's matches in all candidates."""
    row = window[len(window) - 1]
    matches = np.zeros((len(options), KEYWORDS), np.float32)
    totals = np.full(KEYWORDS, 0.5, np.float32)
    for option in range(1, len(options)):
        other = window[options[option]]
        weights = other.keyword_weights[: other.keyword_count]
        match_keywords(matches[option], row.keywords, other.keywords, weights)
        add_scaled(totals, matches[option], 1.0)
    for option in range(1, len(options)):
        whole = shares = best = np.float32(0)
        for k in range(row.keyword_count):
            match = row.keyword_weights[k] * matches[option, k]
            whole += match
            shares += match / totals[k]
            best = max(best, match / totals[k])
        size = math.sqrt((row.keyword_count + 2) * (window[options[option]].keyword_count + 2))
        out = pairs[option].keywords
        out[0], out[1] = math.sqrt(whole), 2 * math.sqrt(shares)
        out[2], out[3] = 3 * best, 20 * shares / size


@compiled
def describe_meaning(pairs: Array, options: Array, window: Array) -> None:
    """Cosines about the candidates' mean, which takes the room's language and subject out."""
    centre = np.zeros(WIDTH, np.float32)
    for at in options:
        add_scaled(centre, window[at].vector, 1 / (len(options) + 4))
    own = window[len(window) - 1].vector
    for option in range(1, len(options)):
        pairs[option].cosine = 3 * _cosine_about(centre, own, window[options[option]].vector)


@compiled
def _cosine_about(centre: Floats, a: Floats, b: Floats) -> float:
    both = a_size = b_size = np.float32(0)
    for k in range(len(centre)):
        x, y = a[k] - centre[k], b[k] - centre[k]
        both += x * y
        a_size += x * x
        b_size += y * y
    return float(both / math.sqrt(a_size * b_size + 1e-6))


@compiled
def describe_poslan(pairs: Array, message: np.record, options: Array, window: Array) -> None:
    post = window[len(window) - 1].post
    context = np.empty(POSLAN_WIDTH, np.float32)
    for option in range(1, len(options)):
        pair, at = pairs[option], options[option]
        pair.post_to_post = dot(post, window[at].post)
        cue = window[at].cue
        pair.post_to_cue = dot(post, cue) / math.sqrt(dot(cue, cue) + 1e-6)
        context[:] = 0
        for earlier in range(max(0, at + 1 - POSLAN_CONTEXT), at + 1):
            if not window[earlier].system:
                add_scaled(context, window[earlier].cue, 1.0)
        pair.post_to_context = dot(post, context) / math.sqrt(dot(context, context) + 1e-6)
    if len(options) > 1:
        message.post_to_context = pairs[1].post_to_context
