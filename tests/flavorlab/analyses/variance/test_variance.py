from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import helmert

from flavorlab.analyses.variance.study import reml, variance_shares
from flavorlab.data.dataset import Dataset
from flavorwatch.errors import UserError


def dataset(rows, target):
    names = tuple(map(str, range(rows.shape[1])))
    return Dataset("simulated", names, rows, "liking", target, None, np.arange(len(rows)))


def test_reml_equals_anova_in_a_balanced_design():
    random = np.random.default_rng(0)
    values = random.normal(size=(12, 1)) + random.normal(size=(12, 4))
    within, between = values.var(axis=1, ddof=1).mean(), 4 * values.mean(axis=1).var(ddof=1)
    contrasts = helmert(48)
    same_group = contrasts @ np.kron(np.eye(12), np.ones((4, 4))) @ contrasts.T
    variances, covariance = reml(np.array([same_group, np.eye(47)]), contrasts @ values.ravel())
    assert variances == pytest.approx([(between - within) / 4, within], rel=1e-4)
    assert covariance[1, 1] == pytest.approx(2 * within**2 / 36, rel=1e-3)


def test_the_class_that_drives_a_rating_takes_its_variance():
    random = np.random.default_rng(0)
    rows = np.column_stack([random.normal(size=(150, 5)), np.zeros(150)])
    target = 40 + rows[:, 0] + rows[:, 1] + random.normal(size=150)
    labels = ["sugar", "sugar", "ester", "ester", "", "never seen"]
    sugar, ester, residual = variance_shares(dataset(rows, target), labels)
    assert (sugar.name, sugar.compounds) == ("sugar", 2)
    assert [sugar.share, ester.share, residual.share] == pytest.approx([67, 0, 33], abs=10)
    assert residual.component < residual.share
    assert 1 < sugar.share_se < 10


def test_too_few_rows_for_the_classes_are_refused():
    rows = np.random.default_rng(0).normal(size=(12, 3))
    with pytest.raises(UserError, match="Merge classes"):
        variance_shares(dataset(rows, rows[:, 0]), ["a", "b", "c"])


def test_replicates_of_noise_explain_nothing():
    random = np.random.default_rng(0)
    rows = random.normal(size=(40, 6)).repeat(3, axis=0) + random.normal(0, 0.02, (120, 6))
    copies = dataset(rows, random.normal(size=40).repeat(3))
    shares = variance_shares(replace(copies, groups=np.arange(120) // 3), [*"aaabbb"])
    assert shares[-1].share > 75
