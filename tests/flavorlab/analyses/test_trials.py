import warnings
from dataclasses import replace

import joblib
import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression

from flavorlab.analyses import trials
from flavorlab.analyses.trials import Trial, run_trials
from flavorlab.estimators.entry import ModelEntry, Task
from flavorlab.validation.crossvalidation import cross_validate
from flavorlab.validation.folds import Folds

RANDOM = np.random.default_rng(0)
ROWS, TARGET = RANDOM.normal(size=(30, 3)), RANDOM.normal(size=30)


def trial(model=LinearRegression, name="line"):
    entry = ModelEntry(name, Task.REGRESSION, "", lambda *_: model())
    return Trial(entry, ROWS, TARGET, None, Folds(3).assign(TARGET), 0)


def reused(plan, folder):
    told = []
    run_trials(plan, folder, lambda done, total: told.append(done))
    return told[0]


def test_fresh_saved_and_parallel_results_are_those_of_plain_cross_validation(tmp_path):
    expected = cross_validate(LinearRegression(), ROWS, TARGET, None, Folds(3)).predicted
    with joblib.parallel_config("threading", n_jobs=2):
        outcomes = [run_trials([trial()], tmp_path)[0] for _ in range(2)]
    for outcome in outcomes:
        np.testing.assert_array_equal(outcome.held_out.predicted, expected)


def test_an_interrupted_run_resumes(tmp_path):
    def interrupt(done, total):
        if done == 5:
            raise KeyboardInterrupt

    plan = [trial(), trial(name="other")]
    with pytest.raises(KeyboardInterrupt):
        run_trials(plan, tmp_path, interrupt)
    assert [reused(plan, tmp_path) for _ in range(2)] == [3, 6]


@pytest.mark.parametrize(
    "change",
    [
        {"rows": ROWS + 1e-9},
        {"target": -TARGET},
        {"groups": np.arange(30) // 2},
        {"folds": Folds(3, 1).assign(TARGET)},
        {"seed": 1},
        {"trainable": np.arange(30) < 20},
        {"entry": trial(name="other").entry},
    ],
    ids=lambda change: next(iter(change)),
)
def test_nothing_is_reused_from_other_data_or_settings(change, tmp_path):
    run_trials([trial()], tmp_path)
    assert reused([replace(trial(), **change)], tmp_path) == 0


def test_nothing_is_reused_from_other_code(tmp_path, monkeypatch):
    run_trials([trial()], tmp_path)
    monkeypatch.setattr(trials, "_code_version", lambda: "upgraded")
    assert reused([trial()], tmp_path) == 0


@pytest.mark.parametrize("length", [0, 3, 300])
def test_a_cut_off_result_is_fitted_again(length, tmp_path):
    run_trials([trial()], tmp_path)
    (saved,) = tmp_path.iterdir()
    saved.write_bytes(saved.read_bytes()[:length])
    assert [reused([trial()], tmp_path) for _ in range(2)] == [0, 3]


def test_trouble_is_reported_and_costs_no_other_model(tmp_path):
    class Unsteady(LinearRegression):
        def predict(self, X):
            warnings.warn("slow", ConvergenceWarning, stacklevel=1)
            return super().predict(X)

    class Wild(LinearRegression):
        def predict(self, X):
            return np.full(len(X), np.nan)

    plan = [
        trial(Wild, "wild"),
        replace(trial(), rows=ROWS * np.nan),
        trial(Unsteady, "slow"),
        trial(),
    ]
    for _ in range(2):
        wild, refused, unsteady, fine = run_trials(plan, tmp_path)
        assert "not finite" in wild.failure
        assert "NaN" in refused.failure
        assert (unsteady.converged, fine.converged) == (False, True)
