"""flavorwatch's commands on simulated runs of the usual size, and at ten times one dimension."""

import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import tomlkit
from timing import command_cost, print_table

from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.mzml import write_mzml
from flavorwatch.simulate.peaks import TruePeak
from flavorwatch.tables.writing import write_csv

USUAL = {"scans": 2400, "compounds": 30, "references": 10, "runs": 20, "rows": 500}
START = datetime(2027, 1, 1, tzinfo=UTC)


def simulate(folder, scans, compounds, references, runs, rows):
    """Write good lots and later runs, a method that names some of their 300 peaks, and a sheet."""
    peaks = [TruePeak(f"compound {n}", 60 + 3.8 * n, 1e6, width_s=1.5) for n in range(300)]
    instrument = Instrument(start_s=40, end_s=1240, scan_interval_s=1200 / scans)
    for number in range(references + runs):
        at = START + timedelta(minutes=25 * number)
        path = folder / ("good" if number < references else "runs") / f"run-{number}.mzML"
        path.parent.mkdir(parents=True, exist_ok=True)
        write_mzml(simulate_run(peaks, instrument, seed=number, acquired_at=at), path)
    ions = {peak: list(peak.ion_shares) for peak in peaks[:: len(peaks) // compounds]}
    method = [
        {"name": p.name, "rt_s": p.rt_s, "quantifier_mz": mz[0], "qualifier_mz": mz[1:3]}
        for p, mz in ions.items()
    ]
    (folder / "method.toml").write_text(tomlkit.dumps({"name": "m", "compound": method}))
    write_csv(folder / "sheet.csv", ["file", "brix"], [(f"run-{n}", 5) for n in range(rows)])


def costs(folder, sizes):
    simulate(folder, **sizes)
    ledger, method = ("--ledger", folder / "ledger"), ("--method", folder / "method.toml")
    command_cost("flavorwatch", "process", folder / "good", *method, *ledger)
    commands = {
        "reference set": ["reference", "set", *(f"run-{n}" for n in range(sizes["references"]))],
        "process": ["process", folder / "runs", *method],
        "samples import": ["samples", "import", folder / "sheet.csv"],
        "reprocess": ["reprocess"],
        "export": ["export", folder / "all.xlsx"],
        "board": ["board"],
    }
    return {name: command_cost("flavorwatch", *words, *ledger) for name, words in commands.items()}


def main(folder):
    columns = {"Usual": costs(folder / "usual", USUAL)}
    for name, size in USUAL.items():
        columns[f"{10 * size:,} {name}"] = costs(folder / name, USUAL | {name: 10 * size})
    cell = "{0:.1f} s, {2:.0f} MB".format
    rows = [
        [f"`{command}`", *(cell(*column[command]) for column in columns.values())]
        for command in columns["Usual"]
    ]
    print_table(["Command", *columns], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
