import numpy as np
import pytest
from support import orchard
from support.orchard import AMOUNTS, BRIX, COMPOUNDS, TYPICAL, features

from flavorwatch.method.results import CompoundStatus
from flavorwatch.scoring.domain import Ruler
from flavorwatch.scoring.inputs import Input
from flavorwatch.scoring.readings import Readings


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return orchard.bundle(tmp_path_factory.mktemp("liking"), (*AMOUNTS, BRIX))


def one(model, *args, **options):
    (prediction,) = model.predict(features(*args, **options))
    return prediction


def width(prediction):
    return prediction.upper - prediction.lower


def assert_withheld(prediction, words):
    assert (prediction.status, prediction.value, prediction.lower) == ("withheld", None, None)
    assert words in prediction.reason


def test_new_samples_pass_and_nine_in_ten_lie_in_their_intervals(model):
    rows, liking = orchard.samples(1000, seed=1)
    answers = [
        (model.score(Readings(row))[0], truth) for row, truth in zip(rows, liking, strict=True)
    ]
    covered = [p.lower <= truth <= p.upper for p, truth in answers if p.status == "ok"]
    assert len(covered) >= 980
    assert 0.86 <= np.mean(covered) <= 0.95


def test_nine_in_ten_prediction_sets_hold_the_class(tmp_path):
    model = orchard.bundle(tmp_path, classes=True)
    rows, liking = orchard.samples(500, seed=1)
    answers = [model.score(Readings(row[:-1]))[0] for row in rows]
    stages = orchard.stages(liking)
    assert (
        0.86
        <= np.mean([s in p.plausible_labels for p, s in zip(answers, stages, strict=True)])
        <= 0.96
    )
    assert all(p.label in p.plausible_labels for p in answers if p.status == "ok")


def test_it_falls_back_while_brix_is_awaited(model):
    waiting, full = one(model), one(model, bench={"BRIX": "14"})
    assert (waiting.status, full.status, full.reason) == ("ok", "ok", None)
    assert "awaiting Brix" in waiting.reason
    assert full.value > waiting.value + 2
    assert width(full) < width(waiting)


@pytest.mark.parametrize(
    ("text", "words"), [("120", "Brix is 120"), ("0.12", "Brix is 0.12"), ("high", "sample sheet")]
)
def test_a_wrong_brix_withholds_and_does_not_fall_back(model, text, words):
    assert_withheld(one(model, bench={"Brix": text}), words)


@pytest.mark.parametrize(
    ("amounts", "words"),
    [
        (dict.fromkeys(COMPOUNDS, 0.0), "blank"),
        (dict.fromkeys(COMPOUNDS, 20_000.0), "times higher"),
        (dict.fromkeys(COMPOUNDS, 0.02), "times lower"),
        (TYPICAL | {"hexanal": 5000.0}, "hexanal is 5e+03"),
        (TYPICAL | {"hexanal": -20.0}, "hexanal is -20"),
        ({name: 20 * 6.0 ** (-1) ** n for n, name in enumerate(COMPOUNDS)}, "profile is unlike"),
        ({}, "20 of the model's 20"),
    ],
)
def test_a_row_outside_the_domain_is_withheld(model, amounts, words):
    assert_withheld(one(model, amounts), words)


def test_units_are_converted_exactly_or_not_at_all(model):
    converted = one(model, dict.fromkeys(COMPOUNDS, 0.02), unit="µg/g")
    assert converted.value == pytest.approx(one(model).value)
    assert_withheld(one(model, unit="ng/mL"), "cannot become the model's ng/g")
    assert_withheld(one(model, changes={"hexanal": {"unit": None}}), "hexanal has no unit")


def test_a_synonym_finds_its_compound(model):
    renamed = {name.replace("ethyl butanoate", "Ethyl butyrate"): 20.0 for name in COMPOUNDS}
    assert one(model, renamed) == one(model)


@pytest.mark.parametrize(
    "change",
    [
        {"status": CompoundStatus.NOT_MEASURED},
        {"status": CompoundStatus.AMBIGUOUS},
        {"flags": ("saturated",)},
        {"amount": None},
    ],
)
def test_a_compound_without_a_sound_amount_is_unmeasured(model, change):
    prediction = one(model, changes={"ester 16": change})
    assert prediction.status == "ok"
    assert "1 of the model's 20 inputs (ester 16)" in prediction.reason


