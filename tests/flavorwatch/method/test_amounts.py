from dataclasses import replace

import numpy as np
import pytest

from flavorwatch.analysis.analyse import analyse
from flavorwatch.flags import Flag
from flavorwatch.method.amounts import known_amounts, quantify
from flavorwatch.method.calibration import Calibrant, calibrate
from flavorwatch.method.definition import Method
from flavorwatch.method.loading import load_method
from flavorwatch.method.results import Alkane, CompoundSignal, CompoundStatus
from flavorwatch.readers.formats import read_run
from flavorwatch.samples.sheet import read_sheet

LEVELS = (10, 20, 50, 100, 150, 200, 250)


def method_with(unit="ug/mL", top=(), **fields):
    analyte = {"name": "linalool", "rt_s": 100, "internal_standard": "IS", "unit": unit, **fields}
    standard = {"name": "IS", "rt_s": 200, "amount": 5, "unit": "mg/mL"}
    return Method.model_validate({"name": "m", "compound": [analyte, standard], **dict(top)})


def signals(ratio, standard=1e6):
    def peak(name, rt_s, area):
        if not area:
            return CompoundSignal(name, CompoundStatus.NOT_DETECTED, "No peak.", noise=100.0)
        return CompoundSignal(name, CompoundStatus.FOUND, None, rt_s, area / 2, area, 7.0, 100.0)

    return peak("linalool", 100.0, ratio * (standard or 1e6)), peak("IS", 200.0, standard)


def calibrants(ratios=None, levels=LEVELS):
    pairs = zip(levels, ratios or [level / 100 for level in levels], strict=True)
    return [Calibrant(f"cal{x}", signals(y), {"Linalool": str(x)}) for x, y in pairs]


def curve_of(ratios=None, levels=LEVELS, **fields):
    return calibrate(method_with(**fields), calibrants(ratios, levels)).curves[0]


def measure(run, values=(), method=None, standards=None):
    method = method or method_with()
    results, findings = quantify(
        method,
        run,
        calibrate(method, calibrants() if standards is None else standards),
        dict(values),
    )
    return results[0], [finding.flag for finding in findings]


def test_a_curved_response_gets_a_parabola_that_reads_between_its_levels():
    def response(x):
        return -0.02 + 0.005 * x + 2e-5 * x**2

    ratios = list(map(response, LEVELS))
    assert curve_of(ratios).shape == "quadratic"
    assert measure(signals(response(70)), standards=calibrants(ratios))[0].amount == pytest.approx(
        70
    )


def test_noise_on_a_line_seldom_passes_for_curvature():
    rng = np.random.default_rng(0)
    noisy = (np.array(LEVELS) / 100 * rng.normal(1, 0.03, len(LEVELS)) for _ in range(60))
    assert [curve_of(ratios.tolist()).shape for ratios in noisy].count("linear") >= 52


@pytest.mark.parametrize(
    ("count", "shape"), [(1, "proportional"), (2, "proportional"), (4, "linear")]
)
def test_few_levels_get_few_parameters(count, shape):
    levels = LEVELS[:count]
    assert curve_of([x + 0.003 * x**2 for x in levels], levels).shape == shape


def test_the_methods_choices_are_kept():
    curve = curve_of(response="height", curve="quadratic", weighting="1/x")
    assert (curve.response, curve.shape, curve.weighting) == ("height", "quadratic", "1/x")
    assert "four levels" in curve_of(levels=LEVELS[:3], curve="quadratic").problem


def test_one_wrong_calibrant_is_left_out_and_named():
    curve = curve_of([0.1, 0.2, 0.5, 0.5, 1.5, 2.0, 2.5])
    assert curve.coefficients == pytest.approx((0, 0.01, 0), abs=1e-9)
    assert [sentence.split(":")[0] for sentence in curve.left_out] == ["cal100"]


