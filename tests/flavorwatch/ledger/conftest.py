import pytest
from support.ledgers import new_ledger
from support.records import open_store


@pytest.fixture
def store(tmp_path):
    return open_store(new_ledger(tmp_path / "ledger"))
