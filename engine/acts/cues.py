"""Phrases that give an act away, for the acts and languages that English meetings lack.

All of them are matched against lower-case text. To add a language, add a line to each list.
"""

import re


def any_of(*lines: str) -> str:
    """A pattern for whole words, from lines of alternatives."""
    return rf"\b(?:{'|'.join(lines)})\b"


HELLO = any_of(
    r"hi+|hey+|hello+|hiya|howdy|yo|greetings|good (?:morning|afternoon|evening|day|night)|gm",
    r"bye+|goodbye|see (?:you|ya)(?: later| tomorrow)?|cya|welcome(?! to \w+ \w+)",
    r"(?:всем )?(?:привет\w*|здравствуй\w*|добр(?:ый|ого|ое|ой) \w+(?: суток)?)|день добрый",
    r"доброго|всем пока|до свидания|(?:всім )?привіт|вітаю|добрий \w+",
    r"добридень|до побачення|coucou|bonne (?:nuit|soirée|journée)|à bientôt|hasta (?:luego|mañana)",
    r"até (?:mais|logo)|czesc|witaj(?:cie)?|siemk[ao]|dobry wieczór|dobranoc",
    r"hallo|moin|servus|guten (?:morgen|tag|abend)|gute nacht|tschüss",
    r"bonjour|bonsoir|salut|au revoir|hola|buen[oa]s(?: días| dias| tardes| noches)?|adiós",
    r"olá|oi|bom dia|boa (?:tarde|noite)|tchau|ciao|buongiorno|buonasera|salve",
    r"ahoj(?:te)?|[čc]au(?:te)?|zdrav[ií]m|dobr[ýy] (?:de[ňn]|ve[čc]er)|hej|siema|witam|zdravo",
    r"hoi|goedemorgen|cześć|dzień dobry|merhaba|selam|günaydın|halo|مرحبا|سلام|नमस्ते",
)
EVERYONE = any_of(
    r"all|every(?:one|body)|guys|folks|there|people|team|friends|again|y'all",
    r"всем|ребят[аы]?|коллеги|народ|друзья|господа|дамы|товарищи|парни|всім|друзі|колеги",
    r"zusammen|leute|à tous|tout le monde|a tod[oa]s|pessoal|galera|a tutti|wszystki(?:m|ch)",
)
UNSPACED_HELLO = "大家好|你好|您好|早上好|再见|こんにちは|こんばんは|おはよう\\w*|안녕\\w*"
GREETING = re.compile(rf"\W*(?:{HELLO}|{UNSPACED_HELLO})")
# What comes before the matter of a sentence: greetings, "folks", "Mira:" and "so".
PREAMBLE = re.compile(
    rf"(?:[^\w¿]*(?:(?:{HELLO}|{UNSPACED_HELLO})(?:\W*{EVERYONE})*|{EVERYONE}[,!]|\S+: "
    r"|(?:so|and|but|also|btw|а|и|но|кстати)\b(?!-)))*[^\w¿]*",
    re.IGNORECASE,
)

THANKS = re.compile(
    any_of(
        r"(?<!no )thanks?(?! to | god| goodness)|thankyou|thx|thanx|tnx|tysm|ty|cheers",
        r"much appreciated|appreciate (?:it|that|the help)",
        r"спасиб\w*|спс|благодарю|благодарствую|пасиб\w*|дяку(?:ю|ємо)|дяки",
        r"danke\w*|vielen dank|merci|gracias|obrigad[oa]|valeu|vlw|grazie|bedankt|dank je",
        r"dzięk\w+|dziek(?:i|uje)|teşekkür\w*|terima kasih|شكرا|ممنون|धन्यवाद",
    )
    + "|谢谢|多谢|感谢|ありがと|감사합니다|고마워"
)
LAUGHTER = re.compile(
    r"\W*(?:lol+|lmao|rofl|a?(?:ha|he|ja|je|rs){2,}h?|k{3,}|mdr+|ptdr|xd+|а?(?:ха){2,}х?|лол)\W*"
)

APOLOGY = re.compile(
    any_of(
        r"sorry|apologies|apologi[sz]e|my bad|excuse me|pardon",
        r"извин(?:и|ите|яюсь)|прости(?:те)?|прошу прощения|сорри?|вибач\w*",
        r"entschuldig\w+|désolée?|perdón|lo siento|desculp\w+|scusa\w*|przepraszam|özür",
    )
    + "|对不起|抱歉|ごめん|すみません|죄송"
)

# These count only as a whole sentence.
AGREEMENT = re.compile(
    r"yes|yep|yup|yeah?|ok(?:ay)?|agreed?|i agree|exactly|indeed|true|sure|got it|makes sense"
    r"|да|ага|угу|ок|окей|соглас(?:ен|на)|точно|верно|именно|понял[аи]?|понятно|хорошо|так|згоден"
    r"|ja|genau|stimmt|oui|d'accord|sí|claro|de acuerdo|vale|sim|concordo|sì|certo|tak|evet|tamam"
    r"|是的|对|好的|同意|はい|네|نعم"
)
DISAGREEMENT = re.compile(
    r"no+|nope|nah|i disagree|not really|(?:that's )?(?:wrong|not true)"
    r"|нет|неа|не|не соглас(?:ен|на)|неверно|не так|ні"
    r"|nein|stimmt nicht|non|pas d'accord|no estoy de acuerdo|não|discordo|nee|nie|hayır"
    r"|不是|不对|不同意|いいえ|아니요|لا"
)

