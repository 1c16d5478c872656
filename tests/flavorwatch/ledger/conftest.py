import pytest
from support.records import open_store


@pytest.fixture
def store(tmp_path):
    return open_store(tmp_path / "ledger")
