"""Discord's objects as they look on the wire."""

import discord

EPOCH = "2026-01-01T00:00:00+00:00"

TEXT, DIRECT, VOICE, PUBLIC_THREAD, PRIVATE_THREAD, FORUM = 0, 1, 2, 11, 12, 15
SUPPRESS_EMBEDS, EPHEMERAL, LOADING = 4, 64, 128
MESSAGE_CONTENT_ALLOWED = 1 << 19


def bits(*names):
    return discord.Permissions(**dict.fromkeys(names, True)).value


def nulls(names):
    return dict.fromkeys(names.split())


def zeros(names):
    return dict.fromkeys(names.split(), 0)


def falses(names):
    return dict.fromkeys(names.split(), False)


def user(user_id, name, bot=False):
    named = {"id": user_id, "username": name, "discriminator": "0", "bot": bot}
    return named | nulls("avatar global_name primary_guild") | zeros("public_flags flags")


def member(person, roles=()):
    return (
        {"user": person, "roles": list(roles), "joined_at": EPOCH, "flags": 0}
        | nulls("avatar banner communication_disabled_until nick premium_since")
        | falses("pending mute deaf")
    )


def role(role_id, name, permissions):
    return {"id": role_id, "name": name, "permissions": str(permissions), "position": 0}


def overwrite(target, allow=0, deny=0, of_member=False):
    return {"id": target, "type": int(of_member), "allow": str(allow), "deny": str(deny)}


def channel(channel_id, guild, name, kind=TEXT, overwrites=()):
    return {
        "id": channel_id,
        "guild_id": guild,
        "name": name,
        "type": kind,
        "permission_overwrites": list(overwrites),
        "last_message_id": None,
    } | zeros("flags position bitrate user_limit" if kind == VOICE else "flags position")


def thread(thread_id, parent, name, kind, owner):
    metadata = {"archive_timestamp": EPOCH, "auto_archive_duration": 60} | falses("archived locked")
    return {
        "id": thread_id,
        "guild_id": parent["guild_id"],
        "parent_id": parent["id"],
        "name": name,
        "type": kind,
        "owner_id": owner,
        "thread_metadata": metadata,
        "last_message_id": None,
    } | zeros("flags message_count member_count total_message_sent")


def message(message_id, channel_id, author, content):
    return (
        {
            "id": message_id,
            "channel_id": channel_id,
            "author": author,
            "content": content,
            "timestamp": discord.utils.snowflake_time(int(message_id)).isoformat(),
            "edited_timestamp": None,
        }
        | {key: [] for key in ("mentions", "mention_roles", "attachments", "embeds", "components")}
        | zeros("type flags")
        | falses("pinned mention_everyone tts")
    )


def attachment(attachment_id, filename, size):
    url = f"http://127.0.0.1/attachments/{attachment_id}"
    return {"id": attachment_id, "filename": filename, "size": size, "url": url, "proxy_url": url}


def application(bot, owner, flags, endpoint):
    return (
        {
            "id": bot["id"],
            "name": "Unbraid",
            "description": "",
            "verify_key": "0",
            "flags": flags,
            "flags_new": str(flags),
            "owner": owner,
            "interactions_endpoint_url": endpoint,
            "redirect_uris": [],
            "eligible_oauth2_scopes": [],
        }
        | nulls("icon type role_connections_verification_url team")
        | falses("bot_public bot_require_code_grant")
        | zeros("approximate_guild_count approximate_user_install_count explicit_content_filter")
        | zeros("approximate_user_authorization_count")
    )
