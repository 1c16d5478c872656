import numpy as np
import pytest

from flavorlab.analyses.modules.study import (
    correlation_network,
    pairwise_correlations,
    topological_overlap,
)


def test_two_pathways_and_the_compound_between_them():
    random = np.random.default_rng(0)
    pathways = random.normal(size=(300, 2))
    loadings = [[1, 1, 1, 1, 1, 0, 0, 0, 0.7, 0], [0, 0, 0, 0, 0, 1, 1, -1, 0.7, 0]]
    network = correlation_network(pathways @ loadings + random.normal(0, 0.4, (300, 10)), 0.4)
    assert np.delete(network.modules, 8).tolist() == [1] * 5 + [2] * 3 + [0]
    assert np.flatnonzero(network.betweenness).tolist() == [8]


def test_noise_in_few_samples_gives_no_network():
    network = correlation_network(np.random.default_rng(0).normal(size=(12, 40)), 0.4)
    assert not network.graph.edges
    assert not network.modules.any()


def test_a_gap_costs_only_its_own_pairs():
    rows = np.random.default_rng(0).normal(5, 1, (30, 3))
    rows[:12, 0] = rows[12:25, 2] = np.nan
    correlations = pairwise_correlations(rows)
    assert correlations[0, 1] == pytest.approx(np.corrcoef(rows[12:, :2].T)[0, 1])
    assert correlations[0, 2] == 0


def test_overlap_by_hand():
    adjacency = np.array([[0, 0.5, 0.4], [0.5, 0, 0.2], [0.4, 0.2, 0]])
    assert topological_overlap(adjacency)[0, 1] == pytest.approx((0.08 + 0.5) / (0.7 + 1 - 0.5))


def test_the_long_tails_of_concentrations_give_no_network():
    random = np.random.default_rng(0)
    rows = np.exp(random.normal(size=(30, 100)))
    rows[:, 50:] *= random.random((30, 50)) < 0.1
    rows[::9, 0] = np.nan
    assert not correlation_network(rows, 0.4).graph.edges
