"""The quick form of the fault harness. scripts/reliability/faults.py is the long one."""

import pytest
from support.faults import of_files, of_folder, of_ledger, of_mounts, of_processes
from support.faults.kills import STEPS, Killer
from support.faults.rig import ONE_HURRIED_WORKER, Rig, UnavailableError

FAULTS = [*of_files.FAULTS, *of_folder.FAULTS, *of_processes.FAULTS, *of_ledger.FAULTS]


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("faults")) as running:
        yield running
        running.assert_whole()


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.__name__)
def test_nothing_is_lost_or_doubled(rig, fault):
    try:
        fault(rig)
    except UnavailableError as error:
        pytest.skip(str(error))
    rig.audit()


def test_a_full_disk_and_an_unmounted_share(tmp_path):
    try:
        of_mounts.in_own_namespace(tmp_path)
    except UnavailableError as error:
        pytest.skip(str(error))


def test_a_time_limit_and_then_kills_within_commits_imports_and_compaction(tmp_path):
    with Rig(tmp_path, ONE_HURRIED_WORKER) as rig:
        of_processes.only_worker_hung(rig)
        Killer(rig, seed=0).kill(lambda landed: all(landed[step] for step in STEPS))


def test_a_backup_that_is_restored_under_the_daemon_is_noticed_and_repaired(tmp_path):
    with Rig(tmp_path) as rig:
        of_ledger.backup_restored_under_the_running_daemon(rig)
