import os
from pathlib import Path

import pytest
from hypothesis import settings

# Compiled kernels are kept between runs, but never among the user's own.
os.environ.setdefault("ROADROUTE_CACHE", str(Path(__file__).parents[1] / ".cache" / "tests"))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def test_data():
    """The folder of large extracts, which are not part of the project."""
    if not os.environ.get("ROADROUTE_TEST_DATA"):
        pytest.skip("ROADROUTE_TEST_DATA does not name a folder of extracts")
    return Path(os.environ["ROADROUTE_TEST_DATA"])
