"""The quick, seeded form of scripts/reliability/mishaps.py."""

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test
from support.mishaps import Mishaps
from support.unlogged import UnloggedMishaps


@pytest.mark.parametrize(("kind", "days", "steps"), [(Mishaps, 3, 30), (UnloggedMishaps, 5, 50)])
def test_nothing_ships_that_the_gates_forbid_and_order_does_not_matter(kind, days, steps):
    quick = settings(
        max_examples=days,
        stateful_step_count=steps,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    Mishaps.shipped = 0
    run_state_machine_as_test(kind, settings=quick)
    assert Mishaps.shipped > 0
