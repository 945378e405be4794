"""The dialogue acts, apart from the tagger so that importing them costs nothing."""

from enum import StrEnum


class Act(StrEnum):
    QUESTION = "question"
    STATEMENT = "statement"
    REQUEST = "request"  # also a command or a suggestion, such as "try a reboot"
    AGREEMENT = "agreement"  # also an acknowledgement
    DISAGREEMENT = "disagreement"
    OTHER = "other"  # a filler, or no words at all
    THANKS = "thanks"
    GREETING = "greeting"  # also a farewell
    APOLOGY = "apology"
    ANSWER = "answer"

    def after(self, parent: "Act") -> "Act":
        """This act as a reply to someone else. Wording alone cannot tell an answer."""
        telling = self in (Act.STATEMENT, Act.REQUEST, Act.AGREEMENT, Act.DISAGREEMENT)
        return Act.ANSWER if telling and parent is Act.QUESTION else self
