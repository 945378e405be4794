"""The encoder's `tokenizer.json` as a SentencePiece model, which needs far less memory."""

import base64
import json
from pathlib import Path

from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

# Sums of such scores are exact in 32 bits. Otherwise rounding would decide between two splits
# that are equally good, such as ". ..." and "... .", and often differ from the original.
_SCORE_STEP = 2**-14


def build_model(tokenizer_file: Path) -> bytes:
    """Each token keeps its id. A marker such as `<s>` in a member's text stays text."""
    source = json.loads(tokenizer_file.read_bytes())
    model, piece = ModelProto(), ModelProto.SentencePiece
    for text, score in source["model"]["vocab"]:
        model.pieces.add(piece=text, score=round(score / _SCORE_STEP) * _SCORE_STEP)
    for marker in source["added_tokens"]:
        model.pieces[marker["id"]].type = piece.CONTROL
    model.pieces[source["model"]["unk_id"]].type = piece.UNKNOWN
    character_map = base64.b64decode(source["normalizer"]["precompiled_charsmap"])
    model.normalizer_spec.precompiled_charsmap = character_map
    return bytes(model.SerializeToString())
