from dataclasses import replace

import numpy as np
import pytest
from support import orchard

from flavorwatch.scoring.conformity import meets, probability_among, probability_within
from flavorwatch.scoring.prediction import ClassProbability, Prediction, PredictionStatus
from flavorwatch.scoring.readings import Readings

OK = Prediction("m", "v", "t", PredictionStatus.OK, False)
WITHHELD = replace(OK, status=PredictionStatus.WITHHELD)
TEN = replace(OK, value=10.0, lower=8.0, upper=14.0)


@pytest.mark.parametrize(
    ("minimum", "maximum", "expected"),
    [(10, None, 0.5), (8, None, 0.95), (None, 14, 0.95), (8, 14, 0.9), (14, None, 0.05), (9, 8, 0)],
)
def test_the_interval_gives_the_probability_on_each_side(minimum, maximum, expected):
    assert probability_within([TEN], minimum, maximum) == pytest.approx(expected)


def test_replicates_move_the_value_but_do_not_narrow_the_error():
    twelve = replace(OK, value=12.0, lower=10.0, upper=16.0)
    assert probability_within([TEN, WITHHELD, twelve], 9, None) == pytest.approx(0.95)


def test_no_interval_gives_no_probability():
    for given in [], [WITHHELD], [replace(OK, value=10.0)], [TEN, replace(OK, value=10.0)]:
        assert probability_within(given, 0, None) is None
    assert probability_among([WITHHELD, TEN], ["ripe"]) is None


def test_an_exact_value_meets_its_own_limits():
    assert probability_within([replace(TEN, lower=10.0, upper=10.0)], 10, 10) == 1


def test_the_probabilities_come_true(tmp_path):
    model, (rows, liking) = orchard.bundle(tmp_path), orchard.samples(1000, seed=1)
    found = [probability_within(model.score(Readings(row[:-1])), 50, None) for row in rows]
    stated = np.array(found, dtype=float)
    for low, high in (0, 0.2), (0.2, 0.8), (0.8, 1):
        own = (low <= stated) & (stated <= high)
        assert (liking[own] >= 50).mean() == pytest.approx(stated[own].mean(), abs=0.08)


def test_classes_add_up_and_replicates_average():
    def said(*shares):
        classes = tuple(map(ClassProbability, ("green", "Pink", "red"), shares))
        return replace(OK, label="red", probability=shares[2], probabilities=classes)

    replicates = [said(0.1, 0.3, 0.5), said(0.0, 0.1, 0.9)]
    assert probability_among(replicates, ["pink", "RED"]) == pytest.approx(0.9)


def test_a_format_1_prediction_shares_the_rest_among_its_plausible_labels():
    old = replace(OK, label="red", probability=0.6, plausible_labels=("pink", "red"))
    found = [probability_among([old], labels) for labels in (["red"], ["pink", "red"], ["green"])]
    assert found == pytest.approx([0.6, 1, 0])


def test_between_the_thresholds_it_is_undecided():
    assert list(map(meets, [0.8, 0.79, 0.21, 0.2, None])) == [True, None, None, False, None]
