import logging
import os
from pathlib import Path

import pytest
from hypothesis import settings

from weblode.home import Home

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """Compressed bytes hold the time, and parallel workers must agree on each test's name."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("WEBLODE_TEST_DATA")
    if not folder:
        pytest.skip("WEBLODE_TEST_DATA does not name the folder of real pages, labels and logs")
    return Path(folder).resolve()


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("WEBLODE_HOME", str(folder))
    return Home(folder)


@pytest.fixture(scope="session")
def spark():
    from spark_jobs.session import start_session, tune
    from weblode.settings import Settings

    logging.getLogger("py4j").setLevel(logging.WARNING)  # it logs at exit, after pytest has closed the stream
    two_cores = Settings.model_validate({"spark": {"master": "local[2]"}})
    session = start_session("tests", two_cores)
    tune(session, two_cores, inputs=[])
    yield session
    session.stop()
