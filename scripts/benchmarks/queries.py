"""The everyday queries of docs/sql.md at 100,000 simulated runs, against ledger format 1.

It also times a command that writes. A folder given as the argument keeps the ledgers between runs;
they take ten minutes to build.
"""

import re
import sys
import tempfile
from itertools import count
from pathlib import Path

import duckdb
import released
from large_ledger import build, with_state
from timing import command_cost, median_seconds, print_table

from flavorwatch import Ledger

RUNS = 100_000
MANUAL = Path(__file__).parents[2] / "docs" / "sql.md"


def queries(folder):
    clients = [duckdb.connect(folder / name / "ledger.duckdb", read_only=True) for name in "21"]
    section = MANUAL.read_text().split("## Everyday queries")[1].split("\n## ")[0]
    for title, query in re.findall(r"(.+)\n\n```sql\n([^`]+)```", section):
        # Format 1 does not know a second export from a run.
        texts = query, query.replace(" AND export_of IS NULL", "")
        works = [
            lambda c=c, q=q: c.execute(q).fetchall() for c, q in zip(clients, texts, strict=True)
        ]
        try:
            ours, theirs = median_seconds(*works)
        except (duckdb.BinderException, duckdb.CatalogException):
            yield title, f"{median_seconds(works[0])[0]:.3f}", "Cannot answer it", ""
            continue
        yield title, f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.1f}x"


def main(folder):
    if not (folder / "1").exists():
        script = (
            f"import large_ledger, pathlib; large_ledger.build(pathlib.Path('{folder}/1'), {RUNS})"
        )
        released.unpack(folder / "released")("-c", script)
    if not (folder / "2").exists():
        build(folder / "2", RUNS)
    Ledger(folder / "2").relink()
    print_table(("Query", "Seconds", "Format 1", "Faster by"), queries(folder))
    with_state(folder / "2").close()
    Ledger(folder / "empty").relink()
    works = [
        lambda name=name, n=count(): command_cost(  # noqa: B008
            "flavorwatch", "maintenance", f"liner {next(n)}", "--ledger", folder / name
        )
        for name in ("2", "empty")
    ]
    large, empty = median_seconds(*works, repeats=5)
    print(
        f"`maintenance` takes {large:.2f} s, against {empty:.2f} s if empty: {large / empty:.2f}x."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
