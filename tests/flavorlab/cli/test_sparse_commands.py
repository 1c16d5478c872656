import numpy as np
import pytest
from support.lab import Lab
from typer.testing import CliRunner

from flavorlab.cli import app
from flavorwatch.errors import UserError
from flavorwatch.method.loading import load_method
from flavorwatch.scoring.bundle import load_bundle
from flavorwatch.tables.reading import read_table
from flavorwatch.tables.writing import write_csv

COMPOUNDS = ["linalool", "hexanal", "limonene", "eugenol", "nonanal", "geraniol", "$x^$ <b>"]
METHOD = """
name = "full"
compound = [
    { name = "Linalool", rt_s = 100, internal_standard = "nonyl acetate" },
    { name = "hexanal", rt_s = 200 },
    { name = "limonene", rt_s = 300 },
    { name = "nonyl acetate", rt_s = 400 },
]
specification = [{ compound = "hexanal", max = 9 }, { compound = "limonene", max = 5 }]
"""


def run(command, table, *options):
    quick = ["--folds", "3", "--jobs", "1", *["--repeats", "1"] * (command == "panel")]
    arguments = [
        command,
        str(table),
        "--out",
        str(table.parent / "out"),
        *quick,
        *map(str, options),
    ]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).output


@pytest.fixture
def fruit(tmp_path):
    rng = np.random.default_rng(0)
    logs = rng.normal(0, 0.4, (90, len(COMPOUNDS)))
    sweet = 3 * logs[:, 0] - 2 * logs[:, 1] + rng.normal(0, 0.2, 90)
    sour = np.where(np.arange(90) < 20, np.nan, 3 * logs[:, 3] + rng.normal(0, 0.2, 90))
    stage = np.where(logs[:, 2] > 0, "ripe", "green")
    rows = zip(sweet, sour, stage, [1] * 90, *np.exp(logs).T, strict=True)
    write_csv(tmp_path / "fruit.csv", ["sweet", "sour", "stage", "flat", *COMPOUNDS], rows)
    return tmp_path / "fruit.csv"


def test_sparse_sets_the_models_side_by_side(fruit):
    output = run("sparse", fruit, "--target", "sweet", "--log", "--first", "2")
    assert "not as inputs: 'sour'" in output
    assert "in no model: 'flat'" in output
    out = fruit.parent / "out"
    assert read_table(out / "entry_order.csv").texts("variable")[:2] == ("linalool", "hexanal")
    models = read_table(out / "models.csv")
    assert len(models) == 14
    assert models.numbers("r2").min() > 0.9
    assert models.numbers("variables")[models.texts("model").index("lasso-first-2")] == 2
    assert (out / "report.html").read_text().count("<img") == 3


def test_sparse_refuses_classes(fruit):
    with pytest.raises(UserError, match="use flavorlab panel"):
        run("sparse", fruit, "--target", "stage")


def test_a_panel_keeps_its_compounds_their_standard_and_their_limits(fruit):
    (fruit.parent / "full.toml").write_text(METHOD)
    run(
        "panel",
        fruit,
        "--target",
        "sweet",
        "--ignore",
        "sour",
        "--size",
        2,
        "--method",
        fruit.parent / "full.toml",
    )
    method, bundle = (
        load_method(fruit.parent / "out/method.toml"),
        load_bundle(fruit.parent / "out/bundle"),
    )
    assert [c.name for c in method.compounds] == ["Linalool", "hexanal", "nonyl acetate"]
    assert [limits.compound for limits in method.specifications] == ["hexanal"]
    assert bundle.method.compounds == method.compounds
    (predictor,) = bundle.manifest.predictors
    assert predictor.inputs == ("linalool", "hexanal")
    assert predictor.accuracy["r2"] > 0.9


def test_one_panel_serves_numbers_and_classes_with_different_rows(fruit):
    run(
        "panel",
        fruit,
        *(f"--target={name}" for name in ("sweet", "sour", "stage")),
        "--max-size",
        6,
    )
    chosen = {each.name for each in load_bundle(fruit.parent / "out/bundle").manifest.inputs}
    assert chosen == set(COMPOUNDS[:4])


def test_an_outline_loads_once_filled_in_and_is_then_not_overwritten(fruit):
    options = "--target", "stage", "--max-size", 1
    assert "fill in the retention times" in run("panel", fruit, *options)
    run("panel", fruit, *options)
    path = fruit.parent / "out/method.toml"
    path.write_text(path.read_text().replace("# rt_s =", "rt_s = 300"))
    assert [compound.name for compound in load_method(path).compounds] == ["limonene"]
    with pytest.raises(UserError, match="changes that would be lost"):
        run("panel", fruit, *options)


def test_a_panel_picked_from_wide_noise_claims_no_accuracy(tmp_path):
    values = np.random.default_rng(0).normal(size=(40, 300))
    write_csv(tmp_path / "noise.csv", [f"c{j}" for j in range(300)], values)
    assert "not clearly better" in run(
        "panel", tmp_path / "noise.csv", "--target", "c0", "--size", 5, "--max-size", 5
    )
    assert load_bundle(tmp_path / "out/bundle").manifest.predictors[0].accuracy["r2"] < 0
    with pytest.raises(UserError, match="supports 13 at most"):
        run("panel", tmp_path / "noise.csv", "--target", "c0", "--size", 30)


def test_a_ledgers_panel_scores_runs_under_its_own_method(tmp_path):
    lab, amounts = Lab(tmp_path / "first"), np.linspace(20, 90, 12)
    for n, amount in enumerate(amounts):
        lab.inject(f"fruit{n}", amount)
    lab.sheet("file,liking\n" + "\n".join(f"fruit{n},{np.log(a)}" for n, a in enumerate(amounts)))
    options = ["--target", "liking", "--size", "1", "--repeats", "1", "--jobs", "1"]
    places = ["--ledger", str(lab.ledger), "--out", str(tmp_path / "short")]
    CliRunner().invoke(app, ["panel", *options, *places], catch_exceptions=False)
    bundle = load_bundle(tmp_path / "short" / "bundle")
    assert bundle.manifest.simulated
    assert bundle.method == load_method(tmp_path / "short" / "method.toml")
    scoring = Lab(tmp_path / "second", bundles=(bundle,))
    scoring.inject("new", 50)
    ((value,),) = scoring.query("SELECT value FROM predictions")
    assert value == pytest.approx(np.log(50), abs=0.1)