def test_not_detected_is_zero(model):
    absent = {"status": CompoundStatus.NOT_DETECTED, "amount": None}
    assert one(model, changes={"ester 1": absent}) == one(model, TYPICAL | {"ester 1": 0.0})


def test_intervals_widen_with_gaps_until_it_withholds(model):
    most = model.manifest.predictors[-1].tolerances[-1].unmeasured
    without = [
        one(model, dict(list(TYPICAL.items())[: 20 - count])) for count in (0, most, most + 1)
    ]
    assert width(without[1]) > width(without[0])
    assert_withheld(without[2], f"at most {most}")


def test_the_input_that_matters_most_costs_most_to_spare(model):
    no_linalool, no_ester = (dict.fromkeys(some, 20.0) for some in (COMPOUNDS[1:], COMPOUNDS[:-1]))
    assert width(one(model, no_linalool)) > width(one(model, no_ester))


def test_drivers_name_what_moved_it_and_which_way(model):
    drivers = one(model, TYPICAL | {"linalool": 45.0, "hexanal": 45.0}).drivers
    assert [(d.name, d.effect > 0) for d in drivers[:2]] == [("linalool", True), ("hexanal", False)]


def test_a_simulated_model_says_so_in_every_row(tmp_path):
    model = orchard.bundle(tmp_path, simulated=True)
    for prediction in (*model.predict(features()), *model.withhold("A blank.")):
        assert prediction.simulated
        assert "simulated" in prediction.reason


def test_unstated_inputs_take_amounts_or_else_heights_and_say_which(tmp_path):
    model = orchard.bundle(tmp_path, [Input(name=name) for name in COMPOUNDS])
    assert "given amounts in ng/g" in one(model).reason
    assert "given heights" in one(model, unit=None).reason
    assert one(model, unit=None).value == one(model).value
    uncalibrated = {"ester 16": {"amount": None, "unit": None}}
    assert "Unmeasured: 1" in one(model, changes=uncalibrated).reason


def test_assumed_units_leave_less_room_for_the_level(tmp_path):
    domain = orchard.bundle(tmp_path).manifest.predictors[0].domain
    domain = domain.model_copy(update={"limits": domain.limits.model_copy(update={"scale": None})})
    row = np.full(20, 40.0)
    doubled = row, Ruler(domain.extents).measure(row), COMPOUNDS
    assert domain.fault(*doubled) is None
    assert "times higher" in domain.fault(*doubled, assumed=True)


@pytest.mark.parametrize("flag", ["saturated", "above_calibration", "below_calibration"])
def test_a_peak_off_the_scale_is_not_taken_for_a_typical_one(model, flag):
    off_scale = {"amount": None, "flags": (flag,)}
    assert_withheld(one(model, changes={"linalool": off_scale}), "depends on linalool")
    minor, unknown = (one(model, changes={"ester 16": c}) for c in (off_scale, {"amount": None}))
    assert minor.value == unknown.value
    assert width(minor) > width(unknown)


def test_the_full_form_spares_a_minor_bench_value_but_not_most_of_them(tmp_path):
    bench = [BRIX.model_copy(update={"name": name}) for name in ("pH", "firmness")]
    model = orchard.bundle(tmp_path, (*AMOUNTS[:-2], *bench, BRIX))
    assert "(pH)" in one(model, bench={"Brix": "12", "firmness": "20"}).reason
    assert "awaiting pH, firmness" in one(model, bench={"Brix": "12"}).reason


def test_a_driver_says_whether_its_input_was_high_or_low(model):
    drivers = one(model, TYPICAL | {"linalool": 45.0, "hexanal": 9.0}).drivers
    found = [(d.name, d.high, d.effect > 0) for d in drivers[:2]]
    assert found == [("linalool", True, True), ("hexanal", False, True)]


@pytest.mark.parametrize(("factor", "words"), [(1 / 2, "times lower"), (2, "times higher")])
def test_a_common_factor_is_caught_inside_every_inputs_range(model, factor, words):
    assert_withheld(one(model, dict.fromkeys(COMPOUNDS, 20 * factor), bench={}), words)
