"""Write tests/formats/N: a small simulated ledger with every kind of record, and what it says.

Run it once for each new format, as it is released.
The ledger keeps a bundle, which is that format's sample too.
"""

import json
import shutil
import sys
import tempfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.lab import METHOD, Lab  # noqa: E402
from support.models import liking_bundle  # noqa: E402
from support.records import compact_fully, current_rows  # noqa: E402

from flavorwatch.ledger.layout import FORMAT  # noqa: E402
from flavorwatch.ledger.outcomes import ControlLimit, Release  # noqa: E402
from flavorwatch.ledger.records import LimitsRecord  # noqa: E402
from flavorwatch.processing.amending import Correction, correct, freeze  # noqa: E402
from flavorwatch.processing.arrival import Arrival, Refusal  # noqa: E402
from flavorwatch.processing.deciding import decide  # noqa: E402
from flavorwatch.simulate.peaks import alkane_ladder  # noqa: E402

INSTRUMENT = Path("/instrument")


class Anywhere(Lab):
    """A lab whose records name no real folder."""

    def arrival(self, path):
        return replace(super().arrival(path), path=INSTRUMENT / path.name)


def fill(folder):
    method = METHOD + '[[specification]]\ncompound = "linalool"\nmin = 30\n'
    lab = Anywhere(folder, method, (liking_bundle(folder / "liking", brix=True),))
    lab.run("maintenance", "column trimmed")
    lab.sheet("file,sample_id,role,Brix\nalkanes,,ladder,\na1,a,,8\na2,a,,8")
    lab.inject("alkanes", peaks=alkane_ladder(10, 15, start_s=50, step_s=20))
    lab.calibrate()
    for name, amount in ("blank1", 0), ("a1", 50), ("a2", 52), ("b", 20), ("c", 40):
        lab.inject(name, amount)
    lab.qc("check")
    refused = Arrival(
        INSTRUMENT / "x.raw", None, None, lab.processing, Refusal("a vendor's format")
    )
    lab.writer.record([refused], "test", "a file arrived")
    with lab.writer.change("test", "for the sample") as change:
        correct(change, "b", Correction("renamed", values={"lot": "7"}))
        decide(change, "c", Release.HELD, None)
        limit = ControlLimit("background (log10 counts)", 3.7, 0.1, 20)
        freeze(change, LimitsRecord("citrus", datetime(2027, 1, 1), datetime(2027, 2, 1), (limit,)))
    compact_fully(lab.writer.layout)
    lab.run("maintenance", "liner changed")
    return lab


if __name__ == "__main__":
    kept = ROOT / "tests" / "formats" / str(FORMAT)
    with tempfile.TemporaryDirectory() as scratch:
        lab = fill(Path(scratch))
        # The catalog names its own folder, and is rebuilt wherever the ledger is opened.
        passing = shutil.ignore_patterns(
            "ledger.duckdb", "views.sql", "locks", "traces", "state", "tables"
        )
        shutil.copytree(lab.ledger, kept / "ledger", ignore=passing)
        (kept / "views.json").write_text(json.dumps(current_rows(lab.ledger)))
