import pytest
from support.lab import METHOD, Lab

from flavorwatch.ledger.outcomes import Result
from flavorwatch.method.definition import Specification
from flavorwatch.method.results import CompoundResult, CompoundStatus
from flavorwatch.release.specifications import judge_compound, judge_predictions, strictest
from flavorwatch.scoring.prediction import Prediction, PredictionStatus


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
    assert judge_compound(Specification(compound="a", **limits), replicates).verdict == verdict


@pytest.mark.parametrize(
    ("limits", "answer", "verdict"),
    [
        ({"min": 5}, {"value": 6.0}, "pass"),
        ({"min": 5}, {"value": 4.0}, "fail"),
        ({"min": 5}, {}, "undecided"),
        ({"min": 5, "model": "another"}, {"value": 6.0}, "undecided"),
        ({"labels": ["ripe"]}, {"label": "ripe"}, "pass"),
        ({"labels": ["ripe"]}, {"label": "green"}, "fail"),
    ],
)
def test_a_prediction_passes_only_on_evidence(limits, answer, verdict):
    result = Result("m", "t", 1, simulated=False, **answer)
    prediction = Prediction("m", "0", "t", PredictionStatus.OK, False, **answer)
    (conformity,) = judge_predictions(Specification(target="t", **limits), [(result, [prediction])])
    assert conformity.verdict == verdict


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
