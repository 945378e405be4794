"""How many real messages get the same tokens as from the encoder's own tokenizer.

python -m benchmarks.tokens CHAT.jsonl...
"""

from pathlib import Path

import typer
from tokenizers import Tokenizer

from adapters.exports.files import read_chat
from engine.text.encoder_files import locate
from engine.text.settings import DEFAULT_ENCODER
from engine.text.tokenizer import MAX_SENTENCE_TOKENS, CachedTokenizer


def main(chats: list[Path]) -> None:
    file = locate(DEFAULT_ENCODER, "tokenizer.json")
    original = Tokenizer.from_file(str(file))
    original.no_padding()
    original.enable_truncation(MAX_SENTENCE_TOKENS)
    texts = [message.text for chat in chats for message in read_chat(chat)]
    expected = (original.encode(text, add_special_tokens=False).ids for text in texts)
    found = CachedTokenizer(file).tokenize(texts)
    same = sum(ours == theirs for ours, theirs in zip(found, expected, strict=True))
    print(f"{same:,} of {len(texts):,} messages get the same tokens ({same / len(texts):.3%})")


if __name__ == "__main__":
    typer.run(main)
