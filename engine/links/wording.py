"""How alike two messages read: string kernels, rare words, mean vectors and POSLAN."""

import math

import numpy as np

from engine.compiled import Array, Floats, compiled
from engine.text.encoder import WIDTH
from engine.text.kernels import KERNELS, build_trie, kernels
from engine.text.vectors import POSLAN_CONTEXT, POSLAN_WIDTH, add_scaled, dot

_STEM_SLOTS = 512


@compiled
def describe_kernels(pairs: Array, options: Array, window: Array) -> None:
    row = window[len(window) - 1]
    trie = build_trie(row.text[: row.text_length])
    for option in range(1, len(options)):
        other, out = window[options[option]], pairs[option].kernels
        kernels(out, trie, row.kernel_norms, other.text[: other.text_length], other.kernel_norms)
        for k in range(KERNELS):
            out[k] = math.sqrt(out[k])  # long n-grams matter at values near zero


@compiled
def describe_rare_words(pairs: Array, options: Array, window: Array) -> None:
    """A word is rare when few rows of the window hold it, which needs no list for any language."""
    last = len(window) - 1
    row = window[last]
    slots = np.full(_STEM_SLOTS, -1, np.int8)
    for word in range(row.stem_count):
        slots[row.stems[word] % _STEM_SLOTS] = word
    holders, shared = np.zeros(row.stem_count), np.zeros(len(window), np.int64)
    for at in range(last):
        for k in range(window[at].stem_count):
            stem = window[at].stems[k]
            word = slots[stem % _STEM_SLOTS]
            if word >= 0 and row.stems[word] == stem:
                holders[word] += 1
                shared[at] |= 1 << word
    for option in range(1, len(options)):
        pair, at = pairs[option], options[option]
        if shared[at] == 0:
            continue
        total = 0.0
        for word in range(row.stem_count):
            if shared[at] >> word & 1:
                rarity = 1 / holders[word] * min(1.0, (last + 10) / 100)
                total += rarity
                pair.rarest_word = max(pair.rarest_word, rarity)
        pair.rare_words = math.log1p(total)
        pair.rare_share = 4 * total / (2 + math.sqrt(row.stem_count * window[at].stem_count))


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
