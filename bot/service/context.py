"""The parts of a running bot that its handlers share."""

from concurrent.futures import Executor
from dataclasses import dataclass
from datetime import timedelta

from adapters.platform import Informant
from bot.service.duty import Duty, Outlet
from bot.service.eraser import Eraser
from bot.service.fits import Fits
from bot.service.known_words import KnownWords
from bot.service.lanes import Lanes
from bot.service.platforms import Platforms
from bot.service.regrouping import Regrouper
from bot.service.schedule import Clock, Schedule
from bot.service.search_indexes import SearchIndexes
from bot.service.vectors import MessageVectors
from bot.settings.policy import Policy
from engine.acts.tagger import ActTagger
from engine.links.model import LinkModel
from engine.text.sentences import SentenceEncoder
from storage.database import Database

# An event this old is history: it is stored, and nothing is said about it.
STALE_AFTER = timedelta(minutes=5)


@dataclass(frozen=True, slots=True)
class Context:
    database: Database
    policy: Policy
    clock: Clock
    platforms: Platforms[Informant]
    lanes: Lanes
    eraser: Eraser
    duty: Duty
    model: LinkModel
    tagger: ActTagger
    vectors: MessageVectors
    fits: Fits
    schedule: Schedule
    encoder: SentenceEncoder  # for a few phrases; messages go through `vectors`
    analyst: Executor  # the one thread on which topics and digests are worked out
    searches: SearchIndexes
    regrouper: Regrouper
    words: KnownWords

    @property
    def courier(self) -> Outlet:
        return self.duty.courier

    def forget_texts(self, room_key: int) -> None:
        """After an edit or an expiry, which the eraser does not see."""
        for memory in (self.lanes, self.vectors, self.searches, self.words):
            memory.drop({room_key})
