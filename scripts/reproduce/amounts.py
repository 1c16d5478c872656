"""Amounts in the LRCFS etizolam sequence (Marland and Ménard), against known and published ones."""

from pathlib import Path

from flavorwatch.analysis.analyse import analyse
from flavorwatch.method.amounts import known_amounts, quantify
from flavorwatch.method.calibration import Calibrant, calibrate
from flavorwatch.method.loading import load_method
from flavorwatch.readers.formats import read_run
from flavorwatch.samples.sheet import Role, read_sheet

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "data" / "runs" / "sequence"


def main():
    method, rows = load_method(FOLDER / "method.toml"), read_sheet(FOLDER / "samples.csv").rows
    published = {row.file: row.values for row in read_sheet(FOLDER / "published_amounts.csv").rows}
    signals = {row.file: analyse(read_run(FOLDER / row.file), method)[0].signals for row in rows}
    calibrants = [
        Calibrant(row.file, signals[row.file], row.values)
        for row in rows
        if row.role is Role.CALIBRATION
    ]
    calibration = calibrate(method, calibrants)
    errors, others = {}, {}
    for row in rows:
        _, result = quantify(method, signals[row.file], calibration, row.values)[0]
        if known := known_amounts(method, row.values or published.get(row.file, {})):
            errors.setdefault(row.role, []).append(abs(result.amount / known["etizolam"] - 1))
        else:
            found = f"{result.amount:.0f} µg/mL" if result.amount else result.status.value
            name = "blanks" if row.role is Role.BLANK else row.sample_id
            others.setdefault((name, found), []).append(row)
    print("| Runs | Count | Result |\n|---|---|---|")
    for role, each in errors.items():
        truth = "published" if role is Role.SAMPLE else "known"
        print(f"| {role} | {len(each)} | within {max(each):.1%} of the {truth} amounts |")
    for (name, found), each in others.items():
        print(f"| {name} | {len(each)} | {found} |")


if __name__ == "__main__":
    main()
