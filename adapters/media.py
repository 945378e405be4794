"""Tells what kind of media a file is, where a platform gives only its name."""

import mimetypes

from engine.messages import Media

_BY_TYPE = {"image": Media.PICTURE, "video": Media.VIDEO, "audio": Media.AUDIO}


def media_of_file(name: str) -> Media:
    """`name` may be a web address."""
    kind = mimetypes.guess_type(name.partition("?")[0][-20:], strict=False)[0] or ""
    return Media.GIF if kind == "image/gif" else _BY_TYPE.get(kind.partition("/")[0], Media.FILE)
