import pytest

from engine.text.encoder import TokenTable
from engine.text.sentences import SentenceEncoder


@pytest.fixture(scope="package")
def table():
    return TokenTable()


@pytest.fixture(scope="package")
def encoder():
    return SentenceEncoder()
