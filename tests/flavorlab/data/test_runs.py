from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from support import orchard

from flavorlab.data.source import Source
from flavorlab.estimators.baseline.entries import RIDGE
from flavorlab.training.models import build_estimator, train_models
from flavorlab.training.writing import write_bundle
from flavorlab.validation.fitting import fit_model
from flavorlab.validation.folds import Folds
from flavorwatch.errors import UserError
from flavorwatch.flags import Finding, Flag
from flavorwatch.method.loading import parse_method
from flavorwatch.processing.training import LedgerRun
from flavorwatch.samples.sheet import Role, SheetRow
from flavorwatch.scoring.manifest import Provenance

NOON = datetime(2027, 1, 1, 12, tzinfo=UTC)


def method(name="oil", first=""):
    compounds = [
        f'[[compound]]\nname = "{c}"\nrt_s = {100 + 9 * n}\n'
        for n, c in enumerate(orchard.COMPOUNDS)
    ]
    return parse_method(
        f'name = "{name}"\n' + compounds[0] + first + "\n" + "".join(compounds[1:]), "test"
    )


def make_runs(under, unit=None):
    """Return 30 samples in duplicate, on five days."""
    rows, liking = orchard.samples(30)
    runs = []
    for n in np.repeat(range(30), 2):
        sheet = {
            "liking": str(liking[n]),
            "stage": orchard.stages(liking)[n],
            "Brix": str(rows[n, -1]),
            "lot": f"L{n // 3}",
        }
        sizes = dict(zip(orchard.COMPOUNDS, rows[n, :-1] * (1 + len(runs) % 2 / 10), strict=True))
        features = replace(
            orchard.features(sizes, unit=unit, bench=sheet), fingerprint=(0, *rows[n, :5])
        )
        name, day = f"r{len(runs)}.mzML", NOON + timedelta(days=int(n) % 5)
        runs.append(
            LedgerRun(
                name, name, f"S{n}", Role.SAMPLE, day, None, False, False, (), under, features
            )
        )
    return runs


@pytest.fixture
def runs():
    return make_runs(method())


@pytest.fixture
def study_of(monkeypatch):
    def load(runs, targets=("liking",), rows=(), **options):
        monkeypatch.setattr("flavorlab.data.runs.read_ledger", lambda folder: (runs, rows))
        return Source(ledger="ledger", **options).load(targets)

    return load


def relabel(run, **values):
    return replace(run, features=replace(run.features, bench={**run.features.bench, **values}))


def test_only_sound_labelled_samples_are_used_and_the_rest_are_listed(study_of, runs):
    faults = [
        {"role": Role.BLANK},
        {"role": Role.QC},
        {"excluded": True},
        {"refusal": "Cut off."},
        {"findings": (Finding(Flag.SATURATED, ""),)},
    ]
    runs[:5] = [replace(run, **fault) for run, fault in zip(runs, faults, strict=False)]
    runs[5] = relabel(runs[5], liking="")
    study = study_of(runs)
    assert [file for file, _ in study.left_out] == [run.file_name for run in runs[:6]]
    assert study.left_out[4][1] == "flagged saturated"
    assert (len(study.datasets[0].rows), study.datasets[0].sample_count) == (54, 27)
    assert (study.notes, study.simulated) == ([], False)


def test_it_knows_which_runs_taught_each_target(study_of, runs):
    runs[:2] = [relabel(run, liking="") for run in runs[:2]]
    run_ids = tuple(run.run_id for run in runs)
    learnt = study_of(runs, ["liking", "stage"]).learnt_from
    assert learnt == {"liking": run_ids[2:], "stage": run_ids}


def test_sheet_columns_are_inputs_only_when_asked(study_of, runs):
    assert study_of(runs).datasets[0].inputs == orchard.COMPOUNDS
    inputs = study_of(runs, bench=["brix"], ignore=["Linalool"]).datasets[0].inputs
    assert inputs == (*orchard.COMPOUNDS[1:], "Brix")


def test_a_group_never_parts_replicates(study_of, runs):
    assert study_of(runs, group="lot").datasets[0].sample_count == 10
    runs[0] = relabel(runs[0], lot="L9")
    assert study_of(runs, group="lot").datasets[0].sample_count == 9


def test_the_inputs_are_the_best_that_the_runs_have(study_of):
    assert study_of(make_runs(method(), "ng/g")).inputs[0].kind == "amount in ng/g"
    assert [each.mz for each in study_of(make_runs(None)).inputs] == [1, 2, 3, 4, 5]
    study = study_of(make_runs(method(first='internal_standard = "hexanal"')))
    assert [each.kind for each in study.inputs[:2]] == ["height over hexanal"] * 2
    heights = orchard.samples(30)[0][0]
    assert study.datasets[0].rows[0, :2] == pytest.approx(heights[[0, 2]] / heights[1])


def test_the_bundle_gives_a_training_run_what_the_fitted_model_does(study_of, runs, tmp_path):
    study = study_of(runs, bench=["Brix"])
    trained = list(train_models(study, "ridge", Folds(3)))
    bundle = write_bundle(tmp_path, trained, Provenance(source=""))
    dataset = study.datasets[0]
    model = fit_model(
        build_estimator(RIDGE, study.inputs, 0), dataset.rows, dataset.target, dataset.groups
    )
    scored = [bundle.predict(run.features)[0].value for run in runs]
    np.testing.assert_allclose(scored, model.predict(dataset.rows))


def test_warnings_of_days_stray_labels_and_simulation(study_of, runs):
    days = {"green": 0, "pink": 1, "red": 2}
    by_day = [
        replace(r, acquired_at=NOON + timedelta(days[r.features.bench["stage"]]), simulated=True)
        for r in runs
    ]
    rows = [SheetRow(name, None, None, {"stage": "red"}) for name in ("R1.D", "typo.mzML")]
    study = study_of(by_day, ["stage"], rows)
    assert "confounded with acquisition day" in study.notes[0]
    assert study.notes[1] == "Labels that match no run: typo.mzML."
    assert study.simulated
    assert study_of(runs, ["stage"]).notes == []


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda run: replace(run, method=method("wine")), {}, r"'wine' \(r0.mzML\); 'oil'"),
        (
            lambda run: replace(run, method=method(first="quantifier_mz = 71")),
            {},
            "different methods",
        ),
        (lambda run: relabel(run, liking="good"), {}, "'liking' for r0.mzML"),
        (lambda run: relabel(run, stage="blue"), {"targets": ["stage"]}, "replicates of S0"),
        (lambda run: relabel(run, Brix="high"), {"bench": ["Brix"]}, "r0.mzML: Brix"),
        (lambda run: run, {"targets": ["likeing"]}, "Did you mean 'liking'"),
        (lambda run: run, {"bench": ["liking"]}, "both a target and an input"),
        (
            lambda run: run,
            {"targets": ["pH"], "rows": [SheetRow(None, "X9", None, {"pH": "3"})]},
            "match no run: X9",
        ),
    ],
)
def test_bad_input_is_named(study_of, runs, change, options, message):
    with pytest.raises(UserError, match=message):
        study_of([change(runs[0]), *runs[1:]], **options)
