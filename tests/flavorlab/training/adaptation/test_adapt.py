"""The other labs and seasons here are simulated."""

import numpy as np
import pytest
from skl2onnx import to_onnx
from sklearn.linear_model import LinearRegression
from support import orchard
from support.lab import Lab
from support.models import liking_bundle
from typer.testing import CliRunner

import flavorlab
from flavorlab.cli import app
from flavorwatch.errors import UserError
from flavorwatch.scoring.agreement import agreement
from flavorwatch.scoring.bundle import load_bundle
from flavorwatch.scoring.conformity import probability_within
from flavorwatch.scoring.inputs import Quantity
from flavorwatch.scoring.shipped import find_bundle

FACTORS = dict(zip(orchard.COMPOUNDS, np.random.default_rng(0).lognormal(8, 2, 20), strict=True))
KEPT = (*orchard.COMPOUNDS[:2], *orchard.COMPOUNDS[2::2])
NEW = orchard.harvest(300, 2, first=2030)


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    columns = orchard.harvest(240, offsets=(-3, 2, -1, 3, 0, -2))
    source = flavorlab.Source(
        orchard.write_columns(folder / "t.csv", columns), bench=["Brix"], unit="ng/g"
    )
    return flavorlab.train(source, "liking", folder / "fruit", model="ridge")


@pytest.fixture
def adapt(home, tmp_path):
    def run(columns, rated=0, bundle=home):
        ratings = np.where(np.arange(len(columns["liking"])) < rated, columns["liking"], np.nan)
        table = orchard.write_columns(tmp_path / "lab.csv", columns | {"liking": ratings})
        return flavorlab.adapt(bundle, table, tmp_path / "lab")

    return run


def areas(columns, kept=KEPT):
    own = {f"{name} area": columns[name] * FACTORS[name] for name in kept}
    return {name: columns[name] for name in ("name", "liking", "Brix")} | own


def judged(bundle, columns):
    return agreement(zip((p for (p,) in bundle.predict(columns)), columns["liking"], strict=True))


def test_unrated_areas_with_half_the_compounds_give_a_ranking_as_good_as_at_home(home, adapt):
    bundle = adapt(areas(orchard.harvest(50, 1)))
    answers = [p for (p,) in bundle.predict(areas(NEW)) if p.status == "ok"]
    errors = [
        p.value - true
        for (p,), true in zip(bundle.predict(areas(NEW)), NEW["liking"], strict=True)
        if p.value
    ]
    assert len(answers) > 285
    assert np.sqrt(np.mean(np.square(errors))) < 1.05 * judged(home, NEW).rmse
    assert all(p.ranking_only and p.lower is None and "Only a ranking" in p.reason for p in answers)
    assert probability_within(answers[:1], 0, None) is None
    assert {each.kind for each in bundle.manifest.inputs} == {"area", "bench"}


def test_a_few_ratings_set_the_offset_and_the_intervals(adapt):
    lab, new = (areas(c | {"liking": c["liking"] + 20}) for c in (orchard.harvest(50, 1), NEW))
    for start in adapt(lab, 8), adapt(lab, 8, adapt(lab)), adapt(lab, 8, adapt(lab, 3)):
        found = judged(start, new)
        assert abs(found.bias) < 2.5
        assert found.coverage > 0.85
        assert not any("Only a ranking" in note for note in start.manifest.adaptation_notes)


def test_ratings_on_another_scale_stretch_the_model(adapt):
    lab, new = (areas(c | {"liking": c["liking"] / 8}) for c in (orchard.harvest(50, 1), NEW))
    found = judged(adapt(lab, 10), new)
    assert found.rmse < 0.75 * new["liking"].std()
    assert found.coverage > 0.8


def test_ratings_that_the_model_does_not_follow_withhold_it(adapt):
    lab = areas(orchard.harvest(50, 1))
    (answer,) = adapt(lab | {"liking": np.roll(lab["liking"], 1)}, 50).predict(lab)[0]
    assert (answer.status, "does not follow" in answer.reason) == ("withheld", True)


def test_anchors_hold_for_their_own_season_and_less_for_another(home, adapt):
    bundle = adapt(orchard.harvest(20, 1, offsets=(-5, 5), first=2030), 20)
    assert bundle.manifest.inputs == home.manifest.inputs
    new = orchard.harvest(300, 2, offsets=(-5, 5), first=2030)
    assert judged(bundle, new).rmse < 0.75 * judged(home, new).rmse
    assert judged(bundle, new).coverage > 0.85
    anchored, later = (
        bundle.predict(orchard.features(bench={"Season": year}))[0] for year in ("2031.0", "2032")
    )
    assert anchored.value > later.value + 2
    assert anchored.upper - anchored.lower < later.upper - later.lower


def test_a_blank_among_the_labs_rows_is_left_out_and_later_withheld(adapt):
    lab = areas(orchard.harvest(50, 1))
    for name in KEPT:
        lab[f"{name} area"][7] /= 300
    bundle = adapt(lab)
    assert "'fruit 7'" in bundle.manifest.adaptation_notes[0]
    assert [p.status for (p,) in bundle.predict(lab)[6:8]] == ["ok", "withheld"]


def test_replicates_do_not_count_towards_thirty(adapt):
    lab = {name: np.repeat(values, 3) for name, values in areas(orchard.harvest(12, 1)).items()}
    with pytest.raises(UserError, match="has 12 samples"):
        adapt(lab)


