"""The default linker's weights, together with the encoder's token table."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import scipy.linalg  # noqa: F401  (loads the BLAS that compiled code calls, so it can be limited)
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from threadpoolctl import threadpool_limits

from engine.compiled import Array, Floats
from engine.errors import UserError
from engine.links.features import MESSAGE_WIDTH, PAIR_WIDTH
from engine.links.network import NetworkWeights
from engine.links.review import features
from engine.links.review.network import ReviewWeights
from engine.links.rows import encode
from engine.links.settings import SHIPPED_WEIGHTS
from engine.messages import Message
from engine.text.encoder import TokenTable
from engine.text.settings import DEFAULT_ENCODER
from engine.text.vectors import PoslanWeights


class LinkModel:
    """Never changes, so every lane and thread shares one."""

    def __init__(
        self,
        tokens: TokenTable,
        poslan: PoslanWeights,
        network: NetworkWeights,
        review: ReviewWeights | None = None,
    ) -> None:
        """Without `review`, as during training, links stay as they were on arrival."""
        self.tokens, self.poslan, self.network, self.review = tokens, poslan, network, review

    @cached_property
    def version(self) -> str:
        weights = b"".join(array.tobytes() for array in self._arrays().values())
        return hashlib.sha256(weights).hexdigest()[:12]

    def encode(self, messages: Sequence[Message]) -> Array:
        return encode(messages, self.tokens, self.poslan, self.network.gist)

    def save(self, path: Path) -> None:
        save_file(self._arrays(), path)

    def _arrays(self) -> dict[str, Floats]:
        poslan = {f"poslan.{name}": array for name, array in self.poslan._asdict().items()}
        review = self.review._asdict() if self.review else {}
        return poslan | self.network._asdict() | {f"review.{n}": a for n, a in review.items()}


def load_model(encoder: str = DEFAULT_ENCODER, weights: Path = SHIPPED_WEIGHTS) -> LinkModel:
    try:
        parts = _unpack(load_file(weights))
    except (OSError, SafetensorError, KeyError):
        raise UserError(f"{weights}: not this linker's weights; run `unbraid train`") from None
    # The matrices are so small that a second thread only costs time.
    threadpool_limits(1, user_api="blas")
    return LinkModel(TokenTable(encoder), *parts)


def _unpack(
    arrays: Mapping[str, Floats],
) -> tuple[PoslanWeights, NetworkWeights, ReviewWeights | None]:
    if (len(arrays["pair"]), len(arrays["message"])) != (PAIR_WIDTH, MESSAGE_WIDTH):
        raise KeyError("trained on other features")
    poslan = PoslanWeights(*(arrays[f"poslan.{name}"] for name in PoslanWeights._fields))
    network = NetworkWeights(*(arrays[name] for name in NetworkWeights._fields))
    if "review.pair" not in arrays:
        return poslan, network, None
    review = ReviewWeights(*(arrays[f"review.{name}"] for name in ReviewWeights._fields))
    if (len(review.pair), len(review.message)) != (features.PAIR_WIDTH, features.MESSAGE_WIDTH):
        raise KeyError("trained on other features")
    return poslan, network, review
