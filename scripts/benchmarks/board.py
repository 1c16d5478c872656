"""What the board costs when a run arrives, and when none does, at 1,000 and 100,000 simulated runs.

A folder given as the argument keeps the ledgers between runs. Building them, and the board's first
reading of the larger one, take three minutes. The pages of old runs are left unwritten.
"""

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
from timing import median_seconds, print_table

from flavorwatch.files import replacing
from flavorwatch.ledger.outcomes import ControlPoint, Verdict
from flavorwatch.ledger.records import CheckRecord
from flavorwatch.samples.sheet import Role
from flavorwatch.web.local_time import LocalTime
from flavorwatch.web.queue import PageQueue
from flavorwatch.web.upkeep import Board

SIZES, REPEATS, RUNS_BEFORE, QCS = (1_000, 100_000), 15, 36, 60


class Bench:
    """A ledger whose board is current, in the middle of a new day."""

    def __init__(self, folder, runs):
        if not folder.exists():
            build(folder, runs)
        ledger = with_state(folder)
        self.store = ledger.writer.store
        self.today = START + timedelta(days=self.store.glance().head.seq)
        self.board = Board(ledger, ZoneInfo("UTC"), lambda: self.today)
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
        _, signal, run, _, _, sample = one_run()
        key, at = (
            f"{self.store.glance().head.seq:016x}",
            self.today + timedelta(minutes=next(self.minutes)),
        )
        counts = np.random.default_rng(0).normal(5000, 100, 2400)
        with replacing(self.store.layout.trace(key)) as temporary, temporary.open("wb") as file:
            np.save(file, np.float32([np.linspace(60, 900, 2400), counts, np.full(2400, 5000)]))
        run = replace(run, sample_id=key, source=replace(run.source, acquired_at=at))
        sample = replace(sample, acquired_at=at, run_ids=(key,))
        append(self.store, [(key, signal), (key, run), (key, sample)], at)

    def time_an_update(self):
        self.arrive()
        start = time.process_time()
        assert self.board.update().written == 3
        self.seconds.append(time.process_time() - start)


def main(folder):
    benches = [Bench(folder / str(runs), runs) for runs in SIZES]
    for _ in range(REPEATS):
        for bench in benches:
            bench.time_an_update()
    costs = {
        "A new run: its page, its certificate, its day and the board": [
            np.median(bench.seconds) for bench in benches
        ],
        "Nothing new": median_seconds(*(b.board.update for b in benches), repeats=200),
    }
    print_table(
        ("Update", *(f"{runs:,} runs (ms)" for runs in SIZES), "Ratio"),
        [
            (name, f"{1000 * small:.2f}", f"{1000 * large:.2f}", f"{large / small:.2f}")
            for name, (small, large) in costs.items()
        ],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
