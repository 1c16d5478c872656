"""A small simulated lab: one analyte with an internal standard, and a ledger to put runs in."""

import os
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import count

import duckdb
from support.ledgers import new_ledger
from typer.testing import CliRunner

from flavorwatch import Ledger
from flavorwatch.cli import app
from flavorwatch.ledger.connection import literal
from flavorwatch.method.loading import parse_method
from flavorwatch.processing.arrival import Arrival, Purpose
from flavorwatch.processing.importing import add_sheet, load_sheet
from flavorwatch.processing.measuring import measure
from flavorwatch.processing.processing_method import ProcessingMethod
from flavorwatch.processing.references import References
from flavorwatch.readers.formats import content_hash
from flavorwatch.readers.paths import stamp_of
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.mzml import write_mzml
from flavorwatch.simulate.peaks import TruePeak

START = datetime(2027, 3, 1, 8, tzinfo=UTC)
INSTRUMENT = Instrument(start_s=40, end_s=160, scan_interval_s=0.5)
METHOD = """
name = "citrus"

[[compound]]
name = "nonyl acetate"
rt_s = 120
quantifier_mz = 98
qualifier_mz = [70]

[[compound]]
name = "linalool"
rt_s = 80
quantifier_mz = 71
qualifier_mz = [93]
internal_standard = "nonyl acetate"
unit = "ug/mL"
"""
SPECIFIED = METHOD + '[[specification]]\ncompound = "linalool"\nmin = 5\nmax = 80\n'


def write_run(
    path, linalool=50.0, *, minute=0, standard=1.0, instrument=INSTRUMENT, peaks=None, seed=None
):
    """Write a run that holds an amount of linalool, acquired some minutes after START, or undated.

    Runs with the same peaks and seed are exports of one injection. The seed is the minute.
    """
    if peaks is None:
        peaks = [
            TruePeak("linalool", 80, 2e4 * linalool, spectrum={71: 100, 93: 60, 121: 20}),
            TruePeak("nonyl acetate", 120, 1e6 * standard, spectrum={98: 100, 70: 80}),
        ]
    present = [peak for peak in peaks if peak.height]
    acquired_at = None if minute is None else START + timedelta(minutes=minute)
    seed = abs(minute or 0) if seed is None else seed
    path.parent.mkdir(parents=True, exist_ok=True)
    write_mzml(simulate_run(present, instrument, seed=seed, acquired_at=acquired_at), path)
    return path


def query(ledger, sql, *parameters):
    """Ask as a member of staff would, with a stock client that stays open."""
    catalog = ledger.absolute() / "ledger.duckdb"
    with _client(catalog, catalog.stat().st_ctime_ns).cursor() as cursor:
        return cursor.execute("USE ledger").execute(sql, parameters).fetchall()


@lru_cache(maxsize=1)
def _client(catalog, _written_ns):
    client = duckdb.connect(config={"enable_external_file_cache": False, "threads": 1})
    return client.execute(f"ATTACH {literal(str(catalog))} AS ledger (READ_ONLY)")


def flavorwatch(*arguments):
    """Run a command in this process. A UserError is raised, and not printed."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def wait_for(condition, timeout_s=90):
    deadline = time.monotonic() + timeout_s
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


class Lab:
    """Puts runs and sheets straight into a ledger, without worker processes."""

    def __init__(self, folder, method=METHOD, bundles=()):
        self.folder, self.ledger = folder, new_ledger(folder / "ledger")
        self.processing = ProcessingMethod(
            parse_method(method, "method") if method else None, bundles
        )
        self.reopen()
        self._minutes, self._sheets = count(0, 20), count(1)

    def reopen(self):
        self.writer = Ledger(self.ledger).writer

    def arrival(self, path):
        ladders = References(self.writer.store.glance()).ladders_for(self.processing.method)
        measurement = measure(path, self.processing.method, ladders, None)
        return Arrival(path, stamp_of(path), content_hash(path), self.processing, measurement)

    def add(self, path, *, again=False):
        purpose = Purpose.READ_AGAIN if again else Purpose.FIRST_LOOK
        self.writer.record([replace(self.arrival(path), purpose=purpose)], "test", "a file arrived")

    def write(self, name, linalool=50.0, **options):
        options.setdefault("minute", next(self._minutes))
        return write_run(self.folder / "runs" / f"{name}.mzML", linalool, **options)

    def inject(self, name, linalool=50.0, **options):
        self.add(self.write(name, linalool, **options))

    def write_sheet(self, text):
        """Write a sheet that was saved after all the earlier ones."""
        number = next(self._sheets)
        path = self.folder / f"sheet-{number}.csv"
        path.write_text("\n".join(line.strip() for line in text.strip().splitlines()) + "\n")
        os.utime(path, (number, number))
        return path

    def import_sheet(self, path):
        with self.writer.change("test", "a sheet was imported") as change:
            add_sheet(change, load_sheet(path))

    def sheet(self, text):
        self.import_sheet(self.write_sheet(text))

    def calibrate(self, prefix="cal", gain=1.0, levels=(10, 50, 100)):
        rows = "\n".join(f"{prefix}{level},calibration,{level}" for level in levels)
        self.sheet(f"file,role,linalool\n{rows}")
        for level in levels:
            self.inject(f"{prefix}{level}", level * gain)

    def lot(self, name, linalool=50.0, **options):
        """Inject a sample that a sheet lists."""
        self.sheet(f"file,sample_id\n{name},{name}")
        self.inject(name, linalool, **options)

    def qc(self, name, holds=50.0, **options):
        """Inject a QC that is said to hold 50."""
        self.sheet(f"file,role,linalool\n{name},qc,50")
        self.inject(name, holds, **options)

    def query(self, sql, *parameters):
        return query(self.ledger, sql, *parameters)

    def releases(self):
        return dict(self.query("SELECT sample_id, release FROM samples"))

    def shipping(self):
        return {key for (key,) in self.query("SELECT sample_id FROM samples WHERE may_ship")}

    def amounts(self):
        return dict(
            self.query(
                "SELECT sample_id, amount FROM compounds JOIN runs USING (run_id)"
                " WHERE compound = 'linalool'"
            )
        )

    def run(self, *arguments):
        return flavorwatch(*arguments, "--ledger", self.ledger)
