"""The tables as they are today. Every change here needs a migration in `migrations/versions`.

Binary columns are sealed with the key, and members appear only as keyed hashes.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
)

from storage.columns import Id, Serial, Time

metadata = MetaData()

named_values = Table(
    "named_values",
    metadata,
    Column("name", Id, primary_key=True),  # a keyed hash
    Column("value", LargeBinary, nullable=False),
)

groups = Table(
    "groups",
    metadata,
    Column("id", Id, primary_key=True),
    Column("admitted", Boolean, nullable=False),
    Column("announced", Boolean, nullable=False),
    Column("settings", JSON, nullable=False),
)

rooms = Table(
    "rooms",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("id", Id, nullable=False, unique=True),
    Column("group_id", Id, nullable=False, index=True),
    Column("title", LargeBinary, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("announced", Boolean, nullable=False),
    Column("moved", Boolean, nullable=False),
    Column("inline_spoilers", Boolean, nullable=False, server_default=false()),  # see `Room`
    Column("hidden_until", Time),  # what was said before this is hidden from later members
    Column("tracked_since", Time),  # before this, members may have joined without the bot knowing
    Column("last_number", BigInteger, nullable=False),
    Column("searched", BigInteger, nullable=False),  # for questions, up to this number
    Column("regrouped", BigInteger),  # while a new threshold is applied: up to this number
    Column("language", Text),  # see `Room`
    # Old buttons name a room by its key, which must never come to mean another room.
    sqlite_autoincrement=True,
)

# A row without a body is a gap: a message that was erased or never read. It holds its thread
# together, keeps its number valid, and stops a redelivery.
messages = Table(
    "messages",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("number", BigInteger, primary_key=True),  # counts up in the order of arrival
    Column("address", Id, nullable=False, unique=True),  # ROOM_KEY:MESSAGE_ID
    Column("lane", Id, nullable=False),
    Column("live", Boolean, nullable=False),  # false if imported, and so older than its number says
    Column("time", Time, nullable=False),
    Column("kind", Text, nullable=False),
    Column("author", Id),
    Column("thread", BigInteger, nullable=False),  # first message's number, at the threshold
    Column("parent", BigInteger),  # before the threshold
    Column("source", Text, nullable=False),
    Column("confidence", Double, nullable=False),
    Column("model", Text),
    Column("edited", Time),
    Column("link", Text),  # JSON: the parent's id, and the candidates
    Column("body", LargeBinary),
    Column("position", BigInteger),  # in its row of `lanes`; null if it is never reviewed
    Column("first_link", Text),  # `link` as it was on arrival, once a review has revised it
    Index("messages_by_lane", "room", "lane", "live", "number"),
    Index("messages_by_thread", "room", "thread", "number"),
    Index("messages_by_author", "room", "author", "live", "number"),
    Index("messages_by_time", "room", "time"),
)

# How far each lane's links are reviewed. Its imported messages count as a lane of their own.
lanes = Table(
    "lanes",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("lane", Id, primary_key=True),
    Column("live", Boolean, primary_key=True),
    Column("length", BigInteger, nullable=False),  # the positions given out
    Column("reviewed", BigInteger, nullable=False),  # its length at the last review
    Column("first_number", BigInteger, nullable=False),  # of what the next review must read
)

# Derived from `messages`, so that listing threads never scans a room.
threads = Table(
    "threads",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("lane", Id, nullable=False),
    Column("size", Integer, nullable=False),  # without gaps and system lines
    Column("last_number", BigInteger, nullable=False),
    Column("last_time", Time, nullable=False),
    Index("threads_by_activity", "room", "last_time"),
)

reactions = Table(
    "reactions",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("member", Id, primary_key=True),
    Column("emoji_digest", Id, primary_key=True),
    Column("emoji", LargeBinary, nullable=False),
    Column("id", Id, index=True),
)

consents = Table(
    "consents",
    metadata,
    Column("subject", Id, primary_key=True),  # GROUP_ID MEMBER
    Column("group_id", Id, nullable=False),
    Column("agreed", Boolean, nullable=False),
    Column("time", Time, nullable=False),
)

joins = Table(
    "joins",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("member", Id, primary_key=True),
    Column("time", Time, nullable=False),
    Column("departed", Boolean, nullable=False, server_default=false()),
)

# Keeps erased messages out when a platform's history or an import offers them again.
tombstones = Table(
    "barriers",  # its name since format 0001
    metadata,
    Column("subject", Id, primary_key=True),
    Column("before", Time, nullable=False),
)

# Events that were acknowledged and are not yet handled.
inbox = Table(
    "inbox",
    metadata,
    Column("serial", Serial, primary_key=True),
    Column("scope", Id, nullable=False),  # the room or, on Discord, its server
    Column("event", LargeBinary, nullable=False),
    Column("failed", Boolean, nullable=False),  # an erasure that is being retried
    Index("inbox_by_failure", "failed", "scope"),
    sqlite_autoincrement=True,
)

# Idempotency keys of the commands and button presses that were handled.
calls = Table(
    "calls",
    metadata,
    Column("key", Id, primary_key=True),
    Column("time", Time, nullable=False, index=True),
)

posts = Table(
    "posts",
    metadata,
    Column("serial", Serial, primary_key=True),
    Column("key", Id, nullable=False, unique=True),
    Column("room_id", Id, nullable=False),  # not the key: a retraction can outlive its room
    Column("action", Text),  # what is still to be done; see `outbox.Action`
    Column("due", Time),  # when to retry; null for a post that a member waits for
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("unconfirmed", Boolean, nullable=False, server_default=false()),
    Column("revision", Integer, nullable=False),
    Column("expires", Time, nullable=False),
    Column("envelope", LargeBinary, nullable=False),
    Column("content", LargeBinary),  # while it waits, or quotes a message
    Column("sender", Text),  # the gateway that holds a lease on it, until the time below
    Column("sending_until", Time),
    Column("caller", Id),  # see `outbox.Echo`
    Column("command", Id),
    Column("failed", Time),  # when its sending was given up
    Column("failure", Text),  # why, in the bot's own words
    Column("feed", Text),  # set on a post to a subscriber; see `delivery.Queue`
    Index("posts_by_action", "action", "room_id", "feed", "due", "attempts"),
    Index("posts_by_caller", "room_id", "caller"),
    sqlite_autoincrement=True,
)

post_parts = Table(
    "post_parts",
    metadata,
    Column("post", Serial, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("id", Id, nullable=False, index=True),
)

quotes = Table(
    "quotes",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("number", BigInteger, primary_key=True),  # of a message, or see `faq.as_quote`
    Column("post", Serial, primary_key=True, index=True),
)

vectors = Table(
    "vectors",
    metadata,
    Column("serial", Serial, primary_key=True),
    Column("room", Integer, nullable=False),
    Column("number", BigInteger, nullable=False),
    Column("question", Boolean, nullable=False),  # it belongs in the room's index
    Column("vector", LargeBinary, nullable=False),
    Index("vectors_by_message", "room", "number", unique=True),
    Index("vectors_by_serial", "room", "question", "serial"),
    sqlite_autoincrement=True,
)

# See `segments`.
search_segments = Table(
    "search_segments",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("segment", BigInteger, primary_key=True),
    Column("format", Integer, nullable=False),
    Column("stamp", BigInteger, nullable=False),
    Column("messages", Integer, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("body", LargeBinary, nullable=False),
)

solutions = Table(
    "solutions",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("number", BigInteger, primary_key=True),  # the question
    Column("answer", BigInteger),
)

unhelpful = Table(
    "unhelpful",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("number", BigInteger, primary_key=True),  # the answer
)

suggestions = Table(
    "suggestions",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("number", BigInteger, primary_key=True),  # the message that caused it
    Column("kind", Text, nullable=False),
    Column("target", BigInteger, nullable=False),
    Column("question", BigInteger),
    Column("confidence", Double, nullable=False),
    Column("time", Time, nullable=False),
    Column("completing", JSON),
    Index("suggestions_by_time", "room", "time"),
)

votes = Table(
    "votes",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("number", BigInteger, primary_key=True),  # as in `suggestions`
    Column("member", Id, primary_key=True),
    Column("right", Boolean, nullable=False),
    Column("decides", Boolean, nullable=False),
)

faq = Table(
    "faq",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("id", Id, nullable=False, index=True),
    Column("time", Time, nullable=False),
    Column("body", LargeBinary, nullable=False),
)

# The titles that members gave to threads.
titles = Table(
    "titles",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("number", BigInteger, primary_key=True),  # below zero, as `quotes` has it
    Column("message", BigInteger, nullable=False),  # it names whichever thread holds this one
    Column("command", Id, nullable=False),  # the id of the message that gave it
    Column("lane", Id, nullable=False),  # of that message
    Column("author", Id, nullable=False),
    Column("time", Time, nullable=False),
    Column("body", LargeBinary),  # null once it is replaced, since older posts may still show it
)

# The threads that were given a lane of their own. See `promotions.Promotion`.
promotions = Table(
    "promotions",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("key", Id, primary_key=True),
    Column("root", Id, nullable=False),  # the address of a message of the thread
    Column("time", Time, nullable=False),
    Column("request", LargeBinary),
    Column("lane", Id),
    Column("outlined", Boolean, nullable=False),
    Column("name", LargeBinary),
    Column("source", BigInteger),  # the message or title whose words the name holds
    Column("revision", Integer, nullable=False),  # counts the changes of `name`
    Column("named", Integer, nullable=False),  # the revision that the platform shows
    Column("due", Time, index=True),  # null when nothing is left to do
    Column("attempts", Integer, nullable=False),
)

topics = Table(
    "topics",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("name", Id, primary_key=True),  # a keyed hash
    Column("body", LargeBinary, nullable=False),
)

topic_labels = Table(
    "topic_labels",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("name", Id, primary_key=True),  # as in `topics`
    Column("member", Id, primary_key=True),
    Column("on_topic", Boolean, nullable=False),
)

# See `digests.Progress`.
digests = Table(
    "digests",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("lane", Id),
    Column("plan", Text),
    Column("settled", Time),
    Column("posted", Time),
)

# See `subscriptions.Subscription`.
subscriptions = Table(
    "subscriptions",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("member", Id, primary_key=True),
    Column("feed", Id, primary_key=True),
    Column("reader", LargeBinary, nullable=False),  # the member's id and language
    Column("since", Time, nullable=False),
    Column("wait", Integer, nullable=False),  # seconds
    Column("alerted", JSON, nullable=False),
)

# The questions that a subscriber was told of, or has dismissed.
alerts = Table(
    "alerts",
    metadata,
    Column("room", Integer, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("member", Id, primary_key=True),
    Column("dismissed", Boolean, nullable=False),
)

# Used on PostgreSQL alone. See `sequences`.
sequences = Table(
    "sequences",
    metadata,
    Column("scope", Id, primary_key=True),
    Column("number", BigInteger, nullable=False),
)

# The erasure log. See `erasure_table`.
erasures = Table(
    "erasures",
    metadata,
    Column("serial", Serial, primary_key=True),
    Column("id", Id, nullable=False, unique=True),
    Column("entry", Text, nullable=False),
)
