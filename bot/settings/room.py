"""The room settings. Each is declared once, here; `/config`, `--set` and menus derive from it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from bot.settings.calendar import Calendar
from engine.answers.settings import ANSWER_THRESHOLD, SUGGEST_THRESHOLD
from engine.errors import UserError
from engine.i18n import N_, _, available, listed, supported
from engine.languages import AUTO
from engine.links.settings import DEFAULT_THRESHOLD, LINKERS
from engine.participation import weights
from engine.topics.topic import DEFAULT_TOPIC_THRESHOLD

MAX_RETENTION_DAYS = 36_500


@dataclass(frozen=True, slots=True)
class Setting:
    meaning: str  # marked with `N_`
    allowed: Callable[[], str]  # in words that complete "It can be"
    parse: Callable[[str], Any]  # raises ValueError or KeyError; must accept `str` of its result
    examples: Callable[[], list[str]]


def _between(kind: Callable[[str], float], low: float, high: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        if not low <= (value := kind(text.replace(",", "."))) <= high:
            raise ValueError(text)
        return value

    return parse


def _threshold(meaning: str, *examples: float) -> Setting:
    return Setting(
        meaning,
        lambda: _("a number from 0 to 1"),
        _between(float, 0, 1),
        lambda: [*map(str, examples), "1"],
    )


def _choice(meaning: str, *words: str) -> Setting:
    known = {word: word for word in words}
    return Setting(
        meaning, lambda: listed(words, "or"), lambda text: known[text.lower()], lambda: [*words]
    )


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in sorted(available_timezones() - {"localtime", "Factory"})}


def _language(text: str) -> str:
    if language := AUTO if text.lower() == AUTO else supported(text):
        return language
    raise ValueError(text)


def _declare(default: Any, setting: Setting) -> Any:
    return field(default=default, metadata={"setting": setting})


@dataclass(frozen=True, slots=True)
class RoomSettings:
    link_threshold: float = _declare(
        DEFAULT_THRESHOLD,
        _threshold(
            N_("least confidence that a message belongs in a thread; higher gives purer threads"),
            0.1,
            0.3,
            0.5,
            0.8,
        ),
    )
    suggest_threshold: float = _declare(
        SUGGEST_THRESHOLD,
        _threshold(N_("least confidence to pass on a late answer"), 0.5, 0.7, 0.9),
    )
    answer_threshold: float = _declare(
        ANSWER_THRESHOLD,
        _threshold(N_("least confidence to quote an earlier answer"), 0.7, 0.9, 0.95),
    )
    topic_threshold: float = _declare(
        DEFAULT_TOPIC_THRESHOLD,
        _threshold(N_("least confidence to count as on topic"), 0.3, 0.5, 0.7),
    )
    suggestions_per_day: int = _declare(
        8,
        Setting(
            N_("most unasked suggestions in 24 hours, ten minutes apart or more; 0 turns them off"),
            lambda: _("a whole number from 0 up"),
            _between(int, 0, math.inf),
            lambda: ["0", "3", "8", "20"],
        ),
    )
    digest: str = _declare(
        "weekly mon 09:00",
        Setting(
            N_("when a digest is posted, where this was set"),
            # Translators: a setting's values. Keep "off", "daily 18:00" and "weekly mon 09:00".
            lambda: _("off, or a time such as daily 18:00 or weekly mon 09:00"),
            lambda text: "off" if text.lower() == "off" else str(Calendar.parse(text)),
            lambda: ["off", "daily 18:00", "weekly mon 09:00", "weekly fri 17:00"],
        ),
    )
    timezone: str = _declare(
        "UTC",
        Setting(
            N_("the zone in which times are shown and digests fall due"),
            lambda: _("an IANA name such as Europe/Berlin or UTC"),
            lambda text: _zones()[text.lower()],
            lambda: list(_zones().values()),
        ),
    )
    language: str = _declare(
        AUTO,
        Setting(
            # Translators: keep "auto", which is typed.
            N_("the language that I speak here; auto follows the room's messages"),
            lambda: listed([AUTO, *available()], "or"),
            _language,
            lambda: [AUTO, *available()],
        ),
    )
    retention_days: int = _declare(
        90,
        Setting(
            N_("how long messages are kept"),
            lambda: _("a whole number from 1 to {most}", most=MAX_RETENTION_DAYS),
            _between(int, 1, MAX_RETENTION_DAYS),
            lambda: ["7", "30", "90", "365"],
        ),
    )
    consent: str = _declare(
        "notice", _choice(N_("whether members may opt out, or must opt in"), "notice", "opt-in")
    )
    history: str = _declare(
        "platform",
        _choice(
            N_("whether newcomers see only what the platform lets them read, or everything stored"),
            "platform",
            "shared",
        ),
    )
    answers: str = _declare(
        "public",
        _choice(
            N_("whether members' commands are answered in the room, or to them alone"),
            "public",
            "private",
        ),
    )
    linker: str = _declare("default", _choice(N_("the model that infers links"), *LINKERS))
    learning: str = _declare(
        "off",
        _choice(
            N_("whether models and thresholds are fitted to this room's messages"), "off", "on"
        ),
    )

    @property
    def has_default_linker(self) -> bool:
        """Link suggestions and a room's adapted linker are fitted to that one's confidences."""
        return self.linker == "default"

    score_weights: str = _declare(
        weights.DEFAULT,
        Setting(
            N_("how much each factor counts in a member's score"),
            weights.form,
            lambda text: weights.write_weights(weights.read_weights(text)),
            lambda: [weights.DEFAULT, "marks=40,coverage=20"],
        ),
    )

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @classmethod
    def from_texts(cls, texts: Mapping[str, str]) -> "RoomSettings":
        return cls(**{key: SETTINGS[key].parse(text) for key, text in texts.items()})


# Most rooms never need these, so `/config` and the menus put them last.
TUNING = (
    "link_threshold",
    "suggest_threshold",
    "answer_threshold",
    "topic_threshold",
    "linker",
    "learning",
    "score_weights",
)
SETTINGS: Mapping[str, Setting] = {
    each.name: each.metadata["setting"]
    for each in sorted(fields(RoomSettings), key=lambda each: each.name in TUNING)
}


def find_setting(key: str) -> Setting:
    if key not in SETTINGS:
        raise UserError(
            _(
                "There is no setting {key}; the settings are {keys}.",
                key=repr(key[:40]),
                keys=", ".join(SETTINGS),
            )
        )
    return SETTINGS[key]


def validate(key: str, text: str) -> str:
    """The value in the form in which it is stored."""
    setting = find_setting(key)
    try:
        return str(setting.parse(text.strip()))
    except (KeyError, ValueError):
        cause = _(
            "{key} must be {values}, not {given}.",
            key=key,
            values=setting.allowed(),
            given=repr(text[:40]),
        )
        raise UserError(cause) from None
