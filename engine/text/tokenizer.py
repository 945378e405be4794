"""Splits texts into the encoder's tokens."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from tokenizers import Tokenizer

MAX_SENTENCE_TOKENS = 126  # with its two markers, the length that the encoder was trained on
_REMEMBERED_LETTERS = 1_000_000  # about 25 MB


class CachedTokenizer:
    """No token spans a space, and chat repeats its words, so each word is split only once."""

    def __init__(self, tokenizer_file: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_SENTENCE_TOKENS)
        self._tokenizer.model._resize_cache(0)  # it would keep the words a second time
        self.word_tokens: dict[str, tuple[int, ...]] = {}
        self._letters = 0

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        if self._letters > _REMEMBERED_LETTERS:
            self.forget()
        word_tokens, split = self.word_tokens, [text.split(" ") for text in texts]
        new = list(set(chain(*split)).difference(word_tokens))
        encoded = self._tokenizer.encode_batch_fast(new, add_special_tokens=False)
        word_tokens.update(zip(new, [tuple(encoding.ids) for encoding in encoded], strict=True))
        self._letters += sum(map(len, new))
        spell = word_tokens.__getitem__
        return [list(chain(*map(spell, words)))[:MAX_SENTENCE_TOKENS] for words in split]

    def forget(self) -> None:
        """A call that is under way on another thread goes on with the old dictionary."""
        self.word_tokens, self._letters = {}, 0
