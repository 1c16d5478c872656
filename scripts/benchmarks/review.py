"""How long the review pages take to answer, at 1,000 and 100,000 simulated runs.

Each ledger ends in the real sequence of ../shared/data, whose evidence is shown and corrected.
Requests go straight to the application, with no network or browser. A folder given as the argument
keeps the ledgers between runs. Building them takes five minutes.
"""

import gzip
import sys
import tempfile
import time
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median

from large_ledger import build, with_state
from reading import load
from threadpoolctl import threadpool_limits
from timing import DATA, print_table

from flavorwatch.web.review.accounts import Accounts
from flavorwatch.web.review.app import create_app
from flavorwatch.web.review.links import LINKS

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from support.review import LOOPBACK, Person, open_accounts

SIZES, REPEATS = (1_000, 100_000), 9
SEQUENCE = DATA / "runs" / "sequence"
LOT_RUN, COMPOUND = "220223020.mzML", "etizolam"


class Bench:
    """An analyst, logged in to a ledger."""

    def __init__(self, folder, runs, sequence):
        if not folder.exists():
            build(folder, runs)
        with with_state(folder) as ledger:
            ledger.import_sheet(SEQUENCE / "samples.csv")
            ledger.process(sequence, method=SEQUENCE / "method.toml")
            with ledger.current() as state:
                (run,) = state.runs.named(LOT_RUN)
        if not Accounts(folder).all():
            open_accounts(folder)
        self.lot, self.peak = LINKS.sample(run.sample_id), LINKS.compound(run.run_id, COMPOUND)
        self.person = Person(create_app(folder, None, LOOPBACK), "analyst")
        self._ends_s = cycle(["620", "621"])

    def showing(self, address):
        return partial(self.get, address)

    def get(self, address):
        assert self.person.get(address).status_code == 200

    def saving(self, kind, **typed):
        """Return the second step of a correction, up to the page that shows its consequences."""
        preview = self.person.preview(self.peak, kind, **typed)
        return lambda: self.get(self.person.save(preview).location)

    def reintegrating(self):
        return self.saving("integrate", from_s="611", to_s=next(self._ends_s))

    def dropping(self):
        is_dropped = "/change/restore" in self.person.get(self.peak).text
        return self.saving("restore" if is_dropped else "drop")


ANSWERS = {
    "The queue": lambda bench: bench.showing("/"),
    "Search for one sample": lambda bench: bench.showing("/search?q=S-777.mzML"),
    "Search for part of a name": lambda bench: bench.showing("/search?q=xtract"),
    "Search for what every run has": lambda bench: bench.showing("/search?q=mzml"),
    "Search for what no run has": lambda bench: bench.showing("/search?q=S-777+lemon"),
    "A compound's evidence": lambda bench: bench.showing(bench.peak),
    "A lot": lambda bench: bench.showing(bench.lot),
    "Saving an integration, and the page after it": Bench.reintegrating,
    "Dropping or restoring a calibration point, and the page after it": Bench.dropping,
    "A lot's history": lambda bench: bench.showing(bench.lot.replace("/lot", "/history")),
    "A trend of every lot": lambda bench: bench.showing("/trends"),
}


def timed(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def redated_sequence(folder):
    """Copy the real sequence to a year after the last simulated run."""
    if not folder.exists():
        folder.mkdir(parents=True)
        for path in SEQUENCE.glob("*.gz"):
            text = gzip.decompress(path.read_bytes())
            (folder / path.stem).write_bytes(text.replace(b'Stamp="2022', b'Stamp="2025'))
    return folder


def main(folder):
    # Its threads would only add to pyopenms' processor time.
    threadpool_limits(1, "openmp")
    sequence = redated_sequence(folder / "sequence")
    benches = [Bench(folder / str(runs), runs, sequence) for runs in SIZES]
    (plain := folder / "run.mzML").write_bytes(
        gzip.decompress((DATA / "runs" / "piper" / "T1F7.mzML.gz").read_bytes())
    )
    rows = []
    for name, prepare in ANSWERS.items():
        turns = [
            [*(timed(prepare(bench)) for bench in benches), timed(partial(load, plain))]
            for _ in range(REPEATS + 1)
        ][1:]
        small, large, read = (median(turn[each] for turn in turns) for each in range(3))
        times = (f"{1000 * each:.0f}" for each in (small, large))
        rows.append((name, *times, f"{large / small:.2f}", f"{large / read:.2f}"))
    sizes = (f"{runs:,} runs (CPU ms)" for runs in SIZES)
    print_table(("Answer", *sizes, "Ratio", "In reads by pyopenms"), rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch).resolve())
