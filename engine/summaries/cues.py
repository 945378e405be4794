"""Phrases that mark news, and the end of a matter.

They are matched against lower-case text. To add a language, add a line to each list.
"""

import re

from engine.acts.cues import any_of

_NUMBERED = r"(?:v?\d+\.\d[\w.-]*|build \d+|(?:new|next) (?:version|release|build|firmware|update))"
RELEASE = re.compile(
    any_of(
        rf"{_NUMBERED}(?: [\w'-]+){{0,5}} (?:released|published|submitted|approved"
        r"|is (?:now |finally )?(?:out|live|available|up|here))",
        rf"(?:released|releasing|published|announcing|just pushed)(?: [\w'-]+){{0,3}} {_NUMBERED}",
        r"(?<!the )release notes|now (?:available|live|released)|just (?:released|launched)",
        r"^(?:\w+ )?(?:beta|stable) release|(?:got|been|is now) merged|ready (?:for|to) test\w*",
        r"releases/tag|new release|implemented in (?:the )?latest",
        r"^(?:(?:i|we)(?:'ve| have)? )?(?:just )?(?:created|made|wrote|published|put together) an?"
        r"(?: [\w-]+){0,2} (?:site|website|wiki|guide|write-?up|tutorial|tool|library)",
        r"(?:вышел|вышла|выпустил\w*|зарелизил\w*)(?: [\w-]+){0,3} (?:верси\w+|релиз|v?\d+\.\d+)",
        r"(?:vy[šs]l[ao]|vy[šs]iel|wysz[łl]a|wyszedł|saiu|salió|sortie de)(?: \w+){0,3} "
        r"(?:verzi\w+|wersj\w+|vers[iã]\w+|v?\d+\.\d+)",
        r"nouvelle version (?:est )?(?:disponible|sortie)|neue version (?:ist )?(?:da|verfügbar)",
    )
)
WARNING = re.compile(
    r"^\W*(?:warning|psa|heads[ -]up|attention|important|advisory|announcement|reminder|внимание"
    r"|важно|объявление|pozor|upozornenie|oznam|uwaga|atenção|aviso(?: importante)?"
    r"|achtung)\s*(?:[:!,]|-|$)|"
    + any_of(
        r"(?:an?|critical|serious|new) (?:\w+ ){0,2}vulnerabilit(?:y|ies)",
        r"vulnerabilit(?:y|ies) (?:in|was|were|has|have|found|affect\w*)",
        r"cve-\d+|data breach|(?:was|been|got) (?:hacked|compromised)",
        r"security (?:warning|advisory|alert|hole|flaw|fix|update)|malware|phishing|beware",
        r"(?:do not|don't|hold off on) (?:upgrad|updat|install)\w* (?:to|your|the latest)",
        r"v?\d+\.\d[\w.]* should be avoided|avoid (?:version |v)\d+\.\d+",
        r"breaking changes?|outage|scheduled maintenance|will be (?:down|offline|closed|archived)",
        r"уязвимост\w+|взломали|мошенник\w*|технические работы|буд[еу]т недоступ\w+",
        r"zranite[ľl]n\w+|odst[áa]vk\w+|v[ýy]padok|bude(?: \w+){0,3} nedostupn\w+",
        r"podatno[śs]\w+|awaria|vulnerabilidade?\w*|faille de sécurité|sicherheitslücke",
    ),
    re.M,
)
EVENT = re.compile(
    any_of(
        r"(?:next|upcoming|our|tonight's|tomorrow's) (?:\w+ )?(?:meet-?up|meeting|event|workshop)",
        r"(?:meet-?up|meeting|event|session|workshop)(?: \w+){0,3} (?:cancell?ed|postponed|moved)",
        r"(?:meet-?up|hackathon|webinar) (?:is |will be )?(?:on|this|next|tomorrow|tonight|today)",
        r"(?:looking for|need|call for) (?:\w+ )?(?:testers|volunteers)|help (?:on|with) testing",
        r"registration is (?:now )?open|we(?:'ve| have) decided|from now on|is now known as",
        r"(?:завтра|сегодня|будет|состоится|пройд[её]т)(?: [\w:]+){0,4} (?:митап|вебинар)",
        r"приглашаем|zapraszam\w*|poz[ýy]vam\w*",
        r"pr[óo]xim[oa] (?:encontro|reunião|reunión)|prochaine réunion",
    )
)
TO_EVERYONE = re.compile(r"(?<!\w)@/?(?:all|everyone|here|room|channel)\b")