DISAGREEING_OPENING = re.compile(
    any_of(r"(?:no|nope|nah|нет|неа|nein)(?=,| that| it's| you're)|i (?:disagree|don't agree)")
)
REQUEST_OPENING = re.compile(
    any_of(
        r"please|pls|try|let's|make sure|don't forget|you (?:should|could|need to|have to)",
        r"пожалуйста|(?:попробуй|посмотри|проверь|поставь|добавь|скинь|покажи|давай)(?:те)?",
        r"bitte|versuch\w*|essa[iy]ez?|s'il (?:te|vous) plaît|por favor|prueba|intenta|per favore",
    )
)

QUESTION_MARK = re.compile("[?？؟¿]")
QUESTION_OPENING = re.compile(
    any_of(
        r"how (?:to|do|does|did|can|could|would|should|is|are|come|many|much)",
        r"(?:what|where|which|why|who|when)(?:'s| (?:is|are|do|does|did|can|should|would))",
        r"(?:is|are) (?:there|it)|(?:can|could|should|would|do|did) (?:i|we|you)(?! \w+ing)",
        r"any(?:one|body)(?! (?:who|that|can|could|with))|any (?:ideas?|way|chance|tips|advice)",
        r"как(?![ -](?:раз|то|бы|будто|я|и|минимум|только|вариант|правило|по)\b)",
        r"почему(?![ -]то\b)|зачем|сколько|откуда",
        r"как(?:ой|ая|ое|ие|ую|им|ого)(?![ -](?:то|нибудь)\b)",
        r"(?:где|куда|кто|чем)(?![ -]то\b)|что (?:такое|делать|значит|за|лучше|не так)|в ч[её]м",
        r"як(?! (?:раз|на)\b)|чому|скільки|хто|чи",
        r"(?:wie|wo|was|wer|wann) (?:kann|ist|sind|geht|mach\w+|finde\w*|hat|soll\w*|funktioniert)",
        r"warum|wieso|welche[rsnm]?|wie (?:viele?|\w+e ich|\w+t man)|gibt es|kann (?:man|ich)",
        r"comment (?:\w+(?:er|ir|re)|on|je|est|ça|puis|peut)|pourquoi|où|quel(?:le)?s?|combien",
        r"y a-t-il|peut-on|est-il",
        r"cómo|qué(?! (?:bien|buen\w*))|dónde|cuál(?:es)?|cuándo|cuánt[oa]s?|quién|por qu[eé]",
        r"como (?:puedo|hago|se|faço|posso|eu)|donde (?:puedo|est[aá])|onde|qual|quem",
        r"come (?:si|faccio|posso|mai)|dove (?:posso|si|trovo)|quale",
        r"hoe (?:kan|doe|werkt|moet)|waarom|waar (?:kan|is|vind)|czy|jak|gdzie|dlaczego",
        r"bagaimana|apakah|kenapa|كيف|هل|لماذا|أين|چطور|آیا|چرا",
    )
)
QUESTION_ANYWHERE = re.compile(
    any_of(
        r"(?:does|has|can|could|did|is) (?:any|some) ?(?:one|body)|any(?:one|body) know",
        r"(?<=, )(?:(?:how|where|what|why) (?:do|can|should|would) (?:i|we|you)|is (?:there|it))",
        r"(?<=, )(?:can|could|should|do) (?:i|you)",
        r"is there (?:a|any) way|is (?:it|this) possible",
        r"i (?:need|could use) (?:some )?help|please help|help me(?! (?:a lot|out a))",
        r"i(?:'m| am| was) (?:wondering|looking for)|thanks? (?:you )?in advance|any ideas",
        r"подскаж(?:ите|и)|посоветуйте|помогите|кто[ -]?(?:нибудь|то)? (?:знает|сталкивался)",
        r"кто[ -]нибудь|скажите|можете (?:подсказать|помочь)|как (?:можно|мне|лучше|правильно)",
        r"(?<!вряд )(?<!то )(?<!едва )(?<!мало )(?<!чуть )ли",
        r"нужна помощь|заранее спасибо|підкажіть",
        r"(?:weiß|weiss|kennt|hat|kann(?: mir)?) jemand|est-ce qu\w*|quelqu'un (?:sait|peut|a)",
        r"alguien (?:sabe|puede|tiene)|alguém (?:sabe|pode|tem)|qualcuno (?:sa|può|ha)",
        r"weet iemand|nasıl|nerede|m[ıiuü](?:s[ıiuü]n(?:[ıiuü]z)?)|(?:var|olur|mümkün) m[ıuü]",
        r"कैसे|क्यों|कहाँ",
    )
    + r"|[吗嗎]\W*$|怎么|怎麼|如何|为什么|请问|有没有|哪里"
    + r"|[すん]か\W*$|어떻게|(?:나요|까요|니까)\W*$"
)
