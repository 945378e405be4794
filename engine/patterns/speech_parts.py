"""Penn Treebank tags for English words, from Brill's lexicon as TextBlob ships it."""

from collections.abc import Sequence

_TAGS = """CC CD DT EX FW IN JJ JJR JJS MD NN NNS NNP NNPS PDT PRP PRP$ RB RBR RBS RP TO UH
VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB"""
TAGS = frozenset(_TAGS.split())


def usual_tags(words: Sequence[str]) -> list[str]:
    """Each lower-case word's most frequent tag. Marks and other scripts get an empty one."""
    from textblob.en import lexicon, parser  # takes a second, and few searches need it

    # A name is listed only with its capital.
    listed = [w.title() if w not in lexicon and w.title() in lexicon else w for w in words]
    return [
        tag if word.isascii() and word[0].isalnum() else ""
        for word, tag in parser.find_tags(listed)
    ]
