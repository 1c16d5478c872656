"""The quick, seeded form of scripts/reliability/mishaps.py."""

from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test
from support.mishaps import Mishaps


def test_nothing_ships_that_the_gates_forbid_and_order_does_not_matter():
    quick = settings(
        max_examples=6,
        stateful_step_count=30,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Mishaps, settings=quick)
    assert Mishaps.shipped > 0
