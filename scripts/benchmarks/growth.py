"""Two changes that touch much of a ledger: a late calibrant, and a large sheet saved many times.

The runs are simulated signals, with no files.
"""

import os
import tempfile
from datetime import timedelta
from pathlib import Path

import numpy as np
from large_ledger import START
from timing import command_cost, median_seconds

from flavorwatch import Ledger
from flavorwatch.analysis.result import Analysis
from flavorwatch.method.definition import Method
from flavorwatch.method.results import CompoundSignal, CompoundStatus
from flavorwatch.processing.arrival import Arrival
from flavorwatch.processing.measuring import Measurement
from flavorwatch.processing.processing_method import ProcessingMethod

RUNS, COMPOUNDS, ROWS, SAVES = 2000, 300, 5000, 40
NAMES = [f"compound {number}" for number in range(COMPOUNDS)]


def arrivals():
    compounds = [{"name": name, "rt_s": 60 + n, "unit": "mg/L"} for n, name in enumerate(NAMES)]
    processing = ProcessingMethod(Method.model_validate({"name": "large", "compound": compounds}))
    random = np.random.default_rng(0)
    for number in range(RUNS + 1):
        signals = tuple(
            CompoundSignal(name, CompoundStatus.FOUND, None, 60.0 + n, area / 2, area, 0.3, 9.0)
            for n, (name, area) in enumerate(
                zip(NAMES, random.uniform(9e4, 1e5, COMPOUNDS).tolist(), strict=True)
            )
        )
        analysis, at = (
            Analysis(900, 50, 400, 5e3, signals=signals),
            START + timedelta(minutes=20 * number),
        )
        measured = Measurement(at, True, None, None, True, None, analysis, b"", None, None)
        yield Arrival(Path(f"/runs/{number}.mzML"), None, f"{number:016x}", processing, measured)


def late_calibrant(folder):
    with Ledger(folder / "large") as ledger:
        every = list(arrivals())
        for start in range(0, len(every), 128):
            ledger.writer.record(every[start : start + 128], "benchmark", "simulated")
    (sheet := folder / "calibrant.csv").write_text(
        f"file,role,{','.join(NAMES)}\n0,calibration{',50' * COMPOUNDS}\n"
    )
    seconds, _, megabytes = command_cost(
        "flavorwatch", "samples", "import", sheet, "--ledger", folder / "large"
    )
    ((amounts,),) = (
        Ledger(folder / "large").sql("SELECT count(amount) FROM sample_compounds").fetchall()
    )
    print(f"A late calibrant gave {amounts:,} amounts in {seconds:.0f} s and {megabytes:.0f} MB.")


def saved_again(folder):
    for name, saves in ("once", 1), ("often", SAVES):
        with Ledger(folder / name) as ledger:
            for save in range(saves):
                rows = (f"{row},S{row},{save if row == 0 else 1}" for row in range(ROWS))
                (sheet := folder / "year.csv").write_text("\n".join(["file,sample_id,lot", *rows]))
                os.utime(sheet, (save + 1, save + 1))
                ledger.import_sheet(sheet)
    often, once = median_seconds(
        *(
            lambda name=name: command_cost(
                "flavorwatch", "maintenance", "x", "--ledger", folder / name
            )
            for name in ("often", "once")
        ),
        repeats=5,
    )
    print(
        f"After {SAVES} saves of {ROWS:,} rows, a command takes {often / once:.2f} times as long."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        late_calibrant(Path(scratch))
        saved_again(Path(scratch))
