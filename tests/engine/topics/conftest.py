import pytest

from engine.text.sentences import SentenceEncoder
from engine.topics.meanings import Meanings


@pytest.fixture(scope="package")
def encoder():
    return SentenceEncoder()


@pytest.fixture
def meanings(encoder):
    return Meanings(encoder)
