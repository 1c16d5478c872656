import pytest
from support.lab import METHOD, Lab
from support.models import liking_bundle
from support.wall import words

from flavorwatch.ledger.outcomes import Result
from flavorwatch.method.definition import Specification
from flavorwatch.method.results import CompoundResult, CompoundStatus
from flavorwatch.release.replicates import combine_predictions
from flavorwatch.release.specifications import (
    in_words,
    judge_compound,
    judge_predictions,
    strictest,
)
from flavorwatch.release.values import value_of
from flavorwatch.scoring.conformity import HALF_WIDTH
from flavorwatch.scoring.prediction import ClassProbability, Prediction, PredictionStatus


def found(amount):
    return CompoundResult("a", CompoundStatus.FOUND, amount=amount)


ABSENT = CompoundResult("a", CompoundStatus.NOT_DETECTED, detection_limit=2.0)
UNSURE = CompoundResult("a", CompoundStatus.AMBIGUOUS)


@pytest.mark.parametrize(
    ("limits", "replicates", "verdict"),
    [
        ({"min": 5, "max": 10}, [found(6), found(8)], "pass"),
        ({"min": 5, "max": 10}, [found(4), found(8)], "fail"),
        ({"max": 10}, [found(10.1)], "fail"),
        ({"max": 10}, [ABSENT], "pass"),
        ({"max": 1}, [ABSENT], "undecided"),
        ({"max": 0}, [ABSENT], "pass"),
        ({"max": 10}, [CompoundResult("a", CompoundStatus.NOT_DETECTED)], "undecided"),
        ({"min": 5}, [ABSENT], "fail"),
        ({"max": 10}, [ABSENT, found(3)], "pass"),
        ({"max": 10}, [ABSENT, found(30)], "fail"),
        ({"max": 10}, [UNSURE], "undecided"),
        ({"max": 10}, [found(None)], "undecided"),
        ({"max": 10}, [], "undecided"),
    ],
)
def test_a_compound_passes_only_on_evidence(limits, replicates, verdict):
    values = [value_of(each, "amount") for each in replicates]
    assert judge_compound(Specification(compound="a", **limits), values).verdict == verdict


def valued(value):
    """Return an answer whose error has a standard deviation of 1."""
    return {"value": value, "lower": value - HALF_WIDTH, "upper": value + HALF_WIDTH}


def classed(**shares):
    probabilities = tuple(ClassProbability(*each) for each in shares.items())
    return {"label": max(shares, key=shares.get), "probabilities": probabilities}


def judged(limits, *answers):
    given = [Prediction("m", "0", "t", PredictionStatus.OK, False, **each) for each in answers]
    result = combine_predictions(given, 15) if all(answers) else Result("m", "t", 1, False)
    (conformity,) = judge_predictions(Specification(target="t", **limits), [(result, given)])
    return conformity


@pytest.mark.parametrize(
    ("limits", "answers", "verdict", "probability"),
    [
        ({"min": 5}, [valued(6)], "pass", 0.841),
        ({"min": 5}, [valued(5.5)], "undecided", 0.691),
        ({"min": 5}, [valued(4.5)], "undecided", 0.309),
        ({"min": 5}, [valued(4)], "fail", 0.159),
        ({"min": 5, "max": 7}, [valued(6)], "undecided", 0.683),
        ({"min": 5, "pass_probability": 0.9}, [valued(6)], "undecided", 0.841),
        ({"min": 5, "pass_probability": 0.9}, [valued(4)], "undecided", 0.159),
        ({"min": 5, "pass_probability": 0.6}, [valued(4.5)], "fail", 0.309),
        ({"min": 5}, [valued(9), valued(5.5)], "undecided", 0.691),
        ({"min": 5}, [valued(9), valued(4)], "fail", 0.159),
        ({"min": 5}, [valued(9), {}], "undecided", None),
        ({"min": 5}, [valued(4), {}], "fail", 0.159),
        ({"min": 5}, [{"value": 60.0}], "undecided", None),
        ({"min": 5}, [{**valued(60), "ranking_only": True}], "undecided", None),
        ({"min": 5}, [{}], "undecided", None),
        ({"min": 5}, [classed(ripe=1)], "undecided", None),
        ({"min": 5, "model": "another"}, [valued(9)], "undecided", None),
        ({"labels": ["ripe"]}, [classed(ripe=0.8, green=0.2)], "pass", 0.8),
        ({"labels": ["ripe"]}, [classed(ripe=0.6, green=0.4)], "undecided", 0.6),
        ({"labels": ["ripe"]}, [classed(ripe=0.2, green=0.8)], "fail", 0.2),
        ({"labels": ["ripe", "pink"]}, [classed(ripe=0.7, pink=0.1, green=0.2)], "pass", 0.8),
        ({"labels": ["ripe"]}, [valued(9)], "undecided", None),
    ],
)
def test_a_prediction_passes_with_a_stated_probability(limits, answers, verdict, probability):
    conformity = judged(limits, *answers)
    assert conformity.verdict == verdict
    assert conformity.probability == pytest.approx(probability, abs=1e-3)


