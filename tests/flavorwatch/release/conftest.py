import pytest
from support.bench import Bench

from flavorwatch.processing import measuring, worker


@pytest.fixture
def no_worker_processes(monkeypatch):
    monkeypatch.setattr(worker.Worker, "measure", lambda _, *request: measuring.measure(*request))


@pytest.fixture
def bench(tmp_path, no_worker_processes):
    return Bench(tmp_path)


@pytest.fixture
def shipped(bench):
    bench.day()
    assert bench.shipping() == {"A"}
    return bench
