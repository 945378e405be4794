"""Phrases that mark news, and the end of a matter.

All but `CHANGES` are matched against lower-case text.
To add a language, add a line to each list.
"""

import re

from engine.acts.cues import any_of

_VERSION = r"v?\d+\.\d[\w.-]*(?![\w.]| (?:год|лет|час|месяц|рок|hour|day|year))"
_NUMBERED = rf"(?:{_VERSION}|build \d+|(?:new|next) (?:version|release|build|firmware|update))"
RELEASE = re.compile(
    any_of(
        rf"{_NUMBERED}(?: [\w'-]+){{0,5}} (?:released|published|submitted|approved"
        r"|is (?:now |finally )?(?:out|live|available|up|here))",
        r"(?:released|releasing|published|announcing|just pushed|uploaded|bumped)"
        rf"(?: [\w'-]+){{0,3}} {_NUMBERED}",
        r"(?<!the )release notes|now (?:available|live|released)|just (?:released|launched)",
        r"^(?:\w+ )?(?:beta|stable) release|(?:got|been|is now) merged|ready (?:for|to) test\w*",
        r"releases/tag|new release|implemented in (?:the )?latest|^announcing",
        r"^(?:(?:i|we)(?:'ve| have)? )?(?:just )?(?:created|made|wrote|published|put together) an?"
        r"(?: [\w-]+){0,2} (?:site|website|wiki|guide|write-?up|tutorial|tool|library)",
        r"(?:вышел|вышла|выпустил\w*|зарелизил\w*|вийш(?:ов|ла)|випусти\w+)(?: [\w-]+){0,3} "
        rf"(?:верс[иі]\w+|рел[иі]з|{_VERSION})",
        r"(?:vy[šs]l[ao]|vy[šs]iel|wysz[łl]a|wyszedł|saiu|salió|sortie de)(?: \w+){0,3} "
        rf"(?:verzi\w+|wersj\w+|vers[iã]\w+|{_VERSION})",
        r"(?:acabamos de|ya) (?:lançar|lanzar|publicar|está disponible)",
        r"nouvelle version (?:est )?(?:disponible|sortie)|neue version (?:ist )?(?:da|verfügbar)",
        rf"{_VERSION} (?:ist (?:da|raus|draußen|erschienen)|est (?:sortie?|dispo\w*))",
    )
)
WARNING = re.compile(
    # Programs print warnings too, with paths and brackets in them.
    r"^[^\w>`]*(?:warning(?![^\n]*[/\\(_=])|psa|heads[ -]up|attention|important|advisory"
    r"|announcement|reminder|внимание|важно|объявление|увага|важливо|оголошення|pozor|upozornenie"
    r"|oznam|uwaga|atenção|atención|aviso(?: importante)?|achtung|wichtig)\s*(?:[:!,]|-|$)|"
    + any_of(
        r"(?:an?|critical|serious|new)[ -](?:\w+[ -]){0,2}vulnerabilit(?:y|ies)",
        r"vulnerabilit(?:y|ies) (?:in|was|were|has|have|found|affect\w*)",
        r"cve-\d+|data breach|(?:was|been|got) (?:hacked|compromised)",
        r"security (?:warning|advisory|alert|hole|flaw|fix|update)|beware of",
        r"(?:is|contains?|spreads?|spreading|installs?) malware|phishing \w+",
        r"(?:do not|don't|hold off on) (?:upgrad|updat|install)\w* (?:to|your|the latest)",
        r"v?\d+\.\d[\w.]* should be avoided|avoid (?:version |v)\d+\.\d+",
        r"breaking changes?|outage|scheduled maintenance|will be (?:down|offline|closed|archived)",
        r"уязвимост\w+|взломали|мошенник\w*|технические работы|буд[еу]т недоступ\w+",
        r"вразливіст\w+|зламали|шахра[їя]\w*|технічні роботи|буд(?:е|уть) недоступ\w+",
        r"zranite[ľl]n\w+|odst[áa]vk\w+|v[ýy]padok|bude(?: \w+){0,3} nedostupn\w+",
        r"podatno[śs]\w+|awaria|vulnerabilidade?\w*|faille de sécurité|sicherheitslücke",
    )
)
EVENT = re.compile(
    any_of(
        r"(?:next|upcoming|tonight's|tomorrow's) (?:\w+ )?(?:meet-?up|meeting|event|workshop)",
        r"(?:meet-?up|meeting|event|session|workshop)(?: \w+){0,3} (?:cancell?ed|postponed|moved)",
        r"(?:meet-?up|hackathon|webinar) (?:is |will be )?(?:on|this|next|tomorrow|tonight|today)",
        r"(?:looking for|need|call for) (?:\w+ )?(?:testers|volunteers|speakers)",
        r"(?:your|y'all's|like|need) help (?:on|with) testing",
        r"registration is (?:now )?open|we(?:'ve| have) decided|is now known as",
        r"^from now on(?!,? (?:when )?i\b)",
        r"(?:discord|server|channel|group|chat|room) (?:has moved|is moving)",
        r"(?:завтра|сегодня|будет|состоится|пройд[её]т|відбудеться)(?: [\w:]+){0,4} "
        r"(?:м[иі]тап|веб[иі]нар|конференц[иі]я|эфир)",
        r"приглашаем|анонсируем|ищет спикеров|запрошуємо|zapraszamy|poz[ýy]vam\w*",
        r"pr[óo]xim[oa] (?:encontro|reunião|reunión)|prochaine réunion|nächstes treffen",
    )
)
# The heading over a release's changes. Copied from a web page, it may run into the first of them.
CHANGES = re.compile(
    r"(?i:what['’]s (?:changed|new)|change ?log|changes|release notes|что нового|изменения"
    r"|що нового|зміни|novinky|zmeny|zmiany|novidades|novedades|nouveautés|änderungen)"
    r"(?:\s*[:?]\s*|$|(?=[A-ZА-Я]))"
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
        r"(?<!не )(?:вирішили|домовилися|виправи(?:в|ла|ли)|запрацювало|допомогло)|виявилося",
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
        r"(?<!не )(?:допомогло|запрацювало|спрацювало)",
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
        r"не (?:допомогло|працює|спрацювало|виходить)|все одно",
        r"nefunguje|nepomohlo|nie działa|não funcion\w+|no funcion\w+|marche pas|geht nicht",
    )
)
# An asker takes the question back, often by adding a line to it.
WITHDRAWN = re.compile(
    any_of(
        r"never ?mind|nvm|(?:edit|upd(?:ate)?):? (?:solved|fixed|found it|got it|figured it out)",
        r"не ?актуальн[оа]|вопрос снят|отбой|upd:? (?:решено|решила?|разобрал\w+|наш[её]?ла?)",
        r"питання знято|u[žz] netreba|nieaktualne|deixa pra lá|olvídalo|hat sich erledigt",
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
_UNPLEASANT = r"(?:rude|toxic|abrasive|inflammatory|arrogant|obnoxious|stupid|liar|troll|jerk)"
# What a bot should not repeat unasked, under a member's name.
COARSE = re.compile(
    any_of(
        r"retard\w*|\w*fuck\w*|shit\w*|bitch\w*|cunts?|assholes?|idiots?|morons?|fag\w*|nigg\w+",
        r"\w*ху[йеёя]\w*|\w*пизд\w*|бля(?:ть|д\w*)?|[её]бан\w*|мудак\w*|дебил\w*|идиот\w*|сука",
        r"kurv\w+|kurw\w+|kokot\w*|porra|caralho|merda|mierda|putain|merde|schei[ßs]\w+",
        # One member rebukes another.
        rf"you(?:'re| are)(?: \w+){{0,3}} {_UNPLEASANT}|{_UNPLEASANT} you|shut up|stop trolling",
        r"(?:ты|вы)(?: \w+){0,2} (?:хам\w*|токсич\w+|тролл\w+|вр[её](?:шь|те)|дурак)|заткни\w+",
    )
)
# A word that denies or supposes what follows it.
DOUBT = re.compile(
    any_of(
        r"not|never|\w+n['’]t|dont|cant|think|guess|probably|наверное|вроде|не|nie|não|nicht|pas",
        r"if|unless|when|once|until|hop(?:e|ing)\w*|maybe|whether|если|когда|якщо|коли|ak|ke[ďd]|je[śs]li|wenn",
    )
)

# One member's own plans and troubles are no news for the room.
_PERSONAL = re.compile(
    any_of(
        r"i(?:'m|'ll|'d|'ve| am)?(?![\w' ]{0,12}(?:found|looking for |need|host|organi[sz]))",
        r"my|looking forward|good luck|thanks|мой|мо[ёюя]|меня|мене",
    )
)


def is_news(text: str) -> bool:
    """Whether a text announces a release, a danger, an outage, an event or a new rule."""
    text = text[:240].lower().replace("’", "'")
    return _states(RELEASE, text) or any(_states(cue, text, _PERSONAL) for cue in (WARNING, EVENT))


def settles(text: str) -> bool:
    return _states(SETTLED, text.lower().replace("’", "'"))


def worked(text: str) -> bool:
    return _states(WORKED, text)


def _states(cue: re.Pattern[str], text: str, *unless: re.Pattern[str]) -> bool:
    """Whether the cue is there, in a sentence that does not ask, suppose or deny."""
    if (found := cue.search(text)) is None:
        return False
    before = re.split(r"[.!?]\s|\n", text[: found.start()])[-1]
    after = re.split(r"[.!]\s|\n|https?:", text[found.end() :])[0]
    return "?" not in after and not any(each.search(before) for each in (DOUBT, *unless))
