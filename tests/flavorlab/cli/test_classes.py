"""`flavorlab perceptron` and `flavorlab fingerprint`, as a user runs them."""

from datetime import timedelta

import numpy as np
import pytest
from typer.testing import CliRunner

from flavorlab.analyses.class_samples import ClassSamples
from flavorlab.analyses.components import principal_components
from flavorlab.analyses.fingerprint.margins import Forests
from flavorlab.analyses.perceptron.study import candidate_designs, run_subsampling
from flavorlab.cli import app
from flavorlab.validation.significance import shuffled_labels
from flavorwatch.errors import UserError
from flavorwatch.tables.reading import read_table
from flavorwatch.tables.writing import write_csv

CLASSES = ("<b>wild", "$x^$", "_mutant")
INPUTS = ("=marker", "second marker", "batch effect", *(f"noise {i}" for i in range(7)))
QUICK = {
    "perceptron": ("--subsamplings", 2, "--permutations", 30, "--hidden", 4),
    "fingerprint": ("--folds", 2, "--trees", 50),
}


def flavorlab(command, *arguments):
    arguments = [command, *QUICK[command], "--jobs", 1, *arguments]
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def records(path):
    table = read_table(path)
    return [dict(zip(table.columns, row, strict=True)) for row in zip(*table.cells, strict=True)]


@pytest.fixture
def table(tmp_path):
    """36 plants in duplicate, of three classes and two batches, with a gap and a flat column."""
    rng = np.random.default_rng(0)
    plants = np.repeat(np.arange(36), 2)
    logs = rng.normal(0, 0.1, (36, len(INPUTS)))[plants] + rng.normal(0, 0.01, (72, len(INPUTS)))
    logs[:, :3] += np.column_stack([plants % 3 == 1, plants % 3 == 2, plants % 2]) * 0.9
    logs[0, 5], logs[:, 6] = np.nan, 0.0
    rows = [(f"p{p}", CLASSES[p % 3], p % 2, *np.exp(r)) for p, r in zip(plants, logs, strict=True)]
    write_csv(tmp_path / "plants.csv", ("plant", "kind", "batch", *INPUTS), rows)
    return tmp_path / "plants.csv"


def test_perceptron_finds_the_markers_and_beats_shuffled_labels(table, tmp_path):
    out = tmp_path / "out"
    options = "--target", "kind", "--group", "plant", "--ignore", "batch", "--out", out
    result = flavorlab("perceptron", table, *options)
    accuracy = {row["model"]: float(row["accuracy"]) for row in records(out / "accuracy.csv")}
    assert accuracy["Chosen perceptron, selected inputs"] > 0.9
    assert accuracy["The same procedure on shuffled labels"] == pytest.approx(1 / 3, abs=0.1)
    assert all("marker" in row["input"] for row in records(out / "sensitivity.csv")[:2])
    assert len(records(out / "designs.csv")) == 4
    assert "do not show" not in result.output
    assert "<b>wild" not in (out / "report.html").read_text()


def test_selection_among_many_inputs_gives_chance_on_shuffled_labels():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(30), 3)
    rows = rng.normal(size=(30, 150))[groups] + rng.normal(0, 0.01, (90, 150))
    accuracies = []
    for _ in range(25):
        labels = shuffled_labels(np.array(["a", "b"])[groups % 2], groups, rng)
        samples = ClassSamples(groups, rows, labels, groups, 0 * groups)
        designs = candidate_designs(samples, [(8,)])[:1]
        accuracies.append(run_subsampling(samples, designs, rng, with_default=False).accuracy)
    assert np.mean(accuracies) == pytest.approx(0.5, abs=0.1)


def test_fingerprint_answers_the_papers_four_questions(table, tmp_path):
    out = tmp_path / "out"
    options = "--group", "plant", "--experiment", "batch", "--reference", "<B>WILD", "--out", out
    flavorlab("fingerprint", table, "--target", "kind", *options)
    scores = records(out / "classifiers.csv")
    assert len(scores) == 5 + 2 * 4
    assert {row["samples"] for row in scores} == {"36", "24"}
    assert all(float(row["P"]) < 0.001 for row in scores)
    assert all(float(row["margin"]) > 0.4 for row in records(out / "margins.csv"))
    across = records(out / "across_experiments.csv")
    assert {row["trained on"] for row in across} == {"0", "1"}
    assert np.mean([float(row["accuracy"]) for row in across if row["model"] == "default"]) > 0.9
    assert all(0.5 < float(row["ratio"]) < 2 for row in records(out / "margin_ratios.csv"))
    leaders = records(out / "features.csv")[:: len(INPUTS)]
    assert all("marker" in row["input"] and row["change"] == "higher" for row in leaders)
    assert "<b>wild" not in (out / "report.html").read_text()


def test_fingerprint_of_a_ledger_warns_when_the_day_gives_the_class_away(lab, tmp_path):
    lab.sheet("file,stage\n" + "\n".join(f"s{i},{1 + i // 6}" for i in range(12)))
    for i in range(12):
        day = timedelta(days=i // 6) // timedelta(minutes=1)
        lab.inject(f"s{i}", 20 + i + 50 * (i // 6), minute=day + 20 * i)
    out = tmp_path / "out"
    options = "--ledger", lab.ledger, "--target", "stage", "--experiment", "day", "--out", out
    assert "difference between experiments" in flavorlab("fingerprint", *options).output
    assert records(out / "features.csv")[0]["input"].startswith("m/z ")
    assert "SIMULATED" in (out / "report.html").read_text()


@pytest.mark.parametrize(
    ("command", "options", "cause"),
    [
        ("perceptron", ("--hidden", "4;x"), "--hidden '4;x'"),
        ("perceptron", ("--ledger", "somewhere"), "either a TABLE or --ledger"),
        ("fingerprint", ("--reference", "tame"), "'tame' is not a class"),
        ("fingerprint", ("--span", "noise 0", "noise 99"), "'noise 99' is not an input"),
        ("fingerprint", ("--span", "noise 0", "noise 0"), "same fingerprint"),
        ("fingerprint", ("--experiment", "plant"), "36 experiments"),
    ],
)
def test_wrong_calls_name_the_cause(command, options, cause, table, tmp_path):
    with pytest.raises(UserError, match=cause):
        flavorlab(command, table, "--target", "kind", "--out", tmp_path / "out", *options)


def test_a_row_without_signal_is_named(table, tmp_path):
    table.write_text(table.read_text() + "p99,_mutant,0" + ",0" * len(INPUTS) + "\n")
    with pytest.raises(UserError, match="No signal in p99"):
        flavorlab("fingerprint", table, "--target", "kind", "--out", tmp_path / "out")


def test_abr1_gives_the_published_shares_and_margin(data):
    spectra, sheet = (read_table(data / "tables/abr1" / n) for n in ("pos.csv", "samples.csv"))
    rows = np.column_stack([spectra.numbers(f"P{mz}") for mz in range(110, 1931)])
    rows, days = rows / rows.sum(axis=1, keepdims=True), np.array(sheet.texts("day"))
    shares = principal_components(rows).shares[:3]
    np.testing.assert_allclose(shares, [0.6424, 0.2001, 0.0445], atol=1e-4)
    assert Forests(200, 0).sample_margins(rows, days).mean() == pytest.approx(0.302, abs=0.03)
