import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data, which belongs to others and is not in the repository."""
    folder = os.environ.get("MLSTM_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("MLSTM_TEST_DATA does not name the folder of real data")
    return Path(folder).resolve()
