"""Lets erasures reach the words that the tokenizer remembers."""

from collections.abc import Collection
from dataclasses import dataclass

from engine.text.spelling import Speller


@dataclass(frozen=True, slots=True)
class KnownWords:
    speller: Speller

    def drop(self, room_keys: Collection[int]) -> None:
        """It does not know which room a word came from, so all of them go."""
        if room_keys:
            self.speller.forget()
