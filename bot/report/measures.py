"""What each measure of the contribution analyser means, in plain words."""

from typing import NamedTuple


class Description(NamedTuple):
    group: str
    label: str
    meaning: str


_GROUPS = {
    "Contribution": {
        "score": ("Score", "Their share of 100 points for taking part, not for being right."),
        "adjacency_pairs": (
            "Fitting replies",
            "Replies that complete a pair, such as a request and its acceptance.",
        ),
        "coverage": (
            "Coverage",
            "The percentage of subjects that they spoke on: the topics that were set, or else the "
            "ten strongest groups of related words.",
        ),
        "marks": (
            "Marks",
            "The sum of their messages' marks. A message earns more for key words, for keeping "
            "to the subject and for drawing replies.",
        ),
        "mean_carried_mark": (
            "Carried mark",
            "Their mean mark, once each message also gets the marks of those that it follows.",
        ),
    },
    "Writing": {
        "sentences": ("Sentences", "Sentences written."),
        "words": ("Words", "Words written, without code, web addresses and quoted lines."),
        "different_words": ("Different words", "The size of the vocabulary that they used."),
        "characters": ("Characters", "Characters written, up to 1,000 for each message."),
        "message_words": ("Words a message", "The mean length of a message, in words."),
        "message_characters": ("Characters a message", "The same length, in characters."),
        "word_length": ("Word length", "The mean number of letters in a word."),
        "word_length_deviation": (
            "Word length spread",
            "How much their words vary in length: the standard deviation.",
        ),
    },
    "Readability": {
        "spelling": (
            "Spelling",
            "The percentage of words spelt right. Like the next three, it needs 20 words of "
            "English.",
        ),
        "reading_ease": ("Reading ease", "Flesch's formula: 100 is very easy, 0 very hard."),
        "fog": ("Fog index", "Gunning's estimate of the years of school that a reader needs."),
        "grade_level": ("Grade level", "Flesch and Kincaid's estimate of the same."),
        "fluency": ("Fluency", "Their percentage of all the writing, by its amount and variety."),
        "diction": ("Diction", "Their percentage by the length and variety of their words."),
        "structure": ("Structure", "Their percentage by the number and length of messages."),
        "surface": ("Surface", "The mean of their fluency, diction, structure and spelling."),
    },
}
_CENTRALITIES = {
    "in_degree": ("In-degree", "How much others reply to them."),
    "out_degree": ("Out-degree", "How much they reply to others."),
    "closeness": ("Closeness", "How near they are to everyone else, along chains of replies."),
    "graph_centrality": ("Graph centrality", "How near they are to the member farthest from them."),
    "eigenvector": ("Eigenvector", "How much they talk with members who are central themselves."),
    "pagerank": ("PageRank", "How much they get replies from members who get many themselves."),
}
_WEIGHINGS = {"count": "Network", "mark": "Network by marks"}


def described(name: str) -> Description:
    centrality, _, weighing = name.partition("_by_")
    if weighing:
        label, meaning = _CENTRALITIES[centrality]
        weighed = " A reply counts by its mark." if weighing == "mark" else ""
        return Description(_WEIGHINGS[weighing], label, meaning + weighed)
    return next(Description(group, *each[name]) for group, each in _GROUPS.items() if name in each)
