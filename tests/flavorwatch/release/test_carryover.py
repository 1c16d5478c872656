import pytest
from support.lab import METHOD

from flavorwatch.method.loading import parse_method
from flavorwatch.method.results import CompoundResult, CompoundStatus
from flavorwatch.release.carryover import contaminants


def peak(name="linalool", height=1000.0, amount=None, signal_to_noise=50.0):
    found = CompoundStatus.FOUND
    return CompoundResult(
        name, found, height=height, amount=amount, signal_to_noise=signal_to_noise
    )


@pytest.mark.parametrize(
    ("blank", "percents"),
    [
        (peak(height=200), {"linalool": 20}),
        (peak(height=90), {}),
        (peak(height=90, amount=25), {"linalool": 25}),
        (peak(height=200, signal_to_noise=6), {}),
        (peak("nonyl acetate"), {}),
        (CompoundResult("linalool", CompoundStatus.NOT_DETECTED), {}),
    ],
)
def test_a_blank_counts_by_height_or_amount_if_it_can_be_quantified(blank, percents):
    sample = [peak(amount=100), peak("nonyl acetate")]
    assert contaminants(parse_method(METHOD, "method"), [blank], sample) == percents
