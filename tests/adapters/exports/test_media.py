import pytest

from engine.messages import Media
from tests.adapters.exports import test_discord as discord
from tests.adapters.exports import test_telegram as telegram
from tests.adapters.exports.test_spoilers import EVENT, discord_page, line, telegram_page

CSV = (
    "AuthorID,Author,Date,Content,Attachments,Reactions\n"
    '"7","mira","2026-03-01T15:58:05Z","","{}",""\n'
)


def telegram_json(**fields):
    return telegram.chat(telegram.entry(1, "", **fields))


def telegram_html(html):
    return telegram_page(f'</div><div class="media_wrap clearfix">{html}')


def discord_json(**fields):
    return discord.channel(discord.entry(0, "", **fields))


def discord_html(html):
    return discord_page("").removesuffix("</div>") + html + "</div>"


def element(**content):
    return {"room_name": "r", "messages": [EVENT | {"content": {"body": "a.bin"} | content}]}


CASES = [
    (telegram_json(), None),
    (telegram_json(photo="a.jpg"), Media.PICTURE),
    (telegram_json(file="a.webp", media_type="sticker"), Media.STICKER),
    (telegram_json(file="a.zip"), Media.FILE),
    (telegram_page("hi"), None),
    (telegram_html('<a class="photo_wrap clearfix"></a>'), Media.PICTURE),
    (telegram_html('<a class="media_photo"><b class="title">Sticker</b></a>'), Media.STICKER),
    (discord_json(attachments=[{"fileName": "a.MP4"}]), Media.VIDEO),
    (discord_json(stickers=[{"name": "wave"}]), Media.STICKER),
    (discord_html(""), None),
    (discord_html('<div class="chatlog__attachment"><a href="a.gif?x=1"></a></div>'), Media.GIF),
    (discord_html('<div class="chatlog__sticker"></div>'), Media.STICKER),
    (CSV.format("https://example.org/a.png?x=1,https://example.org/b.zip"), Media.PICTURE),
    (element(msgtype="m.file"), Media.FILE),
    (element(msgtype="m.audio", **{"org.matrix.msc3245.voice": {}}), Media.VOICE),
    (line("", media="voice"), Media.VOICE),
    (line("", media={"url": "a.png"}), None),
]


@pytest.mark.parametrize(("content", "media"), CASES, ids=range(len(CASES)))
def test_every_reader_tells_the_kind_of_media(load, content, media):
    assert [message.media for message in load(content)] == [media]
