"""The real service on a real database, with a platform that only takes notes."""

import asyncio
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta
from itertools import count

from sqlalchemy import select

from adapters.commands import as_command
from adapters.platform import NoPrivateChannel
from bot.app import open_service
from bot.core.commands.recent_views import RecentViews
from bot.core.platforms import ByPrefix
from bot.core.schedule import SetClock
from bot.settings.policy import Policy
from engine.events import ButtonPressed, RoomSeen
from engine.messages import Message
from engine.views import MessageRef, PostKind
from storage import messages, rooms, schema
from storage.opening import open_database
from tests import databases

ROOM = "chat:main"
START = datetime(2026, 3, 3, 17, tzinfo=UTC)


class NotingPlatform:
    name = "chat"
    prefix = "/"

    def __init__(self):
        self.sent = []  # every send and edit that a member waits for
        self.redactions = []  # the other edits
        self.showing = {}  # the posts that stand, by id
        self.admins = {"ada"}
        self.readers = set()  # (room, member)
        self.deleted = set()  # unannounced
        self.has_private = True
        self.before_send = None  # an async function, which may wait or raise
        self.before_change = None  # the same, before an edit or a withdrawal
        self.lanes = {}  # the lanes that the bot made, by key
        self.names = {}  # by lane, while it exists
        self.obstacle = None
        self.after_lane_change = None  # an async function, which may raise

    async def send(self, post):
        if self.before_send:
            await self.before_send(post)
        if post.private_to and not self.has_private:
            raise NoPrivateChannel("no direct chat")
        return self.show([f"post{len(self.sent)}"], post)

    async def edit(self, parts, post):
        if self.before_change:
            await self.before_change(post)
        return self.show(parts, post)

    def show(self, parts, post):
        (self.redactions if post.redacted and parts[0] in self.showing else self.sent).append(post)
        self.showing[parts[0]] = post
        return parts

    async def find_sent(self, post, since):
        return [part for part, shown in self.showing.items() if shown.key == post.key]

    async def retract(self, parts, post):
        if self.before_change:
            await self.before_change(post)
        for part in parts:
            del self.showing[part]

    async def open_lane(self, new):
        if self.obstacle:
            return self.obstacle
        if new.key not in self.lanes:
            self.lanes[new.key] = lane = f"lane{len(self.lanes)}"
            self.names[lane] = new.name
        if self.after_lane_change:
            await self.after_lane_change()
        return self.lanes[new.key]

    async def rename_lane(self, wanted):
        if self.before_change:
            await self.before_change(wanted)
        if wanted.lane in self.names:
            self.names[wanted.lane] = wanted.name
        return wanted.lane in self.names

    async def is_admin(self, room, member):
        return member in self.admins

    async def can_read(self, room, member):
        return (room, member) in self.readers

    async def gone(self, references):
        return {reference.id for reference in references} & self.deleted

    def parse_link(self, text):
        room, slash, message_id = text.removeprefix("link://").partition("/")
        return MessageRef(room, message_id) if text.startswith("link://") and slash else None

    def slow_to_confirm(self):
        """Returns what the posts answer, each listed a while before its sending returns."""
        seen = []

        async def show(post):
            seen.append(post.in_reply_to)
            await asyncio.sleep(0.1)

        self.before_send = show
        return seen

    def visible_text(self):
        return "\n".join(post.view.plain_text() for post in self.showing.values())

    def notices(self):
        return [post for post in self.sent if post.kind is PostKind.NOTICE]


class Bot:
    """By default it admits all rooms, infers no link and suggests nothing. "ada" is an admin."""

    def __init__(self, folder, model):
        self.data_dir, self.key_file = folder / "data", folder / "key"
        self.folder, self.server = folder, databases.server_for(folder)
        self.model = model
        self.platform = NotingPlatform()
        self.clock = SetClock(START)
        self.policy = Policy(
            open=True, defaults={"link_threshold": "1", "suggestions_per_day": "0"}
        )
        self._ids = count(1)
        self._stack = AsyncExitStack()

    async def start(self, policy=None):
        """Start, or restart."""
        await self.stop()
        self.policy = policy or self.policy
        enter = self._stack.enter_async_context
        self.database = await enter(open_database(self.data_dir, self.key_file, self.server))
        platforms = ByPrefix([self.platform])
        self.service = await enter(
            open_service(
                self.database, self.key_file, self.model, platforms, self.policy, self.clock
            )
        )
        # So that a test can look at a view twice. Those of repeats put the period back.
        self.get(RecentViews).period = timedelta()

    def get(self, component):
        return self.service.core.get(component)

    async def stop(self):
        await self._stack.aclose()

    async def submit(self, *events):
        await self.service.submit(events)
        await self.service.settle()

    async def handle(self, *events):
        """Like `submit`, but without waiting for answers, posts or other background work."""
        await self.service.submit(events)
        await self.service.inbox.tasks.drain()

    async def join(self, room=ROOM, group=None, **fields):
        await self.submit(RoomSeen(room, group or room, "A secret title", **fields))

    def message(self, author, text, reply_to=None, room=ROOM, **fields):
        self.clock.now += timedelta(seconds=10)
        name, time = f"m{next(self._ids)}", fields.pop("time", self.clock.now)
        return Message(name, time, author, author.title(), text, reply_to, room, **fields)

    async def say(self, *arguments, **fields):
        """Send a message and return its id."""
        message = self.message(*arguments, **fields)
        await self.submit(message)
        return message.id

    async def chain(self, *texts, author="ben", **fields):
        """Send one thread, and return its ids."""
        batch = []
        for text in texts:
            batch.append(self.message(author, text, batch[-1].id if batch else None, **fields))
        await self.submit(*batch)
        return [message.id for message in batch]

    async def ask(self, *arguments, **fields):
        """Send a command and return its answer, or None."""
        return await self.answer_to(as_command(self.message(*arguments, **fields)))

    async def press(self, author, post, label):
        [part] = [part for part, shown in self.platform.showing.items() if shown is post]
        [action] = [button.action for button in post.view.buttons if button.label == label]
        name = f"p{next(self._ids)}"
        return await self.answer_to(
            ButtonPressed(post.room, name, self.clock.now, author, part, action)
        )

    async def answer_to(self, event):
        before = len(self.platform.sent)
        await self.submit(event)
        answers = self.platform.sent[before:]
        assert len(answers) <= 1
        return answers[0] if answers else None

    async def wait(self, **period):
        self.clock.now += timedelta(**period)
        await self.service.core.schedule.run_due()
        await self.service.poll(self.clock.now)
        await self.service.settle()

    async def stored(self, room=ROOM):
        async with self.database.read() as session:
            found = await rooms.find(session, room)
            return await messages.latest(session, found, 100_000) if found else []

    async def texts(self, room=ROOM):
        return [stored.message.text for stored in await self.stored(room)]

    async def rows(self, table):
        async with self.database.read() as session:
            found = schema.metadata.tables[table]
            return await session.rows(select(found).order_by(*found.primary_key))


def text(post):
    return post.view.plain_text()


def quoted(post):
    return [reference.id for reference in post.view.references()]
