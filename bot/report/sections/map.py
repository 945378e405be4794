"""A t-SNE map of a sample of the messages' POSLAN vectors."""

from random import Random
from typing import Any

import numpy as np
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from bot.report.conversation import Conversation
from engine.messages import Kind

SAMPLE = 1000
LEAST_MESSAGES = 5


def facts(conversation: Conversation) -> dict[str, Any]:
    messages = conversation.messages
    # A text that repeats would only pile up on one spot.
    distinct = {m.text: row for row, m in enumerate(messages) if m.kind is Kind.MESSAGE and m.text}
    rows = sorted(Random(0).sample(list(distinct.values()), min(SAMPLE, len(distinct))))
    vectors = conversation.model.encode([messages[row] for row in rows])["post"]
    if len(np.unique(vectors, axis=0)) < LEAST_MESSAGES:
        return {"rows": [], "places": []}
    perplexity = min(30, (len(rows) - 1) / 3)
    # Its threads spin while they wait for each other, which on a busy machine takes many seconds.
    with threadpool_limits(1, user_api="openmp"):
        places = TSNE(perplexity=perplexity, max_iter=500, random_state=0).fit_transform(vectors)
    places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    return {"rows": rows, "places": places.astype(float).round(3).tolist()}