@pytest.mark.parametrize(
    ("columns", "rated", "message"),
    [
        (areas(orchard.harvest(29)), 29, "has 29 samples. Adapting needs 30"),
        (orchard.harvest(20), 1, "or 2 rated ones"),
        ({"liking": np.arange(40.0), "ester 16 area": np.arange(1.0, 41)}, 0, "Too much.*linalool"),
        ({"liking": np.arange(40.0), "menthol": np.arange(40.0)}, 0, "none of the model's inputs"),
        ({"liking": np.arange(40.0), "linalool": np.zeros(40)}, 0, "no value of any input"),
    ],
)
def test_too_little_is_refused_and_nothing_is_written(adapt, tmp_path, columns, rated, message):
    with pytest.raises(UserError, match=message):
        adapt(columns, rated)
    assert not (tmp_path / "lab").exists()


def test_classes_are_not_moved(adapt, tmp_path):
    with pytest.raises(UserError, match="Classes cannot be moved"):
        adapt(areas(orchard.harvest(50)), bundle=orchard.bundle(tmp_path / "s", classes=True))


def test_a_wrapped_model_is_moved_with_medians_in_its_gaps(adapt, tmp_path):
    rows, liking = orchard.samples(200, seed=5)
    exported = to_onnx(LinearRegression().fit(rows, liking), rows[:1].astype("f"))
    (tmp_path / "m.onnx").write_bytes(exported.SerializeToString())
    table = orchard.write_table(tmp_path / "t.csv")
    command("wrap", tmp_path / "m.onnx", table, "--target", "liking", "--out", tmp_path / "w")
    assert judged(adapt(areas(orchard.harvest(50, 1)), bundle=tmp_path / "w"), areas(NEW)).r > 0.7


def test_moving_does_not_revive_a_form_that_is_no_better_than_a_guess(tmp_path):
    home, rng = load_bundle(find_bundle("blueberry")), np.random.default_rng(0)
    volatiles = [each.name for each in home.manifest.inputs if each.quantity is not Quantity.BENCH]
    columns = {f"{name} area": rng.lognormal(9, 0.5, 40) for name in volatiles}
    table = orchard.write_columns(tmp_path / "t.csv", columns)
    result = command("adapt", "blueberry", table, "--out", tmp_path / "m")
    assert load_bundle(tmp_path / "m").manifest.targets == ("sour",)
    assert "Left out sweetness: The model is not clearly better" in result.stderr
    assert "sour: a ranking only" in result.stdout


def test_a_ledger_and_its_sheet_give_a_bundle_that_scores_new_runs(tmp_path):
    home, lab = liking_bundle(tmp_path / "home", unit="ng/g/h"), Lab(tmp_path / "first")
    amounts = np.linspace(10, 100, 30)
    for n, amount in enumerate(amounts):
        lab.inject(f"fruit{n}", amount)
    picked = command(
        "pick",
        flavorlab.adapt(home, flavorlab.Source(ledger=lab.ledger), tmp_path / "m").folder,
        "--ledger",
        lab.ledger,
        "--count",
        4,
    ).stdout
    rated = [n for n in range(30) if f"fruit{n} " in picked]
    assert len(rated) == 4
    lab.sheet("file,liking\n" + "\n".join(f"fruit{n},{7 + amounts[n] / 2}" for n in rated))
    command("adapt", home.folder, "--ledger", lab.ledger, "--out", tmp_path / "m")
    bundle = load_bundle(tmp_path / "m")
    assert bundle.method == lab.processing.method
    assert f">fruit{rated[0]}<" in (bundle.folder / "report.html").read_text()
    live = Lab(tmp_path / "second", bundles=(bundle,))
    live.inject("new", 60)
    ((lower, upper),) = live.query("SELECT lower, upper FROM predictions")
    assert lower < 37 < upper < lower + 25


def test_a_table_of_areas_gives_a_bundle_that_ranks_new_runs(lab, tmp_path):
    lab.inject("known", 50)
    ((area,),) = lab.query("SELECT area FROM compounds WHERE compound = 'linalool'")
    table = orchard.write_columns(
        tmp_path / "t.csv", {"linalool area": area * np.linspace(0.2, 2, 30)}
    )
    bundle = flavorlab.adapt(liking_bundle(tmp_path / "home"), table, tmp_path / "m")
    live = Lab(tmp_path / "live", bundles=(bundle,))
    for amount in 30, 80:
        live.inject(f"holds{amount}", amount)
    low, high = live.query(
        "SELECT value, lower, predictions.reason FROM predictions JOIN runs USING (run_id)"
        " ORDER BY file_name"
    )
    assert low[0] + 10 < high[0]
    assert (low[1], "Only a ranking" in low[2]) == (None, True)


def test_picks_span_the_seasons_and_the_range_and_skip_what_is_rated(home, tmp_path):
    columns = orchard.harvest(60, 1, offsets=(0, 0, 0))
    columns["liking"][columns["season"] != 2020] = np.nan
    table = orchard.write_columns(tmp_path / "t.csv", columns)
    picks = flavorlab.pick(home, table, 8)
    assert sorted(each.batch for each in picks[:2]) == ["2021", "2022"]
    assert "2020" not in {each.batch for each in picks}
    assert np.ptp([each.predictions[0].value for each in picks]) > 8
    command("pick", home.folder, table, "--count", 8, "--out", tmp_path / "picks.csv")
    assert picks[7].name in (tmp_path / "picks.csv").read_text().splitlines()[8]
    with pytest.raises(UserError, match="run `flavorlab adapt` first"):
        flavorlab.pick(home, orchard.write_columns(table, areas(columns)))
