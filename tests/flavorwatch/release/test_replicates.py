import pytest

from flavorwatch.method.results import CompoundResult, CompoundStatus
from flavorwatch.release.replicates import combine_compounds, combine_predictions
from flavorwatch.scoring.prediction import Prediction, PredictionStatus

WITHHELD = Prediction("m", "v1", "t", PredictionStatus.WITHHELD, False, reason="no Brix")


def given(version="v1", **answer):
    return Prediction("m", version, "t", PredictionStatus.OK, False, **answer)


def value(x, version="v1"):
    return given(version, value=x, lower=x - 5, upper=x + 5)


def test_values_are_averaged_and_the_interval_does_not_shrink():
    result = combine_predictions([value(10), value(12), WITHHELD], 20)
    assert (result.replicates, result.value, result.lower, result.upper) == (2, 11, 6, 16)
    assert (result.spread, result.disagree) == (pytest.approx(2**0.5), False)


def test_values_far_apart_disagree():
    assert combine_predictions([value(10), value(16)], 20).disagree


def test_two_versions_of_a_model_are_not_averaged():
    assert combine_predictions([value(10), value(30, "v2")], 20).value == 30


def test_with_no_prediction_the_reason_is_passed_on():
    result = combine_predictions([WITHHELD], 20)
    assert (result.replicates, result.value, result.reason) == (0, None, "no Brix")


@pytest.mark.parametrize(
    ("labels", "label", "disagree"), [("aa", "a", False), ("aba", "a", True), ("ab", None, True)]
)
def test_classes_go_by_majority(labels, label, disagree):
    result = combine_predictions([given(label=each, probability=0.9) for each in labels], 20)
    assert (result.label, result.disagree) == (label, disagree)


def test_a_compound_seen_in_one_replicate_only_has_no_amount():
    seen = CompoundResult("a", CompoundStatus.FOUND, amount=9.0, quantitation_limit=1.0)
    content = combine_compounds([seen, CompoundResult("a", CompoundStatus.NOT_DETECTED)], 20)
    assert (content.status, content.amount, content.disagree) == ("ambiguous", None, True)
