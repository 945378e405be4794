"""What members said, as the arrays that every measure reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from engine.acts.act import Act
from engine.acts.sentences import prose
from engine.links.threads import Placed
from engine.messages import Kind, Message
from engine.text.encoder import TokenTable
from engine.text.numbered import NumberedTexts, Rows
from engine.text.vocabulary import Flags
from engine.topics.phrases import PhraseReader
from engine.topics.terms import Sparse

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Talk:
    """A row for each message of a member. Bots and system lines take no part."""

    messages: list[Message]
    members: list[Message]  # the latest message of each
    authors: Rows  # places in `members`
    parents: Rows  # -1 without one
    threads: Rows
    acts: list[Act]
    prose: list[str]  # without code, addresses and quoted lines, which earn nothing
    texts: NumberedTexts

    @classmethod
    def of(cls, placed: Sequence[Placed], acts: Sequence[Act], table: TokenTable) -> "Talk":
        kept = [n for n, each in enumerate(placed) if each.message.kind is Kind.MESSAGE]
        spoken = [placed[n] for n in kept]
        messages = [each.message for each in spoken]
        latest = {message.author: message for message in messages}
        members = {author: n for n, author in enumerate(latest)}
        rows = {message.id: row for row, message in enumerate(messages)}
        parents = np.array([rows.get(each.link.parent or "", -1) for each in spoken], np.intp)
        own_words = [prose(message.text) for message in messages]
        return cls(
            messages,
            list(latest.values()),
            np.array([members[message.author] for message in messages], np.intp),
            np.where(parents < np.arange(len(parents)), parents, -1),
            np.unique([each.thread for each in spoken], return_inverse=True)[1],
            [acts[n] for n in kept],
            own_words,
            NumberedTexts().plus(own_words, table),
        )

    @cached_property
    def words(self) -> list[str]:
        return list(self.texts.vocabulary.ids)

    @cached_property
    def lengths(self) -> Rows:
        """Of each word of the vocabulary."""
        return np.array([len(word) for word in self.words])

    @cached_property
    def counts(self) -> Sparse:
        """How often each message has each word, leaving out marks."""
        texts = self.texts
        is_word = texts.vocabulary.is_word[texts.tokens]
        places = (texts.owners[is_word], texts.tokens[is_word])
        return sparse.csr_array((np.ones(is_word.sum()), places), (len(texts), len(self.words)))

    @cached_property
    def key_counts(self) -> Sparse:
        """The same, leaving out stop words and members' names too."""
        reader = PhraseReader(self.messages)
        telling = [reader.stem_of(word) is not None for word in self.words]
        counts = self.counts @ sparse.diags_array(np.array(telling, float))
        counts.eliminate_zeros()
        return counts

    @cached_property
    def by_member(self) -> Sparse:
        """Multiplying by this sums messages' values for each member."""
        count = len(self.messages)
        places = (self.authors, np.arange(count))
        return sparse.csr_array((np.ones(count), places), (len(self.members), count))

    @cached_property
    def exchanges(self) -> Flags:
        """Whether each message answers someone else's."""
        return np.asarray((self.parents >= 0) & (self.authors != self.authors[self.parents]))
