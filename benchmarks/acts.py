"""Scores the dialogue act tagger: python benchmarks/acts.py DATA [--split val]

DATA holds mrda/, molweni/ and, optionally, rooms/.
"""

import argparse
import re
import time
from pathlib import Path
from statistics import fmean

from adapters.exports.files import read_chat
from engine.acts.act import Act
from engine.acts.tagger import ActTagger
from engine.text.encoder import TokenTable
from engine.training.act_corpora import read_molweni, read_mrda


def bare(text: str) -> str:
    return re.sub(r"[.,?!]+(?=\s|$)", "", text)


def f1(act: Act, truth: list[Act], tags: list[Act]) -> float:
    right = sum(a is act and b is act for a, b in zip(truth, tags, strict=True))
    return 200 * right / (truth.count(act) + tags.count(act))


def score_meetings(tagger: ActTagger, path: Path) -> None:
    utterances = read_mrda(path)
    truth = [utterance.act for utterance in utterances]
    print(f"MRDA, {path.name}: {len(truth):,} utterances")
    for name, change in (("with punctuation", str), ("without", bare)):
        tags = tagger.tag([change(utterance.text) for utterance in utterances])
        accuracy = 100 * fmean(a is b for a, b in zip(truth, tags, strict=True))
        scores = {act: f1(act, truth, tags) for act in Act if act in truth}
        print(f"  {name}: accuracy {accuracy:.1f}, macro F1 {fmean(scores.values()):.1f}")
        print("    " + ", ".join(f"{act} {score:.0f}" for act, score in scores.items()))


def score_chat(tagger: ActTagger, path: Path) -> None:
    utterances = read_molweni(path)
    truth = [utterance.act for utterance in utterances]
    print(f"Molweni, {path.name}: {len(truth):,} utterances, with the labelled links")
    for name, change in (("with punctuation", str), ("without", bare)):
        alone = tagger.tag([change(utterance.text) for utterance in utterances])
        tags = [
            act if utterance.parent is None else act.after(alone[utterance.parent])
            for act, utterance in zip(alone, utterances, strict=True)
        ]
        scores = (f"{act} F1 {f1(act, truth, tags):.1f}" for act in (Act.QUESTION, Act.ANSWER))
        print(f"  {name}: {', '.join(scores)}")


def score_room(tagger: ActTagger, path: Path, size: int) -> None:
    """The authors' own punctuation is the label, and is hidden from the tagger."""
    texts = [message.text for message in read_chat(path)][:size]
    started = time.process_time()
    tagger.tag(texts)
    rate = len(texts) / (time.process_time() - started)
    shares = []
    for mark in "?.":
        ending = [bare(t) for t in texts if t.endswith(mark) and "?" not in t[:-1]]
        shares.append(100 * fmean(act is Act.QUESTION for act in tagger.tag(ending)))
    print(
        f"{path.name}: unpunctuated, {shares[0]:.0f}% of questions are found, and {shares[1]:.1f}% "
        f"of statements taken for one; {rate:,.0f} messages a CPU second"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("val", "test"), default="test")
    parser.add_argument("--messages", type=int, default=25_000, help="most to read from a room")
    options = parser.parse_args()
    tagger = ActTagger(TokenTable())
    score_meetings(tagger, options.data / "mrda" / f"{options.split}_set.txt")
    if options.split == "test":
        score_chat(tagger, options.data / "molweni" / "test.json")
    for room in sorted(options.data.glob("rooms/*.jsonl")):
        score_room(tagger, room, options.messages)


if __name__ == "__main__":
    main()
