"""The models that all rooms share. Use them through `compute`."""

from engine.acts.tagger import ActTagger
from engine.answers.questions import QuestionFinder
from engine.links.model import LinkModel
from engine.summaries.model import load_brief_model
from engine.text.sentences import SentenceEncoder


class Models:
    def __init__(self, linker: LinkModel) -> None:
        self.linker = linker
        self.tagger = ActTagger(linker.tokens)
        self.finder = QuestionFinder(linker.tokens)
        self.briefer = load_brief_model(linker.tokens)
        # For a few phrases. Stored messages go through `MessageVectors`, which caches them.
        self.encoder = SentenceEncoder(str(linker.tokens.weights.parent))

    def forget_words(self) -> None:
        """These caches do not know which room a text came from, so they are emptied."""
        self.finder.wording.forget()
        self.linker.tokens.tokenizer.forget()