# A report that a matter is settled.
SETTLED = re.compile(
    any_of(
        r"(?:is|it's|was|been|got|be|now|i|i've|just) (?:now |just |finally |already )?"
        r"(?:fixed|solved|resolved|merged|approved|implemented)",
        r"^(?:fixed|solved|merged)|(?:fixed|solved) it|turn(?:s|ed) out",
        r"(?:figured|sorted) it out|works now",
        r"(?:it's|is) (?:now working|working (?:now|again)|back (?:up|online))|got it working",
        r"the (?:problem|issue|cause|culprit) was|will be in the next",
        r"(?:we|i)(?:'ve| have)? (?:decided|agreed)|(?:let's|we'll) go with",
        r"(?<!не )(?:решили|договорились|исправил[аи]?|починил[аи]?|заработало|помогло)",
        r"оказалось|(?:проблема|дело) был[ао] (?:в|из-за)|(?<!не )разобрал(?:ся|ась)",
        r"вопрос (?:снят|реш[её]н)",
        r"u[žz] (?:to )?(?:funguje|ide)|vyrie[šs]en\w+|opraven[ée]|dohodnut[ée]",
        r"już działa|naprawi[łl]\w*|okazało się|ustalili\w*",
        r"resolvi(?:do)?|(?<!não )funcionou|decidimos|c'est (?:réglé|corrigé)|gelöst",
    )
)
# An asker's verdict on a proposal.
WORKED = re.compile(
    any_of(
        r"(?:that|it|this) (?:worked|works|did it|did the trick|fixed it|helped)|works now|^works",
        r"(?<!не )(?:помогло|заработало|сработало|получилось)|то,? что нужно",
        r"pomohlo|funguje to|zadziałało|funcionou|deu certo|funcionó|ça marche|hat geklappt",
    )
)
FAILED = re.compile(
    any_of(
        r"(?:didn't|didnt|did not|doesn't|doesnt|does not) (?:work|help|fix)|no (?:luck|change)",
        r"still (?:not|no|the same|fails?|broken|get\w*|doesn't|can't|won't)|not working",
        r"already (?:tried|did|have)|tried (?:that|it)|not what i",
        r"same (?:error|result|\w+ as before)",
        r"не (?:помог\w*|работает|сработало|получилось|получается|подходит|то|пойд[её]т|спасает)",
        r"вс[её] равно|(?:по)?пробовала?(?= *[,.)]|$| уже| не)|^нет",
        r"уже (?:пробовал|стоит|делал)\w*",
        r"nefunguje|nepomohlo|nie działa|não funcion\w+|no funcion\w+|marche pas|geht nicht",
    )
)
# A reply that only shares the problem, or promises an answer.
SHRUG = re.compile(
    any_of(
        r"me too|same (?:here|problem|issue)|no (?:idea|clue)|(?:don't|dont) know|dunno|idk",
        r"(?:don't|dont|can't) (?:remember|recall)|not an expert|не помню|не понял[а]?",
        r"not sure|good question|(?:i'?ll|let me) (?:check|see|(?:\w+ a )?look)|let me know",
        r"(?:та|такая) же (?:проблема|ошибка)|не знаю|без понятия|хз|хороший вопрос|в личку",
        r"neviem|netu[šs][íi]m|nie wiem|não sei|keine ahnung|aucune idée|ni idea|no sé",
    )
)
# What a bot should not repeat unasked, under a member's name.
COARSE = re.compile(
    any_of(
        r"retard\w*|\w*fuck\w*|shit\w*|bitch\w*|cunts?|assholes?|idiots?|morons?|fag\w*|nigg\w+",
        r"\w*ху[йеёя]\w*|\w*пизд\w*|бля(?:ть|д\w*)?|[её]бан\w*|мудак\w*|дебил\w*|идиот\w*|сука",
        r"kurv\w+|kurw\w+|kokot\w*|porra|caralho|merda|mierda|putain|merde|schei[ßs]\w+",
    )
)
_DOUBT = re.compile(
    any_of(
        r"not|never|\w+n't|think|guess|probably|наверное|вроде",
        r"if|unless|when|once|until|hop(?:e|ing)\w*|maybe|whether|если|когда|ak|ke[ďd]|je[śs]li|wenn",
    )
)


def is_news(text: str) -> bool:
    """Whether a text announces a release, a danger, an outage, an event or a new rule."""
    text = text[:240].lower().replace("’", "'")
    return any(_states(cue, text) for cue in (RELEASE, WARNING, EVENT))


def settles(text: str) -> bool:
    return _states(SETTLED, text.lower().replace("’", "'"))


def worked(text: str) -> bool:
    return _states(WORKED, text)


def _states(cue: re.Pattern[str], text: str) -> bool:
    """Whether the cue is there, in a sentence that does not ask, suppose or deny."""
    if (found := cue.search(text)) is None:
        return False
    before = re.split(r"[.!?]\s|\n", text[: found.start()])[-1]
    after = re.split(r"[.!]\s|\n|https?:", text[found.end() :])[0]
    return "?" not in after and not _DOUBT.search(before)
