"""Lays a view out as one or more Discord messages."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import discord
from discord.http import MultipartParameters, handle_message_parameters

from adapters.discord.buttons import button_id
from adapters.discord.markdown import INVISIBLE, markdown
from adapters.discord.translation import Place
from adapters.splitting import split
from engine.views import Image, Paragraph, Post

MAX_CONTENT = 2000
MAX_BUTTONS = 25
MAX_LABEL = 80
MAX_DESCRIPTION = 1024


@dataclass(frozen=True, slots=True)
class Part:
    content: str
    buttons: tuple[tuple[str, str], ...] = ()  # id and label
    image: Image | None = None

    def body(self, *, ephemeral: bool = False, **extras: Any) -> MultipartParameters:
        """A request's body, good for one use. As an edit, it leaves nothing of the old message."""
        rows = discord.ui.View(timeout=None)
        for custom_id, label in self.buttons:
            rows.add_item(discord.ui.Button(custom_id=custom_id, label=label))
        files = []
        if self.image:
            description = self.image.description[:MAX_DESCRIPTION]
            picture = io.BytesIO(self.image.png)
            files.append(discord.File(picture, "image.png", description=description))
        return handle_message_parameters(
            self.content,
            view=rows,
            attachments=files,
            allowed_mentions=discord.AllowedMentions.none(),
            flags=discord.MessageFlags(suppress_embeds=True, ephemeral=ephemeral),
            **extras,
        )


def render(post: Post) -> list[Part]:
    """At least one part. The picture and the buttons go on the last."""
    texts = [markdown(paragraphs) for paragraphs in split(post.view.paragraphs, _fits)]
    parts = [Part(text) for text in texts if text.strip()] or [Part(INVISIBLE)]
    place = Place(post.room, post.lane)
    # Discord refuses a message in which two buttons share an id.
    labels = {button_id(place, each.action): each.label[:MAX_LABEL] for each in post.view.buttons}
    buttons = tuple(labels.items())[:MAX_BUTTONS]
    return [*parts[:-1], replace(parts[-1], buttons=buttons, image=post.view.image)]


def _fits(paragraphs: Sequence[Paragraph]) -> bool:
    # UTF-16 units are the stricter way to count.
    return len(markdown(paragraphs).encode("utf-16-le", "surrogatepass")) <= 2 * MAX_CONTENT
