"""A lab that tests simulated lots of lemon oil, for the screen."""

import zlib
from dataclasses import replace
from datetime import timedelta

from support.lab import START, Lab

from flavorwatch.libraries.entry import Entry
from flavorwatch.libraries.msp import msp_text
from flavorwatch.simulate.lemon import OIL, method_text, simulate_lemon
from flavorwatch.simulate.mzml import write_mzml

GOOD = [f"good-{number}" for number in range(1, 7)]


class LemonLab(Lab):
    def __init__(self, folder, more=""):
        super().__init__(folder, method_text() + more)

    def oil(self, name, *added, oil=OIL, minute=None):
        """Write a lot's file."""
        run = simulate_lemon([*oil, *added], zlib.crc32(name.encode()))
        at = START + timedelta(minutes=next(self._minutes) if minute is None else minute)
        (path := self.folder / "runs" / f"{name}.mzML").parent.mkdir(exist_ok=True)
        write_mzml(replace(run, acquired_at=at), path)
        return path

    def make(self, name, *added, sample_id=None, product="", **options):
        """Inject a lot that a sheet lists."""
        self.sheet(f"file,sample_id,product\n{name},{sample_id or name},{product}")
        self.add(self.oil(name, *added, **options))

    def close(self, name="closing"):
        """Inject a QC that passes."""
        self.qc(name, peaks=OIL)

    def library(self, *peaks):
        entries = (Entry(p.name, {int(mz): n for mz, n in p.ion_shares.items()}) for p in peaks)
        (path := self.folder / "library.msp").write_text("".join(map(msp_text, entries)))
        return path

    def gate(self, sample_id):
        query = "SELECT reason FROM gates WHERE gate = 'screen' AND sample_id = ?"
        return self.query(query, sample_id)[0][0]

    def stopped(self):
        query = "SELECT sample_id FROM gates WHERE gate = 'screen' AND NOT met"
        return {sample_id for (sample_id,) in self.query(query)}