@pytest.mark.parametrize(
    ("ratios", "reason"),
    [
        ([0.1, 0.5, 0.2, 1.0, 1.5, 2.0, 2.5], "fits badly"),
        ([2.5, 2.0, 1.5, 1.0, 0.5, 0.2, 0.1], "does not rise"),
        ([1.0] * 7, "does not rise"),
        ([0] * 7, "not detected"),
    ],
)
def test_a_bad_calibration_gives_no_amount_even_with_a_response_factor(ratios, reason):
    result, _ = measure(signals(1), (), method_with(response_factor=1), calibrants(ratios))
    assert result.amount is None
    assert reason in result.reason


def test_the_order_of_calibrants_does_not_matter():
    standards = calibrants([0.11, 0.2, 0.49, 1.03, 1.5, 1.9, 2.5])
    assert calibrate(method_with(), standards) == calibrate(method_with(), standards[::-1])


def test_calibrants_may_be_dilutions_of_a_stock_in_another_unit():
    standards = [
        Calibrant(f"d{d}", signals(10 / d), {"linalool (mg/mL)": "1", "dilution": str(d)})
        for d in (5, 10, 50)
    ]
    assert measure(signals(0.5), standards=standards)[0].amount == pytest.approx(50)


@pytest.mark.parametrize(
    ("ratio", "amount", "flags"),
    [
        (0.1, 10, ()),
        (2.5, 250, ()),
        (2.8, 280, ("above_calibration",)),
        (3.1, None, ("above_calibration",)),
        (0.07, 7, ("below_calibration",)),
        (0.04, None, ("below_calibration",)),
    ],
)
def test_a_curve_reaches_only_a_little_past_its_calibrants(ratio, amount, flags):
    result, findings = measure(signals(ratio))
    assert (result.amount, result.flags) == (pytest.approx(amount), flags)
    assert findings == [Flag.OUTSIDE_CALIBRATION] * len(flags)
    assert (result.reason is None) == (amount is not None)


@pytest.mark.parametrize(("ratio", "amount"), [(1e-5, None), (0.2, None), (0.3, 85), (0.45, 100)])
def test_a_curves_intercept_gives_no_amount_to_a_faint_peak(ratio, amount):
    levels = (100, 200, 300, 400, 500)
    standards = calibrants([(level - 55) / 100 for level in levels], levels)
    result, _ = measure(signals(ratio), standards=standards)
    assert result.amount == pytest.approx(amount)
    if amount is None:
        assert (result.flags, result.quantitation_limit) == (("below_calibration",), 100)


@pytest.mark.parametrize(
    ("standard", "amount", "weak"),
    [(6e5, 100, False), (4e5, 100, True), (1e5, None, True), (4e6, None, False), (0, None, False)],
)
def test_the_internal_standard_corrects_within_reason(standard, amount, weak):
    result, findings = measure(signals(1, standard))
    assert result.amount == pytest.approx(amount)
    assert findings == [Flag.INTERNAL_STANDARD_WEAK] * weak


@pytest.mark.parametrize("which", [0, 1])
def test_a_saturated_peak_or_standard_gives_no_amount(which):
    run = list(signals(1))
    run[which] = replace(run[which], saturated=True)
    result, _ = measure(run)
    assert result.amount is None
    assert "saturated" in result.reason


def test_an_absent_compound_has_limits_that_follow_the_dilution():
    result, _ = measure(signals(0), {"Dilution factor": "10"})
    # Three times a noise of 100 is an area of 600, which is 0.06 ug/mL in the vial.
    assert (result.amount, result.unit) == (None, "ug/mL")
    assert (result.detection_limit, result.quantitation_limit) == pytest.approx((0.6, 2))


