"""`demo` and `simulate`: trying the product without an instrument."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from flavorwatch.cli.output import print_table
from flavorwatch.errors import UserError

_FLAVOR_MODEL, _RIPENESS_MODEL = "tomato", "bitter-orange-demo"
_ANSWERS = {
    "Flavor of simulated tomatoes, by a model of real tasting panels (90% intervals)": """
        SELECT sample_id, target, round(value, 1) AS value, round(lower, 1) AS lower,
          round(upper, 1) AS upper, release
        FROM results WHERE target IN ('liking', 'sweetness') ORDER BY target, sample_id""",
    "Ripening stage of simulated orange oils, by a model trained on simulated data": """
        SELECT sample_id, target, label, round(probability, 2) AS probability, simulated, release
        FROM results WHERE target = 'stage' ORDER BY sample_id""",
    "A blank gets a reason, not a number": """
        SELECT sample_id, target, p.status, value, p.reason
        FROM predictions p JOIN runs USING (run_id)
        WHERE role = 'blank' AND target = 'liking'""",
    "Two simulated lemon oils meet their specification, but one is not like the five good lots": """
        SELECT sample_id, specification, may_ship, gates.reason AS screen
        FROM samples JOIN gates USING (sample_id)
        WHERE gate = 'screen' AND sample_id IN ('lemon-6', 'lemon-7') ORDER BY sample_id""",
}


def demo(
    folder: Annotated[Path, typer.Option("--dir", help="Where to work.")] = Path("demo"),
) -> None:
    """Feed the real daemon from a simulated instrument, and show the results."""
    from flavorwatch.demo.bench import Bench
    from flavorwatch.demo.sequences import (
        GOOD_LEMONS,
        good_lemons,
        lemon_library,
        new_lemons,
        orange_sequence,
        tomato_sequence,
    )
    from flavorwatch.interface.ledger import Ledger
    from flavorwatch.method.loading import load_method
    from flavorwatch.scoring.bundle import load_bundle
    from flavorwatch.scoring.shipped import shipped_bundles
    from flavorwatch.simulate.lemon import method_text
    from flavorwatch.web.upkeep import Board

    bench, tomato = Bench(folder), load_bundle(shipped_bundles()[_FLAVOR_MODEL])
    method = tomato.folder / "method.toml"
    print("Every run in this demo is SIMULATED. The daemon, the ledger and the SQL are real.")
    print("Starting the daemon. The first start compiles its kernels.\n", flush=True)
    bench.configure(_FLAVOR_MODEL, method)
    with bench.daemon():
        for model, method_file, injections in (
            (_FLAVOR_MODEL, method, list(tomato_sequence(load_method(method), tomato))),
            (_RIPENESS_MODEL, None, list(orange_sequence())),
        ):
            bench.configure(model, method_file)
            bench.await_applied(model)
            bench.run_sequence(f"{model}.csv", injections)
        bench.configure(None, bench.write_own("method.toml", method_text()))
        bench.await_applied("lemon")
        bench.run_sequence("good-lemons.csv", list(good_lemons()))
        with Ledger(bench.ledger) as records:
            records.add_library(bench.write_own("simulated.msp", lemon_library()))
            records.set_references(GOOD_LEMONS)
        print("  Those five lemon oils are now the references.", flush=True)
        bench.run_sequence("new-lemons.csv", list(new_lemons()))
    with Ledger(bench.ledger) as records:
        Board(records, None).finish(lambda _: None)
        for title, query in _ANSWERS.items():
            print(f"\n{title}\n")
            print_table((answer := records.sql(query)).columns, answer.fetchall())
    # After scripts/demo, the command is in a virtual environment that is not on the path.
    command, ledger = shlex.quote(sys.argv[0]), shlex.quote(str(bench.ledger))
    print(f'\nTry:  {command} sql "select * from samples" --ledger {ledger}')
    print(f"      {command} explain tomato-1 --ledger {ledger}")
    print(f"      {command} components lemon-7 --ledger {ledger}")
    print(f"Open: {records.layout.board / 'index.html'}")


def simulate(folder: Annotated[Path, typer.Argument(help="A new folder.")]) -> None:
    """Write a simulated ripening study to practise on: runs, a sample sheet and unknowns."""
    from flavorwatch.simulate.mzml import write_mzml
    from flavorwatch.simulate.orange import STAGES, simulate_orange
    from flavorwatch.simulate.study import write_study

    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"{folder} is not empty. Name a new folder.")
    write_study(folder, STAGES * 12, injections=1)
    (folder / "unknowns").mkdir()
    for number, stage in enumerate(STAGES, start=1):
        write_mzml(
            simulate_orange(stage, 1000 + number), folder / f"unknowns/unknown-{number}.mzML"
        )
    print(f"Wrote SIMULATED runs of orange oils, samples.csv and four unknowns to {folder}.")
