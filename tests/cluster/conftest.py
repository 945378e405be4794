import pytest

from tests.cluster.cluster import Cluster
from tests.cluster.servers import RabbitMQ


@pytest.fixture(scope="session")
def rabbitmq():
    with RabbitMQ() as server:
        yield server


@pytest.fixture
async def cluster(tmp_path, postgres, rabbitmq):
    async with Cluster(tmp_path, postgres.new_database(), rabbitmq.url).open() as cluster:
        yield cluster