@pytest.mark.parametrize(
    ("unit", "top", "values", "amount", "reported"),
    [
        ("ug/mL", {}, {"dilution": "4x", "weight (g)": "150"}, 400, "ug/mL"),
        ("mg/L", {}, {"sample mass (mg)": "500", "extract_volume": "2 mL"}, 0.4, "mg/g"),
        ("ug/mL", {}, {"Dilutoin (fold)": "2", "solution": "3"}, 200, "ug/mL"),
        ("ng", {}, {"sample_mass_g": "4", "dilution": "2"}, 50, "ng/g"),
        ("ng/g", {"nominal_mass_g": 5}, {"sample mass (g)": "4"}, 125, "ng/g"),
        ("ng/g", {}, {"sample mass (g)": "4"}, None, None),
        ("ug/mL", {}, {"sample mass (g)": "4"}, None, None),
        ("ug/mL", {}, {"dilution": "lots"}, None, None),
    ],
)
def test_preparation_gives_the_amount_in_the_sample(unit, top, values, amount, reported):
    result, _ = measure(signals(1), values, method_with(unit, top))
    assert (result.amount, result.unit) == (pytest.approx(amount), reported)
    assert (result.reason is None) == (amount is not None)


def test_response_factors_need_no_calibrants():
    result, _ = measure(signals(0.5), (), method_with(response_factor=2), [])
    assert (result.amount, result.unit) == (pytest.approx(1250), "ug/mL")
    result, _ = measure(signals(0.001), (), method_with(None, response_factor=1), [])
    assert (result.unit, result.flags) == ("mg/mL", ("below_quantitation_limit",))
    external = method_with(response_factor=1e4, internal_standard=None, response="height")
    assert measure(signals(1)[:1], (), external, [])[0].amount == pytest.approx(50)


def test_without_a_calibration_the_signal_and_its_index_remain():
    ladder = (Alkane(10, 50.0), Alkane(11, 150.0))
    (result, standard), _ = quantify(method_with(), signals(1), None, {}, ladder)
    assert (result.amount, result.retention_index, result.area_percent) == (None, 1050, 7)
    assert "No calibration" in result.reason
    assert (standard.retention_index, standard.reason) == (None, None)


@pytest.mark.parametrize(
    ("values", "known"),
    [
        ({"78-70-6": "25", "brix": "9"}, {"linalool": 25}),
        ({"LINALOOL": "2 mg/mL"}, {"linalool": 2000}),
        ({"linalool (ng/g)": "2"}, {}),
        ({"linalool": "<LOD"}, {}),
    ],
)
def test_known_amounts(values, known):
    assert known_amounts(method_with(), values) == known


def results_of(folder, method, rows):
    """Each run's results, under the calibration that the sheet's own calibrants give."""
    runs = {row.file: analyse(read_run(folder / row.file), method)[0].signals for row in rows}
    standards = [Calibrant(r.file, runs[r.file], r.values) for r in rows if r.role == "calibration"]
    calibration = calibrate(method, standards)
    return {r.file: quantify(method, runs[r.file], calibration, r.values)[0] for r in rows}


def test_a_real_blank_has_no_amount_though_its_curve_misses_the_origin(data):
    folder = data / "runs" / "sim-groups"
    rows = read_sheet(folder / "samples.csv").rows
    results = results_of(folder, load_method(folder / "method.toml"), rows)
    assert [result.amount for result in results["09.D"]] == [None, None]
    assert results["20.D"][0].amount == pytest.approx(200, rel=0.1)


def test_a_real_sequence_reads_its_checks_and_the_published_amounts(data):
    folder = data / "runs" / "sequence"
    rows = [row for row in read_sheet(folder / "samples.csv").rows if row.role != "blank"]
    method = load_method(folder / "method.toml")
    results = results_of(folder, method, rows)
    published = {row.file: row.values for row in read_sheet(folder / "published_amounts.csv").rows}
    lost = {"extract-18": 102, "extract-22": 110, "extract-28": 74, "extract-40": 83}
    for row in rows:
        amount = results[row.file][1].amount
        known = known_amounts(method, row.values or published[row.file])
        expected = known.get("etizolam", lost.get(row.sample_id))
        near = expected and pytest.approx(expected, rel=0.06 if row.values else 0.08)
        assert amount == near, row.sample_id
