import os

import pytest
from hypothesis import settings

# Tests talk only to loopback; `make test` fetches the encoder beforehand.
os.environ["HF_HUB_OFFLINE"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def unchecked_clock():
    """The process has one clock, which an earlier test's servers may have set."""
    from adapters.clock import clock

    clock.reset()


@pytest.fixture(scope="session")
def model():
    from engine.links.model import load_model

    return load_model()


@pytest.fixture
async def bot(tmp_path, model):
    """A started bot that is in one room."""
    from tests.bot.rig import Bot

    bot = Bot(tmp_path, model)
    await bot.start()
    await bot.join()
    yield bot
    await bot.stop()


@pytest.fixture
def greek(tmp_path_factory):
    """The code of a made-up language, which is then the only one beside English."""
    from tests.pseudo_language import pseudo_language

    with pseudo_language(tmp_path_factory.mktemp("catalogues")) as language:
        yield language


def pytest_addoption(parser):
    parser.addoption(
        "--postgres", action="store_true", help="run the tests that store, on PostgreSQL"
    )


def pytest_collection_modifyitems(config, items):
    def wanted(item):
        if not config.getoption("postgres"):
            return not item.get_closest_marker("postgres")
        marks = {mark.name for mark in item.iter_markers()}
        stores = marks & {"postgres", "storage"} or "bot" in item.fixturenames
        return stores and "sqlite" not in marks

    config.hook.pytest_deselected(items=[item for item in items if not wanted(item)])
    items[:] = filter(wanted, items)


@pytest.fixture(scope="session", autouse=True)
def postgres(request):
    if not request.config.getoption("postgres"):
        yield None
        return
    from tests import databases
    from tests.cluster.servers import Postgres

    # The tests crash the server and never the machine, so nothing needs to reach the disk.
    with Postgres("-c", "fsync=off") as databases.postgres:
        yield databases.postgres
