import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor

from flavorlab.estimators.preparation import prepared
from flavorlab.validation.conformal import conformal_limit
from flavorlab.validation.crossvalidation import cross_validate
from flavorlab.validation.fitting import fit_model
from flavorlab.validation.folds import Folds
from flavorlab.validation.metrics import classification_metrics, regression_metrics


@given(
    st.lists(st.tuples(st.integers(0, 12), st.sampled_from("abc")), min_size=1), st.integers(2, 10)
)
def test_a_group_is_in_one_fold_and_no_fold_is_empty(rows, count):
    groups, labels = map(np.array, zip(*rows, strict=True))
    folds = Folds(count).assign(labels, groups)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert set(folds) == set(range(Folds(count).get_n_splits(labels, labels, groups)))


def test_classes_are_spread_evenly_and_the_seed_decides():
    labels = np.repeat(["a", "b", "c"], [20, 10, 3])
    folds = Folds(5).assign(labels)
    assert all(np.ptp(np.bincount(folds[labels == c], minlength=5)) <= 1 for c in "abc")
    assert (folds == Folds(5).assign(labels)).all()
    assert (folds != Folds(5, seed=1).assign(labels)).any()


def test_replicates_do_not_leak_into_outer_or_inner_folds():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 3)
    rows, target = random.normal(size=(60, 4))[groups], random.normal(size=60)[groups]
    search = prepared(GridSearchCV(KNeighborsRegressor(), {"n_neighbors": [1, 30]}, cv=Folds(3)))
    assert cross_validate(search, rows, target, None, Folds(5)).metrics()["r"] > 0.7
    assert cross_validate(search, rows, target, groups, Folds(5)).metrics()["r"] < 0.3
    assert fit_model(search, rows, target, groups)[-1].best_params_ == {"n_neighbors": 30}


def test_groups_reach_a_step_that_asks_for_them():
    class Asking(BaseEstimator):
        def fit(self, X, y, groups=None):
            self.groups_ = groups
            return self

    fitted = fit_model(prepared(Asking()), np.eye(3), np.arange(3.0), np.array([7, 7, 8]))
    assert fitted[-1].groups_.tolist() == [7, 7, 8]


def test_a_class_missing_from_a_fold_has_no_probability():
    labels = np.array(["a", "b", "b", "c", "c"])
    held = cross_validate(DummyClassifier(), np.eye(5), labels, None, Folds(5))
    assert held.predicted[0].tolist() == [0, 0.5, 0.5]


def test_r_is_the_mean_within_folds_and_the_rest_are_pooled():
    truth, predicted = np.array([1.0, 2, 3, 11, 12, 13]), np.array([1.0, 2, 3, 13, 12, 11])
    metrics = regression_metrics(truth, predicted, np.repeat([0, 1], 3))
    assert metrics == pytest.approx(
        {
            "r": 0,
            "r_pooled": 150 / 154,
            "bias": 0,
            "r2": 1 - 8 / 154,
            "rmse": (8 / 6) ** 0.5,
            "mae": 2 / 3,
        }
    )


def test_balanced_accuracy_weighs_classes_alike():
    metrics = classification_metrics(np.array(list("aaab")), np.array([[1.0, 0]] * 4))
    assert metrics == {"accuracy": 0.75, "balanced_accuracy": 0.5, "brier": 0.5}


@pytest.mark.parametrize(("count", "rank"), [(9, 9), (19, 18), (20, 19), (100, 91), (5, 5)])
def test_the_conformal_limit_allows_for_few_rows(count, rank):
    assert conformal_limit(np.arange(1.0, count + 1), count, classes=False) == rank
