"""`unbraid topics` against the stock encoder, and how closely the 8-bit vectors match its own.

python benchmarks/topic_speed.py ROOMS_FOLDER
"""

import random
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from commands import Cost, run_program
from exports import jsonl
from linker_speed import real_messages

from engine.messages import Message
from engine.text.sentences import SentenceEncoder
from engine.text.settings import DEFAULT_ENCODER

TOPICS = ["radio: antennas, range, repeaters", "firmware: flashing, builds", "tests: JMeter, load"]


def run_topics(chat: list[Message]) -> Cost:
    with TemporaryDirectory() as folder:
        Path(folder, "FILE").write_text("\n".join(map(jsonl, chat)), "utf-8")
        return run_program(["topics", "FILE", *(f"--topic={t}" for t in TOPICS)], Path(folder))


def main(folder: Path, messages: int = 10_000, sample: int = 500) -> None:
    chat = list(islice(real_messages([folder]), messages))
    rates = {}
    for count in (10, messages // 5, messages):
        seconds, cpu, megabytes = run_topics(chat[:count])
        rates[count] = count / seconds, count / cpu
        print(f"{count:>7,} messages {seconds:5.1f} s, CPU {cpu:5.1f} s, {megabytes:,.0f} MB")
    from sentence_transformers import SentenceTransformer

    stock = SentenceTransformer(DEFAULT_ENCODER, device="cpu")
    stock.encode(["warm up"])
    for count in (messages // 5, messages):
        texts = [m.text for m in random.Random(0).sample(chat[:count], min(sample, count))]
        started, cpu = time.perf_counter(), time.process_time()
        exact = stock.encode(texts, normalize_embeddings=True)
        wall_rate = len(texts) / (time.perf_counter() - started)
        cpu_rate = len(texts) / (time.process_time() - cpu)
        print(
            f"{count:>7,} messages: {rates[count][0]:.0f}/s against {wall_rate:.0f}/s, ratio"
            f" {rates[count][0] / wall_rate:.1f}; by CPU time {rates[count][1] / cpu_rate:.1f}"
        )
    cosines = (exact * SentenceEncoder().encode(texts)).sum(axis=1)
    print(f"cosine with the stock vectors: mean {cosines.mean():.4f}, least {cosines.min():.4f}")


if __name__ == "__main__":
    typer.run(main)
