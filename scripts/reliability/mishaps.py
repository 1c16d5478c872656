"""Random mishaps against a separate statement of the gates, and then with each gate switched off.

Usage: mishaps.py [OPERATIONS [SEED]]
"""

import sys
from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

import harness  # noqa: F401 (puts the tests' support on the path)
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test
from support.mishaps import Mishaps
from support.unlogged import UnloggedMishaps

from flavorwatch.ledger import views
from flavorwatch.ledger.outcomes import GateName
from flavorwatch.release import gates, sign_off

ROUND = settings(
    max_examples=10,
    stateful_step_count=50,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


def play(kind, operations, first_seed):
    Mishaps.operations = Mishaps.shipped = 0
    while Mishaps.operations < operations:
        machine = seed(first_seed + Mishaps.operations)(type("Round", (kind,), {}))
        run_state_machine_as_test(machine, settings=ROUND)
        print(f"{Mishaps.operations} operations so far.", file=sys.stderr)


@contextmanager
def switched_off(gate):
    def signed(*arguments):
        sample = sign_off.signed(*arguments)
        return replace(sample, may_ship=all(g.met or g.name is gate for g in sample.gates))

    on_a_gap = {} if gate is GateName.LEDGER else views._ON_A_GAP
    with patch.object(gates, "signed", signed), patch.object(views, "_ON_A_GAP", on_a_gap):
        yield


def main(operations=20_000, first_seed=0):
    for gate in GateName:
        try:
            with switched_off(gate):
                play(
                    Mishaps if gate is GateName.LEDGER else UnloggedMishaps, operations, first_seed
                )
        except AssertionError as error:
            if f"'{gate}'" not in str(error):
                raise
            print(f"Without the gate {gate}: caught within {Mishaps.operations} operations.")
        else:
            sys.exit(f"Without the gate {gate}, nothing was noticed.")
    for kind, many in (UnloggedMishaps, operations), (Mishaps, operations // 20):
        play(kind, many, first_seed)
        where = "through the log and its views" if kind.has_log else "on the state alone"
        print(f"{Mishaps.operations} operations {where}: {Mishaps.shipped} lots rightly shipped.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
