"""Speed ratio, peak memory, scaling and one-message latency of the default linker.

python benchmarks/linker_speed.py ROOMS_FOLDER IRC_FOLDER
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import typer

from adapters.exports.files import read_chat
from engine.messages import Kind, Message
from engine.text.settings import DEFAULT_ENCODER


def real_messages(folders: list[Path]) -> Iterator[Message]:
    """The files end to end as one room, over and over, without IRC's cheap notices."""
    files = [f for d in folders for f in sorted([*d.glob("*.jsonl"), *d.glob("*.ascii.txt")])]
    for number, file in enumerate(cycle(files)):
        for message in read_chat(file):
            if message.kind is not Kind.SYSTEM:
                parent = message.reply_to and f"{number}-{message.reply_to}"
                yield replace(message, id=f"{number}-{message.id}", reply_to=parent)


def run_threads(folders: list[Path], count: int) -> tuple[float, float]:
    """Seconds and peak megabytes of the whole `unbraid threads` process."""
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        for m in islice(real_messages(folders), count):
            record = {"id": m.id, "time": m.time.isoformat(), "author": m.name, "text": m.text}
            print(json.dumps(record | {"reply_to": m.reply_to}), file=file)
        file.flush()
        command = [sys.executable, "-m", "bot", "threads", file.name, "--format", "jsonl"]
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("`unbraid threads` failed")
        return time.perf_counter() - started, usage.ru_maxrss / 1024


def stock_encoder_rate(texts: list[str]) -> float:
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer(DEFAULT_ENCODER, device="cpu")
    encoder.encode(texts[:32])
    started = time.perf_counter()
    encoder.encode(texts)
    return len(texts) / (time.perf_counter() - started)


def live_milliseconds(messages: list[Message]) -> list[float]:
    from engine.links.linker import Linker
    from engine.links.model import load_model

    linker = Linker(load_model())
    linker.link(messages[:200])
    times = []
    for message in messages[200:]:
        started = time.perf_counter()
        linker.link([replace(message, reply_to=None)])
        times.append(1000 * (time.perf_counter() - started))
    return times


def main(folders: list[Path], messages: int = 60_000, sample: int = 1000) -> None:
    run_threads(folders, 10)  # compiles the linker if this is its first run
    rates = {}
    for count in (100, messages, 10 * messages):
        seconds, megabytes = run_threads(folders, count)
        rates[count] = count / seconds
        print(f"{count:>9,} messages {seconds:6.1f} s {rates[count]:6,.0f}/s {megabytes:5,.0f} MB")
    chat = list(islice(real_messages(folders), messages))
    print(f"native replies: {statistics.fmean(m.reply_to is not None for m in chat):.0%}")
    cuts = statistics.quantiles(live_milliseconds(chat[:3200]), n=100)
    print(f"one live message: median {cuts[49]:.2f} ms, 99th percentile {cuts[98]:.2f} ms")
    stock = stock_encoder_rate([m.text for m in random.Random(0).sample(chat, sample)])
    print(f"stock encoder: {stock:.0f}/s, speed ratio: {rates[messages] / stock:.0f}")


if __name__ == "__main__":
    typer.run(main)
