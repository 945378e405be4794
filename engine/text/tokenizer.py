"""Splits texts into the encoder's tokens."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from engine.text.derived_files import derived_path, load_derived

MAX_SENTENCE_TOKENS = 126  # with its two markers, the length that the encoder was trained on
_REMEMBERED_LETTERS = 250_000  # about 7 MB


class CachedTokenizer:
    """No token spans a space, and chat repeats its words, so each word is split only once."""

    def __init__(self, tokenizer_file: Path) -> None:
        self._splitter = load_splitter(tokenizer_file)
        self.word_tokens: dict[str, tuple[int, ...]] = {}
        self._letters = 0

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        if self._letters > _REMEMBERED_LETTERS:
            self.forget()
        word_tokens, split = self.word_tokens, [text.split(" ") for text in texts]
        new = list(set(chain(*split)).difference(word_tokens))
        for word in new:  # one by one, since the library starts a thread for every list
            word_tokens[word] = tuple(self._splitter.encode(word)[:MAX_SENTENCE_TOKENS])
        self._letters += sum(map(len, new))
        spell = word_tokens.__getitem__
        return [list(chain(*map(spell, words)))[:MAX_SENTENCE_TOKENS] for words in split]

    def forget(self) -> None:
        """A call that is under way on another thread goes on with the old dictionary."""
        self.word_tokens, self._letters = {}, 0


def load_splitter(tokenizer_file: Path) -> SentencePieceProcessor:
    def build() -> bytes:
        from engine.text.tokenizer_model import build_model

        return build_model(tokenizer_file)

    def load(model: Path | bytes) -> SentencePieceProcessor:
        content = model.read_bytes() if isinstance(model, Path) else model
        return SentencePieceProcessor.from_proto(content)

    cached = derived_path("tokenizer", tokenizer_file, "tokenizer_model.py")
    return load_derived(cached, build, load)
