"""kill -9 at random moments within commits, imports, compaction and an upgrade."""

import argparse
import random
import shutil

import harness
from support.faults.kills import STEPS, Killer, victim
from support.faults.rig import Rig
from support.records import current_rows
from timing import print_table

from flavorwatch import Ledger
from flavorwatch.ledger.gaps import state_head
from flavorwatch.ledger.layout import Layout


def during_upgrades(folder, ledgers, seed):
    """Kill each of some upgrades twice, and compare its outcome with one that was left in peace."""
    kept, landed = harness.PROJECT / "tests" / "formats" / "1" / "ledger", 0
    expected = {}
    with victim(folder / "upgrades.log", random.Random(seed)) as kill:
        for number in range(ledgers + 1):
            ledger = shutil.copytree(kept, folder / f"old-{number}")
            for _ in range(2 if number else 1):
                landed += kill("migration", "ledger", "relink", "--ledger", ledger)
            assert Ledger(ledger).verify().faults == []
            for view, rows in current_rows(ledger).items():
                assert sorted(rows, key=repr) == expected.setdefault(view, sorted(rows, key=repr))
    print(f"{landed} kills landed within {ledgers} upgrades, and each upgrade ended whole.")


def main(kills, seed):
    with harness.workspace() as folder, Rig(folder, thorough=True) as rig:
        killer = Killer(rig, seed)
        killer.kill(lambda landed: landed.total() >= kills)
        seen, head = rig.audit(), state_head(Layout(rig.ledger))
    rows = [(step, killer.landed[step], killer.littered[step]) for step in STEPS]
    print_table(["Step", "Kills within it", "Of which left a file or folder half done"], rows)
    print(f"{killer.late} more kills came just after a step's end.")
    print(f"All {seen['runs']} runs are in once, and the {head.seq:,} records verify.")
    harness.describe_reader(seen)
    with harness.workspace() as folder:
        during_upgrades(folder, kills // 10, seed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
