import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("WEBLODE_TEST_DATA")
    if not folder:
        pytest.skip("WEBLODE_TEST_DATA does not name the folder of real pages, labels and logs")
    return Path(folder).resolve()
