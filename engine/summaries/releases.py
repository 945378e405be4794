"""Tells which announcements of a release a later one has made stale."""

import re
from collections.abc import Sequence

from engine.summaries.cues import RELEASE
from engine.summaries.titles import Title

_VERSION = re.compile(r"[0-9]+(?:\.[0-9]+)+")


def outdated_releases(titles: Sequence[Title]) -> list[Title]:
    """Of one member's releases, all but the first in `titles` that names their newest version."""
    releases = sorted((each for each in titles if _version(each)), key=_version, reverse=True)
    newest = {each.message.author: each for each in reversed(releases)}
    return [each for each in releases if each is not newest[each.message.author]]


def _version(title: Title) -> tuple[int, ...]:
    """Empty unless the title announces a numbered release."""
    number = _VERSION.search(title.text) if RELEASE.search(title.text.lower()) else None
    return tuple(map(int, number[0].split("."))) if number else ()
