import pytest

from flavorwatch.errors import UserError
from flavorwatch.ledger.records import RunRecord, SampleRecord
from flavorwatch.method.loading import method_text, parse_method
from flavorwatch.method.results import CompoundResult, CompoundStatus
from flavorwatch.release.requirements import requirements_of
from flavorwatch.release.results import with_results
from flavorwatch.release.specifications import unchecked_compounds

METHOD = """
name = "lemon"
[[compound]]
name = "neral"
rt_s = 80
unit = "ug/mL"
odor_threshold = 50
odor_threshold_unit = "ug/L"
[[compound]]
name = "geranial"
rt_s = 90
[[derived]]
name = "citral"
sum = ["Neral", "geranial"]
[[derived]]
name = "share"
ratio = ["neral", "citral"]
[[derived]]
name = "isomers"
ratio = ["neral", "geranial"]
"""
ABSENT = {"status": CompoundStatus.NOT_DETECTED, "detection_limit": 2.0}
UNSURE = {"status": CompoundStatus.AMBIGUOUS}
FAINT = {"flags": ("below_calibration",), "quantitation_limit": 5.0}
TOO_HIGH = {"flags": ("above_calibration",), "area": 10.0}


def run(neral, geranial, **values):
    results = [
        CompoundResult(name, **{"status": CompoundStatus.FOUND, "unit": "ug/mL"} | stated)
        for name, given in {"neral": neral, "geranial": geranial}.items()
        for stated in [given if isinstance(given, dict) else {"amount": given}]
    ]
    return RunRecord(None, compounds=tuple(results), values=values)


def method_with(name, limits, text=METHOD):
    return parse_method(f'{text}[[specification]]\ncompound = "{name}"\n{limits}', "method")


def judged(methods, *runs):
    needs = requirements_of(methods, [])
    return with_results(SampleRecord(None), runs, needs, 20, last=runs[-1], unnamed=[])[0]


@pytest.mark.parametrize(
    ("name", "limits", "neral", "geranial", "value", "verdict"),
    [
        ("citral", "min = 20", 10, 15, 25, "pass"),
        ("citral", "min = 20", 10, {"amount": 0.015, "unit": "mg/mL"}, 25, "pass"),
        ("citral", "min = 20", 30, {"amount": 15, "unit": "ng/g"}, None, "undecided"),
        ("citral", "min = 20", 30, UNSURE, None, "undecided"),
        ("citral", "min = 20", 30, TOO_HIGH, None, "undecided"),
        ("citral", "min = 20", 30, ABSENT, 30, "pass"),
        (
            "citral",
            "min = 20",
            30,
            ABSENT | {"detection_limit": None, "unit": None},
            None,
            "undecided",
        ),
        ("citral", "min = 20", 10, ABSENT, 10, "fail"),
        ("citral", "max = 20", 19, ABSENT, 19, "undecided"),
        ("citral", "max = 20", 10, FAINT, None, "pass"),
        ("citral", "max = 12", 10, FAINT, None, "undecided"),
        ("citral", "max = 5", ABSENT, ABSENT, None, "pass"),
        ("citral", "max = 3", ABSENT, ABSENT, None, "undecided"),
        ("citral", "max = 0", ABSENT, ABSENT, None, "pass"),
        ("isomers", "min = 0.6", 10, 20, 0.5, "fail"),
        ("isomers", "min = 0.6", 10, ABSENT, None, "undecided"),
        ("isomers", "max = 0.2", ABSENT, 20, None, "pass"),
        ("share", "max = 0.3", 10, 30, 0.25, "pass"),
        ("neral", 'quantity = "odor_activity"\nmin = 1', 10, 30, 200, "pass"),
    ],
)
def test_a_derived_value_needs_sound_parts(name, limits, neral, geranial, value, verdict):
    sample = judged([method_with(name, limits)], run(neral, geranial))
    (conformity,) = sample.conformities
    assert (conformity.value, conformity.verdict) == (pytest.approx(value), verdict)
    content = next(each for each in sample.contents if each.compound == name)
    assert (content.odor_activity if name == "neral" else content.amount) == pytest.approx(value)


def test_each_injection_is_judged_and_each_part_is_read_from_its_own_dilution():
    methods = [method_with("citral", "min = 20")]
    assert judged(methods, run(9, 10), run(12, 12)).specification == "fail"
    neat, diluted = run(TOO_HIGH, 4), run({"amount": 300, "area": 1.0}, ABSENT, dilution="10")
    assert judged(methods, neat, diluted).conformities[0].value == 304


def test_a_sum_whose_meaning_changed_is_not_judged_by_the_other_meaning():
    revised = METHOD.replace('["Neral", "geranial"]', '["neral"]')
    methods = [method_with("citral", "min = 5", text) for text in (METHOD, revised)]
    assert judged(methods, run(10, 15)).specification == "undecided"


def test_a_qc_must_hold_every_part_of_a_limited_sum():
    method = method_with("citral", "min = 20")
    assert unchecked_compounds(method, method.specifications, {"neral"}) == ["geranial"]
    assert parse_method(method_text(method), "again") == method


def test_rounding_never_contradicts_the_verdict():
    (over,) = judged([method_with("neral", "max = 112.7")], run(112.7004, 1)).conformities
    assert (over.result, over.verdict) == ("112.7004", "fail")
    (absent,) = judged([method_with("neral", "max = 3")], run(ABSENT, 1)).conformities
    assert (absent.result, absent.unit) == ("not detected (< 2.0)", "ug/mL")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('name = "x"\nsum = ["nerall"]', "Did you mean 'neral'"),
        ('name = "x"\nsum = ["neral", "citral"]', "'neral' is in it twice"),
        ('name = "x"\nsum = ["x"]', "not a compound"),
        ('name = "x"\nsum = ["isomers"]', "cannot be added"),
        ('name = "x"\nratio = ["neral"]', "two parts"),
        ('name = "x"', "either sum or ratio"),
        ('name = "Geranial"\nsum = ["neral"]', "already stands for"),
    ],
)
def test_a_wrong_derived_value_is_refused(keys, words):
    with pytest.raises(UserError, match=f"line 2[123]: .*{words}"):
        parse_method(f"{METHOD}[[derived]]\n{keys}", "method")
