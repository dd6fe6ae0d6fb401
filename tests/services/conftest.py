import pytest

from tests.services.cluster import running_cluster
from tests.services.hdfs import running_hdfs
from tests.services.postgres import running_postgres


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(scope="session")
def hdfs(tmp_path_factory):
    with running_hdfs(tmp_path_factory.mktemp("hdfs")) as servers:
        yield servers


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster")) as servers:
        yield servers
