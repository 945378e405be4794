"""Asks Telegram who is in a group, and who runs it."""

from telegram import ChatMember, ChatMemberRestricted

from adapters.telegram.connection import Connection, Rejected
from adapters.telegram.ids import channel_author, chat_of, is_number, split_author

# How Telegram words it when the bot is out of a group for good.
BOT_REMOVED = ("bot was kicked", "bot is not a member", "chat was deleted")
_NO_SUCH_MEMBER = ("user not found", "member not found", "participant_id_invalid")


def is_present(member: ChatMember) -> bool:
    if isinstance(member, ChatMemberRestricted):
        return member.is_member
    return member.status not in (ChatMember.LEFT, ChatMember.BANNED)


async def is_admin(connection: Connection, room: str, member: str) -> bool:
    if not is_number(member):
        return _is_the_group(room, member)
    # Unlike getChatMember, this is promised to work for a bot that is no admin.
    admins = await connection.call(lambda bot: bot.get_chat_administrators(chat_of(room)))
    return any(admin.user.id == int(member) for admin in admins)


async def is_member(connection: Connection, room: str, member: str) -> bool:
    if not is_number(member):
        return _is_the_group(room, member)
    try:
        found = await connection.call(lambda bot: bot.get_chat_member(chat_of(room), int(member)))
    except Rejected as refusal:
        if refusal.says(*_NO_SUCH_MEMBER, *BOT_REMOVED):
            return False
        raise
    return is_present(found)


def _is_the_group(room: str, member: str) -> bool:
    """Anonymous admins speak under the group's own name."""
    return split_author(member)[0] == channel_author(chat_of(room))
