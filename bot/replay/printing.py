"""A replay's posts as lines of JSON, or as text for a person."""

import json
from datetime import UTC

from bot.core.views.text import name_of, one_line
from bot.replay.platform import POST
from bot.replay.player import Posted
from engine.views import View


def as_json(posted: Posted) -> str:
    post = posted.post
    record = {
        "room": post.room,
        "time": posted.time.astimezone(UTC).isoformat().replace("+00:00", "Z"),
        "kind": post.kind.value,
        "in_reply_to": post.caused_by,
        "refers_to": [each.id for each in post.view.references() if not each.id.startswith(POST)],
        "text": "\n".join([post.view.plain_text(), *_buttons(post.view)]),
    }
    return json.dumps(record)


def as_text(posted: Posted) -> str:
    post, cause = posted.post, posted.cause
    heading = f"{posted.time.astimezone(UTC):%Y-%m-%d %H:%M} {one_line(post.room)}"
    what = f"{name_of(cause)}: {one_line(cause.text)}" if cause else post.kind.value
    lines = [
        ("    " if paragraph.quote else "") + "".join(span.text for span in paragraph.spans)
        for paragraph in post.view.paragraphs
    ]
    body = [f"  │ {line}" for line in (*lines, *_buttons(post.view))]
    privately = ""
    if post.private_to:
        privately = " (answered privately)" if cause else f" (to {one_line(post.private_to)} alone)"
    return "\n".join([f"{heading} · {what}{privately}", *body, ""])


def _buttons(view: View) -> list[str]:
    typed = [f"{button.label}: /{button.command}" for button in view.buttons]
    return [" · ".join(typed)] if typed else []
