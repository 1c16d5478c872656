"""The comparison and the flavor paper's analyses, as users call them, on a simulated panel."""

import csv

import numpy as np
import pytest
from typer.testing import CliRunner

from flavorlab.cli import app
from flavorwatch.errors import UserError
from flavorwatch.tables.writing import write_csv

COUNT = 80
QUICK = "--folds 4 --jobs 1"


@pytest.fixture
def fruit(tmp_path, monkeypatch):
    """Two samples a genotype. Markers set the sugar; sugar lifts liking, and guaiacol spoils it."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    markers = random.integers(3, size=(COUNT // 2, 6))
    sugar = 30 + 3 * markers[:, :2].sum(axis=1).repeat(2) + random.normal(size=COUNT)
    guaiacol, hexanal = random.normal(10, 1.5, (2, COUNT))
    write_csv(
        tmp_path / "markers.csv",
        ["genotype", *"abcdef"],
        [[f"G{i}", *m] for i, m in enumerate(markers)][:30],
    )
    classes = [
        ("Glucose", "sugar"),
        ("fructose", "Sugar"),
        ("sucrose", "sugar"),
        ("guaiacol", "phenol"),
    ]
    write_csv(tmp_path / "classes.csv", ["compound", "class"], classes)
    return {
        "genotype": [f"G{row // 2}" for row in range(COUNT)],
        **{
            name: sugar + random.normal(0, 0.5, COUNT)
            for name in ("glucose", "fructose", "sucrose")
        },
        "guaiacol": guaiacol,
        "<b>hexanal": hexanal,
        "liking": sugar - 1.5 * guaiacol + random.normal(size=COUNT),
    }


@pytest.fixture
def run(fruit, tmp_path):
    """Run a command on the table as it now stands, and return the rows of the file it wrote."""

    def run(command, options, file="scores.csv"):
        write_csv(tmp_path / "fruit.csv", list(fruit), zip(*fruit.values(), strict=True))
        arguments = [command, "fruit.csv", "--out", "out", *options.split()]
        run.result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        run.page = (tmp_path / "out/report.html").read_text()
        assert "<img" in run.page
        assert "<b>" not in run.page
        with (tmp_path / "out" / file).open() as lines:
            return list(csv.DictReader(lines))

    return run


def mean(rows, column="value", **wanted):
    return np.mean([float(row[column]) for row in rows if wanted.items() <= row.items()])


def test_compare_scores_numbers_and_classes_and_resumes(run, fruit):
    fruit["stage"] = np.where(fruit["glucose"] > 36, "ripe", "green")
    options = (
        f"--target liking --target stage --models Linear,pls,shrinkage-lda --repeats 2 {QUICK}"
    )
    scores = run("compare", options)
    assert list(scores[0]) == ["model", "target", "repeat", "metric", "value"]
    assert len([row for row in scores if row["metric"] == "r"]) == 4
    assert mean(scores, model="linear", metric="r") > 0.9
    assert mean(scores, target="stage", metric="accuracy") > 0.85
    assert run("compare", options) == scores
    assert "Resuming: 24 of 24" in run.result.stderr

    fruit["liking"] = np.random.default_rng(1).normal(size=COUNT)
    assert mean(run("compare", options), metric="r") < 0.3
    assert "no less than a guess" in run.page


def test_compare_exposes_a_model_that_only_recognises_its_groups(run, fruit):
    random = np.random.default_rng(0)
    for column in list(fruit)[1:]:
        fruit[column] = random.normal(size=COUNT // 2).repeat(2) + random.normal(0, 0.05, COUNT)
    scores = run("compare", f"--target liking --group genotype --models rkhs --repeats 1 {QUICK}")
    assert mean(scores, metric="r") < 0.4 < 0.7 < mean(scores, metric="r_random_folds")
    assert "Expect the lower figure on a new genotype" in run.page


def test_compare_says_which_model_trails(run, fruit):
    fruit["liking"] = (fruit["guaiacol"] - 10) ** 2
    run("compare", f"--target liking --models linear,rkhs --repeats 1 {QUICK}")
    lines = [line.split() for line in run.result.stdout.splitlines()]
    assert [(w[0], w[-1]) for w in lines if w[-1:] in (["yes"], ["no"])] == [
        ("rkhs", "no"),
        ("linear", "yes"),
    ]


def test_compare_goes_on_past_a_model_that_fails(run, fruit):
    fruit["liking"] = np.r_[1.0, np.zeros(COUNT - 1)]
    scores = run("compare", f"--target liking --models linear,ridge --repeats 1 {QUICK}")
    assert {row["model"] for row in scores} == {"ridge"}
    assert run.result.exit_code == 1
    assert "linear failed on 'liking'" in run.result.stderr


def test_a_users_file_is_not_replaced(run, tmp_path):
    write_csv(tmp_path / "out/scores.csv", ["panel scores"], [])
    with pytest.raises(UserError, match="Choose another --out"):
        run("compare", "--target liking")
    assert (tmp_path / "out/scores.csv").read_text() == "panel scores\n"


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ("compare", "--target liking --models linear,boost", "no regression model 'boost'"),
        ("compare", "--target likng", "no column 'likng'"),
        ("importance", "--target genotype", "line 2, column 'genotype'"),
        ("variance", "--target liking --classes markers.csv --class-column a", "no input a class"),
        ("modules", "--ignore glucose --ignore fructose --ignore sucrose --ignore liking", "has 2"),
        ("genomic", "--target liking --id glucose --genotypes markers.csv", "spell the ids alike"),
        ("rank", "--id genotype", "needs a rating"),
        ("rank", "--id genotype --weight liking=much", "sour=-0.5"),
    ],
)
def test_a_wrong_call_names_its_cause(run, command, options, message):
    with pytest.raises(UserError, match=message):
        run(command, options)


def test_variance(run):
    shares = run("variance", "--target liking --classes classes.csv", "variance.csv")
    assert [(row["class"], row["compounds"]) for row in shares[:2]] == [
        ("sugar", "3"),
        ("phenol", "1"),
    ]
    assert sum(float(row["share"]) for row in shares) == pytest.approx(100)
    assert "want of a class: <b>hexanal" in run.result.stderr


def test_importance(run, fruit):
    fruit["never seen"] = np.zeros(COUNT)
    rows = run(
        "importance", "--target liking --classes classes.csv --folds 2 --jobs 1", "importance.csv"
    )
    assert mean(rows, "importance", compound="guaiacol") > 30
    assert mean(rows, "importance", compound="<b>hexanal") < 5
    assert (
        mean(rows, "effect", compound="guaiacol")
        < -0.3
        < 0
        < mean(rows, "effect", **{"class": "sugar"})
    )
    assert [row["compound"] for row in rows if not row["effect"]] == ["never seen"]


def test_modules(run):
    rows = run("modules", "--ignore liking --classes classes.csv", "modules.csv")
    assert {r["compound"] for r in rows if r["module"] == "1"} == {"glucose", "fructose", "sucrose"}


def test_learning_curve(run):
    options = f"--target liking --group genotype --models linear {QUICK}"
    rows = run("learning-curve", options, "learning_curve.csv")
    assert [int(row["training_rows"]) for row in rows] == [15, 24, 36, 48, 60]
    assert float(rows[0]["value"]) < float(rows[-1]["value"])


def test_genomic(run):
    options = f"--target liking --id genotype --genotypes markers.csv --repeats 2 {QUICK}"
    genomic, metabolomic, widened = run("genomic", options, "genomic.csv")
    assert genomic["individuals"] == widened["individuals"] == "30"
    assert 0.5 < float(genomic["r"]) < float(metabolomic["r"])
    assert widened["rmse"] != metabolomic["rmse"]


def test_rank_places_unrated_candidates_and_withholds_strange_ones(run, fruit):
    truth = fruit["liking"].reshape(-1, 2).mean(axis=1)
    fruit["sweetness"] = fruit["liking"] + np.random.default_rng(0).normal(size=COUNT)
    fruit["liking"][60:] = fruit["sweetness"][60:] = np.nan
    fruit["glucose"][-2:] *= 1000
    options = f"--id genotype --weight liking=-2 --keep sweetness --model linear {QUICK}"
    rows = run("rank", options, "ranking.csv")
    *ranked, strange = rows
    assert (strange["genotype"], strange["rank"], strange["index"]) == ("G39", "", "")
    assert "glucose" in strange["withheld"]
    assert "no unrated row has them" in run.result.stderr
    liking = [truth[int(row["genotype"][1:])] for row in ranked]
    assert np.corrcoef(liking, [float(row["index"]) for row in ranked])[0, 1] < -0.95
    assert sum(not row["panel_index"] for row in ranked) == 9


def test_rank_owes_nothing_to_a_genotypes_own_ratings(run, fruit):
    options = f"--id genotype --target liking --model linear {QUICK}"
    before = mean(run("rank", options, "ranking.csv"), "liking_predicted", genotype="G0")
    fruit["liking"][:2] += 500
    after = mean(run("rank", options, "ranking.csv"), "liking_predicted", genotype="G0")
    assert after == pytest.approx(before)
    assert "does not bear this ranking out" in run.page


def test_compare_names_the_replicates_that_it_kept_together(run, fruit):
    for column in fruit.keys() - {"genotype"}:
        fruit[column] = np.random.default_rng([*column.encode()]).normal(size=COUNT // 2).repeat(2)
    scores = run("compare", f"--target liking --models rkhs --repeats 1 {QUICK}")
    assert mean(scores, metric="r") < 0.4 < mean(scores, metric="r_random_folds")
    assert "on a new genotype" in run.page
    assert "taken as independent" not in run.page


@pytest.mark.parametrize(
    ("command", "options", "file"),
    [
        ("rank", f"--id genotype --target liking --model ridge {QUICK}", "ranking.csv"),
        ("modules", "", "modules.csv"),
    ],
)
def test_a_numeric_id_is_no_compound(run, fruit, command, options, file):
    fruit["fruit_id"] = np.random.default_rng(0).permutation(COUNT)
    assert "fruit_id" not in str(run(command, options, file))
    assert "Taken as ids, not as inputs: 'fruit_id'" in run.result.stderr


def test_a_class_file_of_two_columns_needs_no_option_and_no_units(run, fruit, tmp_path):
    fruit["guaiacol (ng/g)"] = fruit.pop("guaiacol")
    classes = [("glucose", "sugar"), ("guaiacol", "phenol"), ("", "ester"), ("", "acid")]
    write_csv(tmp_path / "classes.csv", ["Compound name", "Classification"], classes)
    shares = run("variance", "--target liking --classes classes.csv", "variance.csv")
    assert [row["class"] for row in shares] == ["sugar", "phenol", "(residual)"]


def test_genomic_names_the_individuals_without_markers(run):
    options = f"--target liking --id genotype --genotypes markers.csv --repeats 1 {QUICK}"
    run("genomic", options, "genomic.csv")
    assert "for want of markers: 'G30', 'G31'" in run.result.stderr
