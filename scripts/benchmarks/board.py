"""What the board costs when a run arrives, and when none does, at 1,000 and 100,000 simulated runs.

A folder given as the argument keeps the ledgers between runs. Building them, and the board's first
reading of the larger one, take three minutes. The pages of old runs are left unwritten.
Each new run is a simulated orange oil with kept scans, whose 22 compounds have three ions each.
"""

import shutil
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from itertools import count
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
from large_ledger import START, append, build, one_run, with_state
from timing import print_table

from flavorwatch import Ledger
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.outcomes import ControlPoint, Verdict
from flavorwatch.ledger.records import (
    CheckRecord,
    MethodRecord,
    RunRecord,
    ScansRecord,
    SignalRecord,
)
from flavorwatch.samples.sheet import Role
from flavorwatch.simulate.mzml import write_mzml
from flavorwatch.simulate.orange import STAGES, orange_oil, simulate_orange
from flavorwatch.web.addresses import Page
from flavorwatch.web.local_time import LocalTime
from flavorwatch.web.queue import PageQueue
from flavorwatch.web.upkeep import Board

SIZES, REPEATS, RUNS_BEFORE, QCS = (1_000, 100_000), 15, 36, 60


def oil_ledger(folder):
    """Return a ledger of one run, whose records each new run copies."""
    folder.mkdir()
    write_mzml(simulate_orange(STAGES[1], 1), folder / "oil.mzML")
    method = 'name = "orange"\n'
    for peak in orange_oil(STAGES[1], 1):
        first, *others = list(peak.ion_shares)[:3]
        method += f'[[compound]]\nname = "{peak.name}"\nrt_s = {peak.rt_s}\n'
        method += f"quantifier_mz = {first}\nqualifier_mz = {others}\n"
    (folder / "method.toml").write_text(method)
    ledger = Ledger(folder / "ledger")
    ledger.process(folder / "oil.mzML", method=folder / "method.toml")
    return ledger


class Bench:
    """A ledger whose board is current, in the middle of a new day."""

    def __init__(self, folder, runs, oil):
        if not folder.exists():
            build(folder, runs)
        ledger = with_state(folder)
        self.store = ledger.writer.store
        self.today = START + timedelta(days=self.store.glance().head.seq)
        self.board = Board(ledger, ZoneInfo("UTC"), lambda: self.today)
        self.oil = oil
        self.minutes, self.seconds = count(0, 20), []
        self.board.update(0)
        with closing(PageQueue(self.board.site.queue)) as queue, ledger.current() as state:
            while queue.position < state.head.seq:
                queue.follow(state, LocalTime(ZoneInfo("UTC")))
            with queue.connection:
                queue.rows("DELETE FROM queue")
        self.chart_qcs()
        for _ in range(RUNS_BEFORE):
            self.arrive()
        self.board.update()

    def chart_qcs(self):
        points = tuple(ControlPoint(f"measure {n}", 1.0, 1.0, 0.1) for n in range(4))
        run, records = one_run()[2], []
        for hours in range(1, QCS + 1):
            source = replace(run.source, acquired_at=self.today - timedelta(hours=hours))
            records.append((f"qc{hours}", replace(run, role=Role.QC, source=source)))
            records.append((f"qc{hours}", CheckRecord(Verdict.PASS, points=points)))
        append(self.store, records, self.today)

    def arrive(self):
        key = self.latest = f"{self.store.glance().head.seq:016x}"
        at = self.today + timedelta(minutes=next(self.minutes))
        with self.oil.current() as state:
            (own,) = state.runs.since()
            kinds = RunRecord, SignalRecord, ScansRecord
            run, signal, scans = (state.get(kind, own.run_id) for kind in kinds)
            method = state.get(MethodRecord, run.method)
        for file in Layout.trace, Layout.scans:
            file(self.store.layout, key).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file(self.oil.layout, own.run_id), file(self.store.layout, key))
        run = replace(run, sample_id=key, source=replace(run.source, acquired_at=at))
        sample = replace(one_run()[-1], acquired_at=at, run_ids=(key,))
        records = [(key, body) for body in (signal, scans, run, sample)]
        append(self.store, [(run.method, method), *records], at)

    def time_an_update(self):
        self.arrive()
        start = time.process_time()
        assert self.board.update().written == 4
        self.seconds.append(time.process_time() - start)

    def time_idling(self, repeats=200):
        start = time.process_time()
        for _ in range(repeats):
            self.board.update()
        return (time.process_time() - start) / repeats


def main(folder, oil):
    benches = [Bench(folder / str(runs), runs, oil) for runs in SIZES]
    for _ in range(REPEATS):
        for bench in benches:
            bench.time_an_update()
    costs = {
        "A new run: its page, its certificate, its day, the search and the board": [
            np.median(bench.seconds) for bench in benches
        ],
        "Nothing new": [bench.time_idling() for bench in benches],
    }
    print_table(
        ("Update", *(f"{runs:,} runs (CPU ms)" for runs in SIZES), "Ratio"),
        [
            (name, f"{1000 * small:.2f}", f"{1000 * large:.2f}", f"{large / small:.2f}")
            for name, (small, large) in costs.items()
        ],
    )
    layout, key = benches[0].store.layout, benches[0].latest
    page, scans = (
        p.stat().st_size / 1000 for p in (layout.board / Page.RUN.address(key), layout.scans(key))
    )
    print(f"A run's page takes {page:.0f} kB, beside {scans:.0f} kB of kept scans.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch), oil_ledger(Path(scratch) / "oil"))
