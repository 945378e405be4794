import pytest

from tests.pseudo_language import pseudo_language


@pytest.fixture
def greek(tmp_path_factory):
    with pseudo_language(tmp_path_factory.mktemp("catalogues")) as language:
        yield language
