import gc
import os
import pickle
import threading
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings
from jinja2 import Environment, FileSystemBytecodeCache

for library in ("OMP", "OPENBLAS"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Start the longest files first, so that no core is idle at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("end_to_end", "formats"))


def pytest_collection_finish():
    """Spare the garbage collector its rounds through all the libraries that are loaded by now."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_sessionfinish():
    """Let pyopenms' objects be freed, or its bindings report each of them as a leak."""
    gc.unfreeze()


@pytest.fixture
def tmp_path(tmp_path):
    """A new, empty folder, at the same path for every test. See support/ledgers.py."""
    folder = tmp_path.rename(tmp_path.with_name("test"))
    yield folder
    folder.rename(tmp_path)


@pytest.fixture(scope="session", autouse=True)
def _compiling_templates_once(tmp_path_factory):
    from flavorwatch.web import rendering

    compiled = FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))
    with patch.object(rendering, "Environment", partial(Environment, bytecode_cache=compiled)):
        yield


@pytest.fixture(scope="module", autouse=True)
def _measuring_in_this_process(request):
    """A worker takes a second to start, so only the files marked `worker_processes` get any."""
    from flavorwatch.processing.measuring import measure
    from flavorwatch.processing.worker import Worker

    one_at_a_time = threading.Lock()

    def piped(message):
        return pickle.loads(pickle.dumps(message))

    def measure_here(_, *asked):
        with one_at_a_time:
            return piped(measure(*piped(asked)))

    here = patch.multiple(Worker, start=lambda _: None, measure=measure_here)
    with nullcontext() if request.node.get_closest_marker("worker_processes") else here:
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real runs and tables, which their licences keep out of the project."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real runs and tables in ../shared/data, which are not distributed")
    return folder


@pytest.fixture
def lab(tmp_path):
    from support.lab import Lab

    return Lab(tmp_path)


@pytest.fixture(scope="module")
def cluster():
    """The address of a Dask cluster of two processes on this computer."""
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as local:
        yield local.scheduler_address
