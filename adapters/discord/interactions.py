"""Acknowledges slash commands, menu calls and button presses, and turns them into events."""

import asyncio
import logging
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import discord

from adapters.commands import DIRECT_ACTION, as_command, as_direct_call
from adapters.direct import Send, converse
from adapters.discord import ids
from adapters.discord.buttons import read_button_id
from adapters.discord.calls import Call, Calls
from adapters.discord.channels import Channels, administers
from adapters.discord.intake import Intake
from adapters.discord.menus import SHOW_THREAD
from adapters.discord.rooms import Rooms
from adapters.discord.translation import Channel, place_of
from adapters.discord.transport import send_errors
from adapters.platform import Host, SendError
from engine.errors import ExpectedError
from engine.events import ButtonPressed, Command
from engine.messages import Message
from engine.spoilers import conceal, mark_bars
from engine.tasks import Tasks

log = logging.getLogger(__name__)

_SETTING_SECONDS = 1.0  # of the three in which a call must be acknowledged
_MENTION = re.compile(r"<@!?([0-9]+)>")


class Interactions:
    def __init__(
        self,
        host: Host,
        calls: Calls,
        channels: Channels,
        rooms: Rooms,
        intake: Intake,
        tasks: Tasks,
        send: Send,
    ) -> None:
        self._host = host
        self._calls = calls
        self._channels = channels
        self._rooms = rooms
        self._intake = intake
        self._tasks = tasks
        self._send = send

    async def receive(self, interaction: discord.Interaction) -> None:
        data: dict[str, Any] = dict(interaction.data or {})
        try:
            match interaction.type:
                case discord.InteractionType.application_command:
                    await self._command(interaction, data)
                case discord.InteractionType.autocomplete:
                    await self._complete(interaction, data)
                case discord.InteractionType.component:
                    await self._press(interaction, data)
        except SendError as error:
            log.warning("Discord: could not answer an interaction: %s", error)

    async def _command(self, interaction: discord.Interaction, data: dict[str, Any]) -> None:
        channel = interaction.channel
        if interaction.guild_id is None:
            await self._direct(interaction, f"/{data['name']} {_typed(data)}")
        if not isinstance(channel, Channel):
            return
        name = "thread" if data["name"] == SHOW_THREAD else data["name"]
        private = await self._is_private(name, place_of(channel).room)
        call = Call(interaction.id, str(interaction.user.id), private, "", interaction.token)
        handle = await self._defer(interaction, call)
        if place := self._rooms.enter_channel(channel):
            typed = _typed(data)
            argument, spoilers = conceal(_with_names(mark_bars(typed), data).strip())
            command = Command(
                room=place.room,
                id=str(interaction.id),
                time=interaction.created_at,
                author=call.member,
                name=name,
                argument=argument,
                target=data.get("target_id"),
                lane=place.lane,
                mentions=tuple(dict.fromkeys(_MENTION.findall(typed))),
                admin=administers(interaction.permissions),
                handle=handle,
                spoilers=spoilers,
                language=interaction.locale.value,
            )
            self._intake.put(command)

    async def _is_private(self, name: str, room: str) -> bool:
        """Whether even the "thinking" message, which shows the command, is for the caller alone."""
        info = next((each for each in self._host.commands if each.name == name), None)
        if info is None or info.admin_only or info.private:
            return bool(info and info.private)
        # If this fails the answer is still private, since the bot itself addresses it.
        with suppress(TimeoutError, ExpectedError):
            async with asyncio.timeout(_SETTING_SECONDS):
                return await self._host.answers_privately(room)
        return False

    async def _direct(self, interaction: discord.Interaction, typed: str) -> None:
        """A slash command in a direct chat, or a press that chooses the room for one."""
        member, message = str(interaction.user.id), interaction.message
        pressed = ids.part_id_of(message) if message else ""
        call = Call(interaction.id, member, True, pressed, interaction.token)
        handle = await self._defer(interaction, call)
        text, spoilers = conceal(mark_bars(typed))
        room = ids.direct_room(interaction.channel_id or 0)
        said = Message(
            str(call.id), interaction.created_at, member, "", text, room=room, spoilers=spoilers
        )
        command = replace(
            as_direct_call(as_command(said)),
            handle=None if pressed else handle,
            language=interaction.locale.value,
        )
        self._tasks.start(converse(self._host, command, self._send))

    async def _complete(self, interaction: discord.Interaction, data: dict[str, Any]) -> None:
        texts = [text for text in self._host.complete(data["name"], _typed(data)) if text]
        choices = [
            discord.app_commands.Choice(name=text, value=text) for text in texts if len(text) <= 100
        ]
        with send_errors():
            await interaction.response.autocomplete(choices[:25])

    async def _press(self, interaction: discord.Interaction, data: dict[str, Any]) -> None:
        if interaction.guild_id is None and data["custom_id"].startswith(DIRECT_ACTION):
            return await self._direct(interaction, data["custom_id"])
        button = read_button_id(data["custom_id"])
        if interaction.message is None or button is None:
            return
        guild, channel, action = button
        part = ids.part_id_of(interaction.message)
        direct = interaction.guild_id is None
        private = direct or ids.is_ephemeral(part)
        call = Call(interaction.id, str(interaction.user.id), private, part, interaction.token)
        handle = await self._defer(interaction, call)
        # Presses in direct messages all come to shard 0, whichever server they are about.
        elsewhere = direct and not self._rooms.covers(guild)
        if elsewhere:
            place = await self._channels.place_elsewhere(channel)
        else:
            place = await self._rooms.enter(guild, channel)
        if place is None:
            return
        # A direct message stays with its reader after they lose access to the room.
        if direct and not elsewhere and not await self._channels.can_read(place.room, call.member):
            return
        press = ButtonPressed(
            room=place.room,
            id=str(interaction.id),
            time=interaction.created_at,
            author=call.member,
            post=part,
            action=action,
            lane=place.lane,
            admin=administers(interaction.permissions),
            handle=handle,
            outside=elsewhere,
            language=interaction.locale.value,
        )
        if elsewhere:
            await self._host.submit([press])
        else:
            self._intake.put(press)

    async def _defer(self, interaction: discord.Interaction, call: Call) -> str | None:
        """Acknowledge the call and return its handle. Without one, `/optout` must still run."""
        try:
            with send_errors():
                await interaction.response.defer(ephemeral=call.private)
        except SendError as error:
            log.warning("Discord: could not acknowledge an interaction: %s", error)
            return None
        if not call.pressed:
            self._calls.deferred(call)
            self._tasks.start(self._calls.clear_if_unanswered(call))
        return call.handle


def _typed(data: dict[str, Any]) -> str:
    return " ".join(str(option["value"]) for option in data.get("options", ()))


def _with_names(text: str, data: dict[str, Any]) -> str:
    """Mentions as `@name`, as they are in a typed command."""
    users = data.get("resolved", {}).get("users", {})

    def name(mention: re.Match[str]) -> str:
        return f"@{users.get(mention[1], {}).get('username', mention[1])}"

    return _MENTION.sub(name, text)
