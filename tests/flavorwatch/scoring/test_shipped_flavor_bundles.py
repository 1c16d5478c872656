import numpy as np
import pytest

from flavorwatch.method.loading import load_method, method_version
from flavorwatch.method.results import CompoundResult, CompoundStatus
from flavorwatch.scoring.bundle import load_bundle
from flavorwatch.scoring.inputs import Quantity
from flavorwatch.scoring.prediction import Features, PredictionStatus
from flavorwatch.scoring.readings import Readings, read_features
from flavorwatch.scoring.shipped import find_bundle
from flavorwatch.tables.reading import read_table


@pytest.fixture(scope="module", params=["tomato", "blueberry"])
def bundle(request):
    return load_bundle(find_bundle(request.param))


def typical(bundle):
    """Return the median of each volatile, and of each bench value."""
    extents = bundle.manifest.predictors[0].domain.extents
    volatiles, bench = {}, {}
    for each, extent in zip(bundle.manifest.inputs, extents, strict=True):
        (bench if each.quantity is Quantity.BENCH else volatiles)[each.name] = extent.median
    return volatiles, bench


def features(volatiles, bench, unit="ng/g/h"):
    found = CompoundStatus.FOUND
    compounds = [CompoundResult(name, found, amount=v, unit=unit) for name, v in volatiles.items()]
    return Features(tuple(compounds), {name: str(value) for name, value in bench.items()}, ())


def sweetness(bundle, *sample):
    return next(p for p in bundle.predict(features(*sample)) if p.target == "sweetness")


def test_it_is_small_and_has_its_card_and_its_method(bundle):
    assert sum(path.stat().st_size for path in bundle.folder.iterdir()) < 3_000_000
    example = load_method(bundle.folder / "method.toml")
    assert method_version(example) == method_version(bundle.method)
    assert {compound.name for compound in example.compounds} == set(typical(bundle)[0])
    card = (bundle.folder / "README.md").read_text(encoding="utf-8")
    for predictor in bundle.manifest.predictors:
        assert f"± {predictor.tolerances[0].margin:.1f}" in card


def test_each_arriving_bench_value_is_used(bundle):
    volatiles, bench = typical(bundle)
    low, high = (sweetness(bundle, volatiles, {"Brix": bench["Brix"] + d}) for d in (-1, 2))
    full = sweetness(bundle, volatiles, bench)
    assert "Brix" in sweetness(bundle, volatiles, {}).reason
    assert low.value < high.value - 1
    assert full.reason is None
    assert full.upper - full.lower < low.upper - low.lower


def test_a_few_compounds_may_be_unmeasured_but_not_most(bundle):
    values = read_features(bundle.manifest.inputs, features(*typical(bundle))).values
    order = np.arange(len(values))
    few = bundle.score(Readings(np.where(order % 12 == 11, np.nan, values)))
    most = bundle.score(Readings(np.where(order > 15, np.nan, values)))
    assert {each.status for each in few} == {PredictionStatus.OK}
    assert {each.status for each in most} == {PredictionStatus.WITHHELD}


def test_a_result_is_not_lost_when_brix_arrives(bundle):
    volatiles, bench = typical(bundle)
    fewer = {name: value for i, (name, value) in enumerate(volatiles.items()) if i % 24 != 23}
    before, after = (bundle.predict(features(fewer, b)) for b in ({}, {"Brix": bench["Brix"]}))
    served = [late for early, late in zip(before, after, strict=True) if early.status == "ok"]
    assert {each.status for each in served} == {PredictionStatus.OK}


@pytest.mark.parametrize("unit", ["ng/g", "ug/g/h"])
def test_amounts_in_another_unit_are_withheld(bundle, unit):
    assert sweetness(bundle, *typical(bundle), unit).status is PredictionStatus.WITHHELD


def test_a_threefold_dilution_is_withheld(bundle, data):
    table = read_table(data / "tables" / "flavor" / f"{bundle.name}.csv")
    columns = {name: table.numbers(name) for name in table.columns[2:]}
    for divisor, least, most in (1, 0.97, 1), (3, 0, 0):
        answers = bundle.predict({name: values / divisor for name, values in columns.items()})
        assert least <= np.mean([[p.status == "ok" for p in row] for row in answers]) <= most


def test_blueberry_sweetness_from_volatiles_alone_is_withheld():
    bundle = load_bundle(find_bundle("blueberry"))
    answer = sweetness(bundle, typical(bundle)[0], {})
    assert (answer.status, answer.drivers) == ("withheld", ())
    assert "not clearly better than a guess" in answer.reason
    assert "Give Brix" in answer.reason
