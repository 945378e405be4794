import os

import pytest
from hypothesis import settings

# Tests talk only to loopback; `make test` fetches the encoder beforehand.
os.environ["HF_HUB_OFFLINE"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model():
    from engine.links.model import load_model

    return load_model()
