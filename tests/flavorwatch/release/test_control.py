import numpy as np
import pytest

from flavorwatch.ledger.outcomes import ControlLimit
from flavorwatch.release.control import chart, freeze

UNIT = ControlLimit("m", 0, 1, 20)


@pytest.mark.parametrize(
    ("values", "rule"),
    [
        ([2.9], None),
        ([-3.1], "1-3s"),
        ([2.1, 2.1], "2-2s"),
        ([2.1, 0, 2.1], None),
        ([2.1, -2.1], "R-4s"),
        ([-1.1] * 3, None),
        ([-1.1] * 4, "4-1s"),
        ([9, 0], None),
    ],
)
def test_westgard_rules(values, rule):
    assert chart("m", values[-1], values[:-1], UNIT).rule == rule


def test_no_limits_come_of_too_few_or_constant_values():
    assert freeze({"few": range(19), "constant": [1.0] * 30}) == ()


def rejected_share(charts, references, shift=0.0, labs=250, qcs=40):
    rng, rejected = np.random.default_rng(0), 0
    for _ in range(labs):
        limits = freeze({str(i): rng.normal(size=references).tolist() for i in range(charts)})
        series = rng.normal(size=(charts, qcs))
        series[0] += shift
        series = series.tolist()
        rejected += sum(
            any(
                chart("m", x[t], x[:t], limit).rule for x, limit in zip(series, limits, strict=True)
            )
            for t in range(qcs)
        )
    return rejected / (labs * qcs)


@pytest.mark.parametrize(("charts", "references"), [(1, 20), (4, 20), (4, 60)])
def test_false_alarms_stay_under_one_percent(charts, references):
    assert rejected_share(charts, references) < 0.01


def test_a_real_shift_is_still_caught():
    assert rejected_share(4, 20, shift=3, labs=30) > 0.6
