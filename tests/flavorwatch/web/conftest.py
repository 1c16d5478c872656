import pytest
from support.wall import Wall


@pytest.fixture
def wall(tmp_path):
    return Wall(tmp_path)
