"""Faults of the daemon's own processes and threads."""

import os
import random
import re
import signal
import time

import psutil
from support.lab import wait_for

from flavorwatch.processing.intake import TRIES


def worker_killed(rig):
    path = rig.acquire("hang")
    os.kill(rig.await_hang(path), signal.SIGKILL)
    rig.switch(f"{path.name}.fault", None)
    rig.await_content(path)
    assert not rig.query("FROM history WHERE run.source.path = ? AND run.signal IS NULL", str(path))


def hung_worker_beside_another(rig):
    hung = rig.acquire("hang")
    rig.await_hang(hung)
    for _ in range(3):
        rig.await_content(rig.acquire())
    rig.await_message("WATCHDOG=1")
    assert not rig.query("FROM runs WHERE file_name = ?", hung.name)
    rig.switch(f"{hung.name}.fault", None)


def file_that_crashes_its_worker_until_retried(rig):
    _refused_and_retried(rig, "crash", "crashed the reader")


def worker_out_of_memory(rig):
    if rig.thorough:
        _refused_and_retried(rig, "memory", "out of memory")
    else:
        _survived(rig, rig.acquire("memory"), "out of memory")


def only_worker_hung(rig):
    """This needs a rig with ONE_HURRIED_WORKER."""
    path = rig.acquire("hang")
    rig.await_hang(path)
    other = rig.acquire()
    rig.await_content(other)
    opened = rig.opened("worker")
    assert opened[: opened.index(other.name)].count(path.name) < TRIES
    if rig.thorough:
        assert "took over 1 s" in rig.reason(path)
    _survived(rig, path, "took over 1 s")


def second_daemon(rig):
    second = rig.command("watch")
    assert (second.returncode, second.stderr.count("\n")) == (2, 1)
    assert "Another daemon" in second.stderr
    assert rig.heartbeat.pid == rig.process.pid


def stopped_in_mid_read_and_during_start_up(rig):
    """Each signal goes to the whole process group."""
    path = rig.acquire("hang")
    rig.await_hang(path)
    logged = len(rig.log.read_text())
    assert _ends_with_its_workers(rig, signal.SIGTERM) == 0
    for number in [signal.SIGTERM, signal.SIGINT] if rig.thorough else [signal.SIGTERM]:
        rig.launch()
        rig.wait_for(lambda: rig.workers)
        assert _ends_with_its_workers(rig, number) == 0
    assert all("INFO" in line for line in rig.log.read_text()[logged:].splitlines())
    rig.switch(f"{path.name}.fault", None)
    rig.start()
    rig.await_content(path)


def killed_at_a_random_moment(rig):
    for _ in range(4):
        rig.acquire()
    time.sleep(random.uniform(0, 0.15))
    _ends_with_its_workers(rig, signal.SIGKILL)
    rig.start()


def thread_of_the_scan_dying(rig):
    rig.switch("dying-thread", "scan")
    assert rig.process.wait(90) == 70
    assert "The scan thread failed" in rig.log.read_text()
    rig.switch("dying-thread", None)
    rig.start()


def _refused_and_retried(rig, fault, words):
    path = rig.acquire(fault)
    assert words in rig.reason(path)
    assert rig.opened("worker").count(path.name) == TRIES
    _survived(rig, path, words)


def _survived(rig, path, words):
    """Once a worker was lost, end the fault. The file comes in by itself, or else by `retry`."""
    rig.wait_for(
        lambda: re.search(f"{path.name} will be tried again.*{words}", rig.log.read_text())
    )
    rig.switch(f"{path.name}.fault", None)
    status = "SELECT status FROM runs WHERE file_name = ?"
    if rig.wait_for(lambda: rig.query(status, path.name)) == [("refused",)]:
        retry = rig.command("retry", path.name)
        assert retry.returncode == 0, retry.stderr
    rig.await_content(path)


def _ends_with_its_workers(rig, number):
    workers = rig.workers
    status = rig.stop(number)
    wait_for(lambda: not any(map(_is_running, workers)))
    return status


def _is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


FAULTS = [
    worker_killed,
    hung_worker_beside_another,
    file_that_crashes_its_worker_until_retried,
    worker_out_of_memory,
    second_daemon,
    stopped_in_mid_read_and_during_start_up,
    killed_at_a_random_moment,
    thread_of_the_scan_dying,
]
