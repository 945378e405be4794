"""What members say before they come to the matter: greetings, addresses and calls for help.

To add a language, add a line to each list.
"""

import re

from engine.acts.cues import EVERYONE, HELLO, UNSPACED_HELLO, any_of

# What may stand at either end of a passage without saying anything: names, links, emoji codes.
EDGE = re.compile(
    r"cc:?|@\S+|[(<]?https?://\S+|:[a-z_+1]+:|[,;:.!)*/•–—-]+|:[DP]"
    r"|[\u2600-\u27bf\U0001f300-\U0001faff]\W*"
)
_RUN_UP = any_of(
    r"(?:so(?! far| many| much)|and|but|also|btw|anyways?|hm+|u[hm]+|oh|ah"
    r"|lol|dang|ok(?:ay)?|yeah?|well(?=,))(?!-)",
    r"(?:nice|cool|awesome|wow|alright|by the way|i mean|morning|evening|afternoon)(?=[,.!] )",
    r"(?:just )?(?:out of curiosity|(?:curious|wondering)(?=,)|fyi)",
    r"(?:а|и|но|ну|кстати|хм+|ок|слушай(?:те)?|пожалуйста|плиз|плз)(?!-)",
    r"(?:под|рас)?скажите(?=,| пожалуйста| плиз| как| где| что| почему)",
    r"(?:ребзя|ребятушки|гай[зс]|люди|знатоки|здарова|всем добра|уважаемые \w+)(?=[,.!)]| :\))",
    r"(?:thank you|thanks|thx|спасибо|sorry)(?: (?:so much|again|большое))?(?=[,!.])",
    r"inak|[cč]a[uf]te|p[aá]ni(?=,)|então|bom(?=,)|ale|alors|bon(?=,)",
)
# A clause only calls for help if it has one of these words, and none but them and the next ones.
_ASKING = any_of(
    r"questions?|help|advice|ideas?|knows?",
    r"вопрос\w*|помо[гжщч]\w+|подска[жз]\w+|(?:по)?совет\w*|сталкивал\w+|столкнул\w+|знает|задачка",
    r"питання|допомо\w+|підкаж\w+|стикав\w+",
    r"ot[aá]z\w+|dotaz|pora[dď]\w+|sp[yý]ta[tť]|pytani\w+|pom[oó][cż]\w*",
    r"d[uú]vida|pergunta|ajud\w+|pregunta|duda|ayud\w+|aide|aider|frage|hilfe|helfen",
)
_AROUND_ASKING = any_of(
    r"an?|i|i've|me|have|got|need|some|little|bit|of|with|this|here|one|more|another|just|please"
    r"|pls|can|could|does|you|(?:any|some)(?:one|body)?|quick|dumb|stupid|silly|noob|newbie|random",
    r"у|меня|мне|нам|есть|так(?:ой|ая|им|ое)|следующ\w+|один|ещ[её]|тут|вот|возник\w*|нуж(?:на|ен)"
    r"|ваш\w?|кто|никто|то|нибудь|может|можете|можно|могли|бы|быть|хотела?|задать|не|с|подобн\w+"
    r"|похож\w+|проблемой|(?:глуп|дурацк|нубск|небольш)\w+|новичка|наверное|пож\w*|пл(?:и?з)|plz",
    r"є|маю|таке|потрібна|хто|хтось|може|будь|ласка",
    r"m[aá]m|e[sš]te|tak[aáuú]|jedn[au]|(?:blb|r[yý]chl)[aáuú]|m[oô][zž]em|sa|mi|pros[ií]m|jeszcze",
    r"s[oó]|uma|una|une|eine|tenho|tengo|habe|ich|preciso|necesito|de|algu[eé]m|alguien|pode|puede"
    r"|r[aá]pida|kurze|petite|por|favor",
    EVERYONE,
)
_CALL_FOR_HELP = (
    rf"(?:{_AROUND_ASKING}[ -]+){{0,6}}{_ASKING}(?:[ -]+(?:{_AROUND_ASKING}|{_ASKING})){{0,6}}"
    r"(?: ?[,:.!?)]+| -)\s+(?=\S)"
)
_LEAD_IN = re.compile(
    rf"(?:(?:{EDGE.pattern})(?:\s+|$)|\d\.(?:\s|(?=[^\W\d]))"
    rf"|\w+,\s*(?={HELLO}\s*[,.!):])"  # any form of address, before a greeting
    rf"|{EVERYONE}(?:\s*[,!:]|\.\s|\s+(?={HELLO}))\s*|{_CALL_FOR_HELP}"
    rf"|(?:(?:{HELLO}|{UNSPACED_HELLO})(?:[\s,]*{EVERYONE})*(?![-'’]| from )"
    rf"|{_RUN_UP})[\s,，.!！:)]*)*",
    re.I,
)


def matter_start(text: str, at: int = 0) -> int:
    """Where the text goes on, after any lead-in that starts `at`."""
    found = _LEAD_IN.match(text, at)
    return found.end() if found else at
