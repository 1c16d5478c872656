"""The daemon's cost while idle over a folder of processed files, and what a restart there reads.

To spare an hour, the ledger is filled directly: every file gets the first one's peaks, and holds
only its own number. The board follows the ledger, but the old runs' pages are left unwritten.
"""

import argparse
import time
from dataclasses import replace
from datetime import timedelta
from unittest.mock import patch

import harness
from support.daemon import RunningDaemon
from support.faults.rig import Rig
from support.lab import METHOD, Lab
from support.records import compact_fully
from timing import print_table

from flavorwatch import Ledger
from flavorwatch.readers.formats import content_hash
from flavorwatch.readers.paths import stamp_of
from flavorwatch.web.pages import Pages
from flavorwatch.web.upkeep import Board

AT_ONCE = 50


def fill(folder, files):
    lab = Lab(folder)
    first = lab.arrival(lab.write("first"))
    for start in range(0, files, AT_ONCE):
        arrivals = []
        for number in range(start, min(start + AT_ONCE, files)):
            path = folder / "instrument" / f"sequence-{number // 100}" / f"old-{number}.mzML"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(str(number))
            at = first.outcome.acquired_at - timedelta(minutes=files - number)
            outcome = replace(first.outcome, acquired_at=at, signature=None, scans=None)
            facts = {"stamp": stamp_of(path), "sha256": content_hash(path), "outcome": outcome}
            arrivals.append(replace(first, path=path, **facts))
        lab.writer.record(arrivals, "script", "a file arrived")
        compact_fully(lab.writer.layout)
    with patch.object(Pages, "make", lambda *_: None):
        Board(Ledger(lab.ledger), None).finish(lambda _: None)


def cpu_s(daemon):
    return sum(sum(process.cpu_times()[:4]) for process in daemon.processes)


def idle_cost(folder, seconds):
    (folder / "method.toml").write_text(METHOD)
    with RunningDaemon(folder, 'method = "method.toml"') as daemon:
        yield "Processor time to start", f"{cpu_s(daemon):.1f} s"
        time.sleep(60)
        before_s = cpu_s(daemon)
        time.sleep(seconds)
        yield f"Share of a core, over {seconds} s", f"{(cpu_s(daemon) - before_s) / seconds:.2%}"
        rss = sum(process.memory_info().rss for process in daemon.processes)
        yield "RSS of the daemon and its workers", f"{rss / 1e6:.0f} MB"


def restart(folder):
    rig = Rig(folder)
    # The first scan hands its finds over oldest first, so this one is read after any other.
    newest = rig.acquire()
    with rig:
        rig.await_run(newest.name)
    opened = {*rig.opened("daemon"), *rig.opened("worker")} - {"warm-up.mzML"}
    assert newest.name in opened
    yield "Old files opened after a restart", len(opened) - 1


def main(files, seconds):
    with harness.workspace() as folder:
        fill(folder, files)
        print_table([f"Over {files:,} files", ""], [*idle_cost(folder, seconds), *restart(folder)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=50_000)
    parser.add_argument("--seconds", type=int, default=300)
    main(**vars(parser.parse_args()))
