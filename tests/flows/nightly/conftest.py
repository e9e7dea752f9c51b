import pytest

from tests.flows.desk import Desk

FIRST_NIGHT = "2024-12-09 18:00"


@pytest.fixture(scope="package")
def after_first_night(tmp_path_factory):
    desk = Desk.simulated(tmp_path_factory.mktemp("first_night"))
    desk.nightly(FIRST_NIGHT)
    return desk


@pytest.fixture
def desk(after_first_night, tmp_path):
    return after_first_night.copy(tmp_path / "desk")
