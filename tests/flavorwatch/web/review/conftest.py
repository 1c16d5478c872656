import pytest
from argon2 import PasswordHasher
from argon2.profiles import CHEAPEST
from support.ledgers import copy_ledger
from support.review import LOOPBACK, open_accounts, short_day

from flavorwatch import Ledger
from flavorwatch.web.review import accounts
from flavorwatch.web.review.app import create_app


@pytest.fixture(autouse=True)
def _quickly(monkeypatch):
    """Spare each test the cost of strong hashes."""
    monkeypatch.setattr(accounts, "_HASHER", PasswordHasher.from_parameters(CHEAPEST))


@pytest.fixture(scope="session")
def _day(tmp_path_factory):
    return short_day(tmp_path_factory.mktemp("day")).ledger


@pytest.fixture
def ledger(_day, tmp_path):
    """A copy of the short day's ledger, with an account for each role."""
    copy_ledger(_day, tmp_path / "ledger")
    open_accounts(tmp_path / "ledger")
    with Ledger(tmp_path / "ledger") as copy:
        yield copy


@pytest.fixture
def app(ledger):
    return create_app(ledger.layout.folder, None, LOOPBACK)
