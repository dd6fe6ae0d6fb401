import pytest

from tests.crawl.sites import serve  # noqa: F401
from weblode.archive.archive import Archive


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path / "archive")
