"""What a text's wording says about its worth as a question or an answer.

The patterns are matched against lower-case text. To add a language, add a line to each list.
"""

import re

from engine.acts.cues import THANKS, any_of
from engine.acts.sentences import MAX_CHARACTERS, prose, without_preamble

# A reply that only shares the problem, or promises to answer.
NO_ANSWER = re.compile(
    any_of(
        r"^(?:me too|same(?: here)?$)|same (?:here|problem|issue|question|error|thing here)",
        r"(?:i'd|i would) (?:also )?(?:like|love) to know|(?:also|too) (?:wondering|curious)",
        r"no (?:idea|clue)|(?:don't|dont|do not) know|dunno|idk|not sure|good question",
        r"(?:i'?ll|i will|let me) (?:check|look|see|ask|try|have a look|take a look)|dm me",
        r"(?:та|такая) же (?:проблема|ошибка|фигня)|тот же вопрос|тоже интерес\w+|присоединяюсь",
        r"не знаю|без понятия|хз|хороший вопрос|(?:щас|сейчас|ща) (?:гляну|посмотрю|скажу)|в личку",
        r"keine ahnung|gleiches problem|aucune idée|même problème|ni idea|no sé|mismo problema",
    )
)
# The asker's report that the matter is settled, or that a proposal failed.
WORKED = re.compile(
    any_of(
        r"(?:that|it|this) (?:worked|did it|did the trick|fixed it|helped)|works now|now it works",
        r"(?:figured|sorted|worked) it out|(?:solved|fixed|found) it|solved|never ?mind|nvm",
        r"(?<!не )(?:помогло|заработало|сработало|получилось|разобрал(?:ся|ась))",
        r"вопрос (?:снят|решен|решён)|hat geklappt|ça marche|funcionó|funcionou|resuelto",
    )
)
FAILED = re.compile(
    any_of(
        r"(?:didn't|didnt|did not|doesn't|doesnt|does not) (?:work|help|fix)|no (?:luck|change)",
        r"still (?:not|no|the same|fails?|broken|get\w*|doesn't|can't|won't)|not working",
        r"already tried|tried that|not what i|same (?:error|result)",
        r"не (?:помог\w*|работает|сработало|получилось|получается|подходит|то)|вс[её] равно",
        r"уже пробовал\w*|geht nicht|funktioniert nicht|marche pas|no funcion\w+|não funcion\w+",
    )
)
# A helper's question back is put to the asker.
ADDRESSING = re.compile(any_of(r"your?|ты|тебя|вы|вас|du|tu|vous"))
ASKS_BACK = re.compile(
    any_of(r"^(?:please )?(?:explain|describe|tell us|show us|опиши\w*|покажи\w*)")
)
APPROVING_EMOJI = frozenset("👍❤🙏✅💯🔥👌🎉👏🤝☑✔")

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


def says(pattern: re.Pattern[str], text: str) -> bool:
    return pattern.search(prose(text)) is not None
