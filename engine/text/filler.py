"""Words that name no subject, in lower case. To add a language, add lines to both lists.

The lists apply in every room, so leave out a word that is a subject in another language.
"""

import re

# Grammar, and the usual words of asking for help. Searches and topics give them little weight.
FILLER = re.compile(
    # English
    r"the|and|but|for|with|without|from|into|about|than|then|there|here|this|that|these|those|its"
    r"|you|your|yours|they|them|their|our|his|her|she|him|mine|what|which|who|why|how|when|where"
    r"|are|was|were|been|being|does|did|doing|done|has|have|had|can|could|would|should|will|might"
    r"|not|yes|any|some|all|one|ones|more|else|other|again|still|just|also|too|very|really|yet|now"
    r"|(?:any|some|every)(?:one|body|thing|where|how)|\w+n't|\w+'(?:s|m|d|re|ve|ll)|dont|cant"
    r"|know|knows|think|mean|means|get|got|going|want|need|try|tried|trying|use|using|used|make"
    r"|see|seen|look|like|way|possible|able|sure|right|good|okay|well|much|many|same|today|maybe"
    r"|help|please|pls|ideas?|thoughts?|suggestions?|advice|tips|questions?|ask|quick|guys|folks"
    r"|work|works|working|problems?|issues?|wrong|things?|happen\w*|fix|updates|news|lol|out|around"
    # Russian
    r"|что|как|где|кто|это|ага|окей|сейчас|заранее"
    r"|эт(?:от|а|и|о[мйг]о?|у|им)|там|тут|так|так(?:ой|ое|ая|ие|им|ого)|вот"
    r"|для|при|или|если|чтобы?|есть|нет|был[аио]?|будет|быть|можно|может|могу|нужн[оа]|нужен|надо"
    r"|мне|меня|вас|вам|тебя|тебе|нас|его|них|они|она|оно|все|всё|уже|еще|ещё|тоже|только|просто"
    r"|почему|зачем|когда|тогда|чем|как(?:ой|ая|ое|ие|ую|им|ого)|нибудь|либо|вообще|через|под|без"
    r"|подскаж\w+|помо[гжщ]\w+|пожалуйста|плиз|вопрос\w*|иде[ияй]|знает|сталкива\w+|с?делать"
    r"|проблем\w+|работает|коллеги|ребят\w*|народ|всем|возможно|правильно|получается|использ\w+"
    # Ukrainian
    r"|хто|щоб|щось|хтось|якщо|якось|як(?:а|е|і|ий|ого|ої|ому|у)|цей|цього|цьому|цієї|цих|але|або"
    r"|від|після|вже|теж|також|тільки|лише|дуже|треба|потрібн\w+|можна|може|можу|немає?|був"
    r"|бул[аио]|буде|бути|мені|мене|тобі|вон[аио]|він|його|їхн\w+|всі|усі|всім|чому|навіщо|коли"
    r"|тоді|зараз|взагалі|підкаж\w+|допомо[гжз]\w+|будь|ласка|питання|знає|з?робити|працює"
    r"|використ\w+|колеги|можливо"
    # German
    r"|wie|ich|das|der|die|den|dem|ist|sind|eine?[mnrs]?|kein(?:e[mnrs]?)?|und|oder|aber|auch|noch"
    r"|schon|nur|sehr|mit|von|vom|für|auf|aus|bei|zum|zur|nach|über|wenn|dass|weil|dann|denn|doch"
    r"|mal|hier|jetzt|wir|ihr|sie|mir|mich|dir|dich|sich|uns|euch|mein(?:e[mnrs]?)?|diese[mnrs]?"
    r"|nicht|nichts|etwas|warum|wieso|welche[mnrs]?|kann|können|könnte|muss|soll|wird|werden|hat"
    r"|habe?n?|gibt|geht|weiß|jemand|hilfe|helfen|bitte|ideen?|fragen?|machen|funktioniert"
    # French
    r"|que|qui|quoi|quel(?:le)?s?|une?|les|des|est|sont|suis|pour|pas|avec|dans|sur|mais|donc"
    r"|alors|aussi|très|bien|tout|tous|toutes?|cette|ces|cela|mon|mes|nous|vous|ils|elles?|moi|toi"
    r"|quand|pourquoi|comment|comme|déjà|encore|peut|peux|faut|fait|faire|avez|avoir|être|sais"
    r"|sait|quelqu'un|idées?|aider?|svp|problèmes?|(?:c|j|n|s|qu)'\w+"
    # Spanish
    r"|qué|cómo|como|cuál|cuándo|cuando|dónde|donde|quién|por|porque|para|una|unos|unas|los|las"
    r"|del|con|pero|más|muy|también|eso|esto|ese|este|est[aá]s?|estoy|hay|tengo|tiene|puede|puedo"
    r"|sabe|hacer|hago|algo|alguien|algun[ao]?|algún|nada|toda|todos|ayuda|favor|pregunta|dudas?"
    r"|problemas?|funciona"
    # Portuguese
    r"|não|uma|umas|nos|pel[oa]|pra|mas|muito|também|isso|isto|ess[ea]|aqui|ele|ela|eles|você"
    r"|vocês|vcs|meu|minha|seu|sua|são|foi|ser|estou|tem|tenho|pode|posso|vai|vou|fazer|faço|quem"
    r"|qual|onde|quando|então|ainda|tudo|alguém|alguma?|ajudar?|pergunta|d[uú]vidas?|pessoal|galera"
    # Polish
    r"|się|nie|tak|jak|jest|był[aoy]?|być|będzie|czy|ale|albo|lub|oraz|żeby|dla|przez|przy|bez"
    r"|jeśli|jeżeli|kiedy|gdzie|dlaczego|czemu|kto|ktoś|coś|jaki[em]?|jak[aą]|jakiś|któr\w+|tego"
    r"|tej|tym|tam|tutaj|teraz|już|jeszcze|też|tylko|bardzo|może|można|mogę|trzeba|mam|macie|mnie"
    r"|mój|moje|moja|wiem|z?robić|działa|pomocy?|pomóc|proszę|pytanie"
)
# Words that may matter in a search, yet make no name for a topic. Lists of stop words lack them.
NO_NAME = re.compile(
    # English
    r"[a-z]{2,}[^ep]ly|[a-z]{2,}[^e]ed|cool|nice|awesome|amazing|pretty|stuff|bit|lot|times?|ya"
    r"|yeah|yep|nope|haha+|kinda|gonna|wait|guess|hope|love|bad|fine|easy|happy|curious|true|weird"
    r"|\w*days?|yummy|shit\w*|fuck\w*|crap\w*|damn|speak\w*|running"
    # Russian
    r"|кажд\w+|хуй\w*|пизд\w+|говн\w+|бля\w*|хрен\w*|фигн\w+"
    r"|врем(?:я|ени)|д(?:ень|ня|ней)|случа\w+|вариант\w*|люд\w+|человек\w*|штук\w|норм|ок|вроде"
    r"|задач\w*|момент\w*|смысл\w*|принцип\w*|цело?м?|итог\w*|дел[оеа]|сторон\w+|тип\w?"
    # Ukrainian
    r"|кож(?:ен|н\w+)|час[уі]?|дн(?:і|ів)|випад\w+|варіант\w*|річ|речі|мабуть|звісно|начебто|ніби"
    r"|здається|нормально|справ[аиі]|спробу\w+|дійсно|сьогодні"
    # German
    r"|eigentlich|irgend\w+|halt|echt|einfach|klar|bisschen|sachen?|dinge?n?|zeug|leute"
    r"|schei[ßs]\w+|glaube?|denke?|quasi|krass|geil"
    # French
    r"|trucs?|choses?|machins?|ouais|voilà|bref|coup|genre|gens|fois|jours?|temps|vraiment"
    r"|petite?s?|merde|putain"
    # Spanish
    r"|cosas?|vale|pues|genial|gente|chic[oa]s|vez|veces|\w{4,}mente|mierda|joder"
    # Portuguese
    r"|coisas?|cara|mano|tipo|beleza|blz|tbm|né|tá|tô|acho|jeito|negócio|bacana|massa|dias?|merda"
    r"|porra|caralho"
    # Polish
    r"|chyba|pewnie|właśnie|generalnie|ogólnie|raczej|trochę|fajn\w+|spoko|super|rzeczy?"
    r"|spraw[aęy]|sumie|razie|czas(?:u|ie)?|ludzie?|kurw\w+"
)