@pytest.mark.parametrize(
    ("answers", "ending"),
    [
        ([valued(5.5)], "at least 5: the probability of that is 69% (a pass needs 80%)."),
        ([valued(5.83)], "is 79.7% (a pass needs 80%)."),
        ([valued(4.17)], "is 20.3% (a pass needs 80%)."),
        ([valued(9), valued(0)], "the lowest probability of that is under 1% (a pass needs 80%)."),
        ([{"value": 60.0}], "against at least 5: the model gives no interval."),
        ([{"value": 60.0, "ranking_only": True}], "against at least 5: it is only a ranking."),
    ],
)
def test_the_reason_gives_the_probability_unrounded_at_a_threshold(answers, ending):
    assert in_words(judged({"min": 5}, *answers)).endswith(ending)


def test_the_probability_shows_wherever_the_verdict_does(tmp_path):
    method = METHOD + '[[specification]]\ntarget = "liking"\nmin = 28\n'
    lab = Lab(tmp_path, method, (liking_bundle(tmp_path / "model"),))
    lab.calibrate()
    for name, amount in ("good", 80), ("near", 50), ("weak", 20):
        lab.lot(name, amount)
    lab.qc("close")
    good, near, weak = lab.query(
        "SELECT verdict, probability FROM specifications ORDER BY sample_id"
    )
    assert (good[0], near[0], weak[0]) == ("pass", "undecided", "fail")
    assert lab.shipping() == {"good"}
    gates = dict(lab.query("SELECT sample_id, reason FROM gates WHERE gate = 'specification'"))
    assert "over 99%" in gates["good"]
    said = f"{near[1]:.0%} (a pass needs 80%)"
    assert said in gates["near"]
    assert "pass_probability" in lab.run("explain", "near").output
    lab.run("certificate", "near", "--out", tmp_path / "near.html")
    assert f"probability {said} undecided" in words(tmp_path / "near.html")


def test_of_two_versions_limits_the_stricter_apply():
    wide, narrow, low = (
        Specification(compound="a", **limits)
        for limits in ({"min": 1, "max": 9}, {"min": 2, "max": 9}, {"max": 5})
    )
    assert strictest([[wide], [narrow]]) == strictest([[narrow], [wide]]) == [narrow]
    assert strictest([[wide], [low]]) == [wide, low]


def test_a_lab_without_a_model_learns_which_lots_may_ship(tmp_path):
    lab = Lab(tmp_path, METHOD + '[[specification]]\ncompound = "linalool"\nmin = 30\n')
    lab.calibrate()
    lab.sheet("file,sample_id\nsplit1,split\nsplit2,split\ngood,\nweak,")
    for name, amount in ("good", 40), ("weak", 20), ("split1", 32), ("split2", 60):
        lab.inject(name, amount)
    lab.qc("close")
    assert lab.query(
        "SELECT sample_id, specification, flags, may_ship FROM samples ORDER BY 1"
    ) == [
        ("good", "pass", [], True),
        ("split", "pass", ["replicates_disagree"], False),
        ("weak", "fail", [], False),
    ]
