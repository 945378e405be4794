"""A text without its filler: its gist, and the words that name its subject."""

import re

from engine.acts.cues import THANKS
from engine.acts.sentences import MAX_CHARACTERS, without_preamble

# Words that name no subject: grammar, and the small change of asking for help.
_FILLER = re.compile(
    r"the|and|but|for|with|without|from|into|about|than|then|there|here|this|that|these|those|its"
    r"|you|your|yours|they|them|their|our|his|her|she|him|mine|what|which|who|why|how|when|where"
    r"|are|was|were|been|being|does|did|doing|done|has|have|had|can|could|would|should|will|might"
    r"|not|yes|any|some|all|one|ones|more|else|other|again|still|just|also|too|very|really|yet|now"
    r"|(?:any|some|every)(?:one|body|thing|where|how)|\w+n't|\w+'(?:s|m|d|re|ve|ll)|dont|cant"
    r"|know|knows|think|mean|means|get|got|going|want|need|try|tried|trying|use|using|used|make"
    r"|see|seen|look|like|way|possible|able|sure|right|good|okay|well|much|many|same|today|maybe"
    r"|help|please|pls|ideas?|thoughts?|suggestions?|advice|tips|questions?|ask|quick|guys|folks"
    r"|work|works|working|problems?|issues?|wrong|things?|happen\w*|fix|updates|news|lol|out|around"
    r"|что|как|где|кто|это|ага|окей|сейчас|заранее|эт(?:от|а|и|о[мйг]о?|у|им)|там|тут|так|так(?:ой|ое|ая|ие|им|ого)|вот"
    r"|для|при|или|если|чтобы?|есть|нет|был[аио]?|будет|быть|можно|может|могу|нужн[оа]|нужен|надо"
    r"|мне|меня|вас|вам|тебя|тебе|нас|его|них|они|она|оно|все|всё|уже|еще|ещё|тоже|только|просто"
    r"|почему|зачем|когда|тогда|чем|как(?:ой|ая|ое|ие|ую|им|ого)|нибудь|либо|вообще|через|под|без"
    r"|подскаж\w+|помо[гжщ]\w+|пожалуйста|плиз|вопрос\w*|иде[ияй]|знает|сталкива\w+|с?делать"
    r"|проблем\w+|работает|коллеги|ребят\w*|народ|всем|возможно|правильно|получается|использ\w+"
    r"|wie|ich|das|der|die|ist|ein|eine|und|kann|jemand|hilfe|ideen?|frage|nicht|mir|helfen|hat"
    r"|que|qué|une?|les|des|est|pour|pas|quelqu'un|idées?|aide|comment|vous|peut"
    r"|alguien|alguna|ayuda|cómo|como|por|para|una|los|las|puede|sabe|eso|esto|alguém|ajuda"
)
_ADDRESS = re.compile(r"\bhttps?://\S+|(?<!\S)@\S+")
_WORD = re.compile(r"[\u2e80-\u9fff]{1,2}|[^\W_\u2e80-\u9fff]+(?:'[^\W_]+)?")


def gist(text: str) -> str:
    """A text without its greeting, mentions and addresses, which only blur its meaning."""
    return without_preamble(" ".join(_ADDRESS.sub(" ", text[:MAX_CHARACTERS]).split()))


def subject_words(text: str) -> list[str]:
    """The distinct words that say what a text is about. Unspaced scripts are cut into pairs."""
    words = dict.fromkeys(_WORD.findall(THANKS.sub(" ", gist(text).lower().replace("’", "'"))))
    return [word for word in words if _is_long(word) and not _FILLER.fullmatch(word)]


def _is_long(word: str) -> bool:
    return len(word) > 2 or word >= "\u2e80" or not word.isalpha()
