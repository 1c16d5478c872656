"""What the screen costs the service, and how long a look back takes, on real Piper runs.

Each figure is processor time in this one process, against pyopenms' read of the same runs.
"""

import os
import statistics
import tempfile
import time
from dataclasses import replace
from datetime import timedelta
from itertools import cycle, islice
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import pyopenms
from service import distinct_runs, thirty_compounds
from timing import DATA, print_table

from flavorwatch import Ledger
from flavorwatch.ledger.compaction import compact
from flavorwatch.method.loading import load_method
from flavorwatch.processing.arrival import Arrival
from flavorwatch.processing.measuring import measure
from flavorwatch.processing.processing_method import ProcessingMethod
from flavorwatch.readers.formats import content_hash

LIBRARY = DATA / "spectra" / "fruit_volatiles.msp"


def cpu_s(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def read_s(path):
    return cpu_s(lambda: pyopenms.MzMLFile().load(str(path), pyopenms.MSExperiment()))


def arrival(path, processing, resolve=True):
    measured = measure(path, processing.method, (), None, resolve)
    return Arrival(path, None, content_hash(path), processing, measured)


def one_by_one(ledger, paths, processing, resolve=True):
    """Return the median cost of a file from its close to its commit, and of its read."""
    pairs = [
        (
            cpu_s(lambda p=path: ledger.writer.record([arrival(p, processing, resolve)], "", "")),
            read_s(path),
        )
        for path in paths
    ]
    return [statistics.median(times) for times in zip(*pairs, strict=True)]


def copies(arrivals, many):
    """Yield the same readings as if they were of other injections, on later days."""
    for number, each in enumerate(islice(cycle(arrivals), many)):
        at = each.outcome.acquired_at + timedelta(days=30 * (1 + number // len(arrivals)))
        outcome = replace(each.outcome, acquired_at=at, signature=None, scans=None)
        path, sha256 = each.path.with_stem(f"copy{number}"), f"{number:016x}"[::-1] * 4
        yield replace(each, path=path, sha256=sha256, outcome=outcome)


def rows(folder):
    processing, paths = ProcessingMethod(load_method(thirty_compounds(folder))), []
    for name, content in distinct_runs(54, "run"):
        paths.append(folder / name)
        paths[-1].write_bytes(content)
    lots, good = paths[1::2], paths[::2]
    with Ledger(folder / "plain") as ledger:
        yield "File to row, with no references", *one_by_one(ledger, lots, processing, False)
    with Ledger(folder / "ledger") as ledger:
        yield "The same, with its components", *one_by_one(ledger, good, processing)
        ledger.add_library(LIBRARY)
        setting = cpu_s(lambda: ledger.set_references([path.name for path in good]))
        screened, read = one_by_one(ledger, lots, processing)
        yield "The same, screened, and named from 342 spectra", screened, read
        yield f"`reference set`, {len(good)} runs", setting, len(good) * read
        more = list(copies([arrival(path, processing) for path in paths], 1000 - len(paths)))
        for first in range(0, len(more), 128):
            ledger.writer.record(more[first : first + 128], "", "")
            compact(ledger.layout, time.time())
        tallest = max(ledger.components(lots[0].name), key=lambda each: each.component.height)
        looks = {
            "a component": lambda: ledger.look_back(lots[0].name, tallest.component.rt_s),
            "a library's limonene": lambda: ledger.look_back(compound="limonene"),
            "a library's ethyl acetate": lambda: ledger.look_back(compound="ethyl acetate"),
        }
        for what, look in looks.items():
            found = look()
            title = f"Look back for {what}: in {len(found.lots)} of {found.searched} runs"
            yield f"{title}, against 50 reads", cpu_s(look), sum(map(read_s, paths[:50]))
        setting = cpu_s(lambda: ledger.set_references([path.name for path in good[1:]]))
        yield "`reference set` with 1,000 past lots, against 50 reads", setting, 50 * read


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        table = [
            (work, f"{ours:.3f}", f"{read:.3f}", f"{ours / read:.2f}")
            for work, ours, read in rows(Path(scratch))
        ]
    print_table(("Work", "Seconds", "pyopenms' read", "Ratio"), table)
