"""Penn Treebank tags for English words, from Brill's lexicon."""

from collections.abc import Sequence

from engine.text.word_lists import look_up

_TAGS = """CC CD DT EX FW IN JJ JJR JJS MD NN NNS NNP NNPS PDT PRP PRP$ RB RBR RBS RP TO UH
VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB"""
TAGS = frozenset(_TAGS.split())
# For a word that the lexicon lacks. The first that fits decides.
_ENDINGS = (
    ("VBP", ("ate", "ify", "ise", "ize")),
    ("VBN", ("ed",)),
    ("VBG", ("ing",)),
    ("RB", ("ly",)),
    ("JJ", ("able", "al", "ful", "ible", "ient", "ish", "ive", "less", "ous", "tic")),
    ("NN", ("is", "ss")),
    ("NNS", ("s",)),
)


def usual_tags(words: Sequence[str]) -> list[str]:
    """Each lower-case word's most frequent tag. Marks and other scripts get an empty one."""
    listed = look_up("speech_parts", words)
    return [listed.get(word) or _guess(word) for word in words]


def _guess(word: str) -> str:
    if not (word.isascii() and word[0].isalnum()):
        return ""
    if word.isdigit():
        return "CD"
    return next((tag for tag, endings in _ENDINGS if word.endswith(endings)), "NN")
