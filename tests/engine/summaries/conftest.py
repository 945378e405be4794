import pytest

from engine.summaries.model import load_brief_model


@pytest.fixture(scope="session")
def briefer(model):
    return load_brief_model(model.tokens)
