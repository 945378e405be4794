"""Tags each text with one dialogue act: by a cue phrase where there is one, else by the network."""

from collections.abc import Sequence
from pathlib import Path

from safetensors.numpy import load_file

from engine.acts import cues
from engine.acts.act import Act
from engine.acts.network import LEARNT, ActWeights, act_chances, unpunctuated
from engine.acts.sentences import sentences, without_preamble
from engine.text.encoder import TokenTable

SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights" / "acts.safetensors"
BATCH = 1024
# A false question does more harm than a missed one, so the network must be fairly sure.
QUESTION_CHANCE = 0.7
SHORT = 4  # words; "sorry" or "hi" in a longer sentence is only its opening

# A message takes the first of these that any of its sentences has.
_PRECEDENCE = (
    Act.QUESTION,
    Act.THANKS,
    Act.REQUEST,
    Act.STATEMENT,
    Act.DISAGREEMENT,
    Act.APOLOGY,
    Act.AGREEMENT,
    Act.GREETING,
    Act.OTHER,
)


class ActTagger:
    """Never changes, so every room and thread shares one."""

    def __init__(self, tokens: TokenTable, weights: Path = SHIPPED_WEIGHTS) -> None:
        self._tokens, self._weights = tokens, ActWeights(**load_file(weights))

    def tag(self, texts: Sequence[str]) -> list[Act]:
        """Never `Act.ANSWER`, which depends on a message's parent: see `Act.after`."""
        batches = (texts[start : start + BATCH] for start in range(0, len(texts), BATCH))
        return [act for batch in batches for act in self._tag_batch(batch)]

    def _tag_batch(self, texts: Sequence[str]) -> list[Act]:
        found: list[set[Act]] = []
        uncued: list[tuple[set[Act], str]] = []
        for text in texts:
            parts = sentences(text)
            # A bare address or block of code still tells something.
            acts = {Act.OTHER if parts or not text.strip() else Act.STATEMENT}
            found.append(acts)
            for sentence in parts:
                matter = unpunctuated(without_preamble(sentence))
                if act := _cued_act(sentence, matter):
                    acts.add(act)
                    if act is Act.QUESTION:
                        break
                else:
                    uncued.append((acts, matter))
        uncued = [(acts, matter) for acts, matter in uncued if Act.QUESTION not in acts]
        for (acts, _), act in zip(uncued, self._learnt_acts([m for _, m in uncued]), strict=True):
            acts.add(act)
        return [min(acts, key=_PRECEDENCE.index) for acts in found]

    def _learnt_acts(self, matters: Sequence[str]) -> list[Act]:
        tokens = self._tokens.look_up(matters)
        if not matters:
            return []
        chances = act_chances(tokens, self._weights)
        question = chances[:, LEARNT.index(Act.QUESTION)]
        question[question < QUESTION_CHANCE] = 0
        return [LEARNT[best] for best in chances.argmax(axis=1).tolist()]


def _cued_act(sentence: str, matter: str) -> Act | None:
    opening = without_preamble(sentence)
    words = len(matter.split())
    if words <= 1 and cues.GREETING.match(sentence) and (not matter or "?" not in sentence):
        return Act.GREETING  # the one word is a name
    if (
        cues.QUESTION_MARK.search(sentence)
        or cues.QUESTION_OPENING.match(opening)
        or cues.QUESTION_ANYWHERE.search(sentence)
    ):
        return Act.QUESTION
    if cues.THANKS.search(sentence):
        return Act.THANKS
    if not matter:
        return Act.OTHER
    if words <= SHORT and cues.APOLOGY.search(matter):
        return Act.APOLOGY
    if cues.REQUEST_OPENING.match(opening):
        return Act.REQUEST
    if cues.AGREEMENT.fullmatch(matter):
        return Act.AGREEMENT
    denies = cues.DISAGREEING_OPENING.match(opening) and words <= 2 * SHORT
    return Act.DISAGREEMENT if denies or cues.DISAGREEMENT.fullmatch(matter) else None
