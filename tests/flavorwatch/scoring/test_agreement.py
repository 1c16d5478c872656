from dataclasses import replace

import numpy as np
import pytest

from flavorwatch.scoring.agreement import agreement
from flavorwatch.scoring.figures import Agreement
from flavorwatch.scoring.prediction import Prediction, PredictionStatus

OK = Prediction("m", "v", "t", PredictionStatus.OK, False)


def pairs(errors):
    """Return predictions with intervals of 1.645 either way, and true values so far under them."""
    return [
        (replace(OK, value=float(n), lower=n - 1.645, upper=n + 1.645), n - error)
        for n, error in enumerate(errors)
    ]


def test_it_gives_bias_error_and_coverage_of_the_pairs_that_have_both_sides():
    withheld = replace(OK, status=PredictionStatus.WITHHELD)
    found = agreement([*pairs([1, -1, 3, 1, np.nan]), (withheld, 2.0)])
    assert found == Agreement(4, 1.0, pytest.approx(3**0.5), coverage=0.75)
    assert str(found) == "4 true values, bias +1, RMSE 1.73, coverage 75%"
    assert agreement([(withheld, 2.0)]) == Agreement(0)


@pytest.mark.parametrize("count", [3, 10, 30, 300])
def test_a_sound_model_seldom_raises_an_alert(count):
    draws = np.random.default_rng(0).normal(size=(200, count))
    assert np.mean([bool(agreement(pairs(errors)).alert) for errors in draws]) <= 0.025


def test_three_misses_in_three_raise_one_and_two_in_two_do_not():
    assert "3 of 3 true values lie outside their 90% intervals" in agreement(pairs([5] * 3)).alert
    assert agreement(pairs([5] * 2)).alert is None


def test_a_steady_bias_raises_one_though_every_interval_holds():
    assert agreement(pairs([-1.2, -1.0, -1.4] * 2)).alert.startswith("Predictions are 1.2 too low")


def test_classes_are_judged_by_their_sets():
    said = replace(OK, label="2", probability=0.7, plausible_labels=("2", "Late"))
    assert agreement([(said, "2.0"), (said, "late"), (said, "")]) == Agreement(
        2, accuracy=0.5, coverage=1.0
    )
    assert "outside their 90% prediction sets" in agreement([(said, "early")] * 3).alert


def test_a_ranking_is_judged_by_its_order_alone():
    ranked = [replace(OK, value=float(n), ranking_only=True) for n in range(12)]
    assert agreement((p, 100 + p.value) for p in ranked) == Agreement(12, r=pytest.approx(1))
    assert "does not follow" in agreement((p, -p.value) for p in ranked).alert
