"""Components, margins, maps, rankings and sensitivities, against SciPy and known answers."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import mahalanobis, pdist, squareform
from sklearn.metrics import roc_auc_score

from flavorlab.analyses.components import (
    compare_scores,
    informative_components,
    principal_components,
)
from flavorlab.analyses.fingerprint import rankings
from flavorlab.analyses.fingerprint.margins import Forests
from flavorlab.analyses.fingerprint.sammon import sammon_map
from flavorlab.analyses.perceptron.sensitivity import (
    input_steps,
    sensitivity_about_mean,
    step_ranks,
)
from flavorlab.estimators.classifiers.linear import Linear

IS_CLASS = np.arange(40) < 16


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def rows(rng):
    """Rounded noise, with a shift in column 2 and nothing in the last."""
    values = rng.normal(size=(40, 9)).round(1)
    values[IS_CLASS, 2] -= 3
    values[:, -1] = 0.3
    return values


@pytest.mark.parametrize("rank", [0, 1, 4])
def test_cross_validation_finds_the_true_rank(rank, rng):
    signal = rng.normal(size=(50, rank)) * np.arange(rank, 0, -1) @ rng.normal(size=(rank, 80))
    assert informative_components(signal + rng.normal(size=(50, 80))) == rank


def test_mahalanobis_distance_is_that_of_the_pooled_covariance(rng):
    rows = rng.normal(size=(40, 3)) * [5, 3, 2] @ rng.normal(size=(3, 60))
    rows += rng.normal(size=(40, 60)) + 3 * IS_CLASS[:, None]
    tests = compare_scores(rows, IS_CLASS, rng)
    scores = principal_components(rows).scores[:, : tests.informative]
    sides = scores[IS_CLASS], scores[~IS_CLASS]
    pooled = sum(np.cov(side.T) * (len(side) - 1) for side in sides) / 38
    means = [side.mean(axis=0) for side in sides]
    assert tests.mahalanobis == pytest.approx(mahalanobis(*means, np.linalg.inv(pooled)))
    assert tests.mahalanobis_p == 1 / 2000


def test_score_tests_seldom_find_a_difference_in_noise(rng):
    tests = [
        compare_scores(rng.normal(size=(40, 3)) @ rng.normal(size=(3, 12)), IS_CLASS, rng)
        for _ in range(60)
    ]
    p = np.array([(t.axis_p, t.mann_whitney_p, t.mahalanobis_p) for t in tests])
    assert (np.mean(p < 0.05, axis=0) < 0.12).all()


def test_univariate_measures_match_their_references(rows):
    rows = rows[:, :-1]
    sides = rows[IS_CLASS], rows[~IS_CLASS]
    welch = stats.f_oneway(*sides, equal_var=False)
    np.testing.assert_allclose(rankings.welch_test(rows, IS_CLASS), welch, rtol=1e-6)
    np.testing.assert_allclose(rankings.kruskal_wallis(rows, IS_CLASS), stats.kruskal(*sides)[0])
    areas = np.array([roc_auc_score(IS_CLASS, column) for column in rows.T])
    np.testing.assert_allclose(rankings.area_under_curve(rows, IS_CLASS), 0.5 + abs(areas - 0.5))


def test_a_column_that_gives_the_class_away_holds_all_its_bits():
    is_class = np.arange(200) % 2 == 0
    bits = rankings.mutual_information(is_class[:, None].astype(float), is_class)
    assert bits == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(
    "measure",
    [
        lambda rows, is_class: rankings.welch_test(rows, is_class)[0],
        rankings.kruskal_wallis,
        rankings.area_under_curve,
        rankings.mutual_information,
        rankings.relief,
        Forests(60, 0).importance,
    ],
)
def test_every_measure_ranks_the_shifted_column_first_in_any_unit(measure, rows):
    merit = measure(rows * 1e-9, IS_CLASS)
    assert np.isfinite(merit).all()
    assert merit.argmax() == 2


def test_relief_sees_columns_that_matter_only_together(rng):
    rows = rng.uniform(-1, 1, (200, 6))
    assert set(np.argsort(rankings.relief(rows, rows[:, 1] * rows[:, 4] > 0))[-2:]) == {1, 4}


def test_margins_are_near_zero_between_alike_classes_and_one_between_unlike(rng):
    labels = np.repeat(["a", "b", "c"], 20)
    rows = rng.normal(size=(60, 9)) + 9 * (labels == "c")[:, None]
    margins = Forests(60, 0).pairwise_margins(rows, labels, ["c", "a", "b"])
    np.testing.assert_allclose(squareform(margins), [1, 1, 0], atol=0.15)


def test_sammon_recovers_a_plane_and_reports_the_stress_of_a_tetrahedron(rng):
    distances = pdist(rng.normal(size=(8, 2)))
    flat = sammon_map(squareform(distances), rng)
    np.testing.assert_allclose(pdist(flat.points), distances, atol=1e-4)
    # The best map of four equidistant points is a square.
    side = (4 + 2 * np.sqrt(2)) / 8
    stress = (4 * (side - 1) ** 2 + 2 * (side * np.sqrt(2) - 1) ** 2) / 6
    assert sammon_map(1 - np.eye(4), rng).stress == pytest.approx(stress, rel=1e-3)


def test_sensitivity_of_a_linear_model_is_the_size_of_its_weights(rng):
    weights = rng.normal(size=(5, 3))
    model = Linear(np.arange(5), weights, np.ones(3))
    np.testing.assert_allclose(sensitivity_about_mean(model, 5), np.abs(weights))


def test_each_step_adds_every_classs_next_input():
    sensitivity = np.array([[9, 1], [1, 9], [5, 5], [2, 0]], dtype=float)
    steps = [list(step) for step in input_steps(sensitivity)]
    assert steps == [[0, 1], [0, 1, 2], [0, 1, 2, 3], [0, 1, 2, 3]]
    assert len(step_ranks(2000)) < 30
    assert step_ranks(2000)[-1] == 2000
