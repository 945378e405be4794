"""Repeated questions in real rooms: python benchmarks/repeats.py DATA [--read FOLDER]

DATA holds rooms/ and labels/repeats/. Each labelled room goes through `unbraid replay` twice: as
it is, and with each repeat's words put to /find instead. With --read, the other rooms are replayed
too, and every unasked post is written to FOLDER beside its cause, to be judged by reading.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

Record = dict[str, Any]
SETTINGS = ("retention_days=3650", "digest=off")


def replay(chat: list[Record], settings: list[str]) -> list[Record]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "chat.jsonl")
        file.write_text("".join(json.dumps(line) + "\n" for line in chat), "utf-8")
        command = [sys.executable, "-m", "bot", "replay", str(file), "--format", "jsonl"]
        command += [f"--set={setting}" for setting in (*SETTINGS, *settings)]
        printed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return [json.loads(line) for line in printed.splitlines()]


def shows_answer(post: Record, answers: dict[str, set[str]]) -> bool:
    return not answers.get(post["in_reply_to"], set()).isdisjoint(post["refers_to"])


def as_search(line: Record) -> Record:
    words = " ".join(re.findall(r"\w+", line["text"]))
    return {
        "id": line["id"],
        "time": line["time"],
        "author": line["author"],
        "text": f"/find {words}",
    }


def score(
    chat: list[Record], posts: list[Record], labels: Record, settings: list[str]
) -> Counter[str]:
    answers = {str(each["id"]): set(map(str, each["answers"])) for each in labels["repeats"]}
    judged = answers.keys() | set(map(str, labels["not_repeats"]))
    offers = [post for post in posts if post["kind"] == "answer-suggestion"]
    searches = [as_search(line) if line["id"] in answers else line for line in chat]
    replies = [post for post in replay(searches, settings) if post["kind"] == "reply"]
    return Counter(
        repeats=sum(map(bool, answers.values())),
        caught=sum(shows_answer(post, answers) for post in offers),
        judged=sum(post["in_reply_to"] in judged for post in offers),
        shown=sum(shows_answer(post, answers) for post in replies),
    )


def write_for_reading(chat: list[Record], posts: list[Record], file: Path) -> None:
    lines = {line["id"]: line for line in chat}
    with file.open("w", encoding="utf-8") as out:
        for post in (each for each in posts if each["kind"].endswith("-suggestion")):
            about = (
                post["refers_to"][0] if post["kind"] == "link-suggestion" else post["in_reply_to"]
            )
            print(post["kind"], post["in_reply_to"], post["refers_to"], file=out)
            print(lines[about]["text"], post["text"], sep="\n>>> ", end="\n\n", file=out)


def share(part: int, whole: int) -> str:
    return f"{100 * part / (whole or 1):.0f} ({part} of {whole})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--read", type=Path, metavar="FOLDER")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options, total = parser.parse_args(), Counter[str]()
    for room in sorted(options.data.glob("rooms/*.jsonl")):
        labels = options.data / "labels" / "repeats" / f"{room.stem}.json"
        if not labels.exists() and not options.read:
            continue
        chat = [json.loads(line) for line in room.read_bytes().splitlines()]
        posts = replay(chat, options.set)
        if options.read:
            options.read.mkdir(parents=True, exist_ok=True)
            write_for_reading(chat, posts, options.read / f"{room.stem}.txt")
        if labels.exists():
            counts = score(chat, posts, json.loads(labels.read_bytes()), options.set)
            print(room.stem, dict(counts), flush=True)
            total += counts
    print("/find shows a repeat's answer:", share(total["shown"], total["repeats"]))
    print("Repeats caught unasked:", share(total["caught"], total["repeats"]))
    print("Their precision:", share(total["caught"], total["judged"]))


if __name__ == "__main__":
    main()
