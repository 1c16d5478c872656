from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import norm

from flavorlab.analyses.network.consensus import collect_votes
from flavorlab.analyses.network.pc import pc_skeleton
from flavorlab.analyses.network.simulation import simulate_cross
from flavorlab.analyses.network.stability import stable_predictors
from flavorlab.analyses.network.stars import stars_graph
from flavorwatch.tables.reading import read_table


def cross(seed=0, rows=200, traits=20, edges=18):
    return simulate_cross(np.random.default_rng(seed), rows=rows, traits=traits, edges=edges)


def textbook_pc(values):
    rows, count = values.shape
    matrix, graph = np.corrcoef(values.T), ~np.eye(count, dtype=bool)
    for size in range(count):
        frozen = graph.copy()
        for a, b in np.argwhere(frozen):
            for given in combinations(set(np.flatnonzero(frozen[a])) - {b}, size):
                inverse = np.linalg.inv(matrix[np.ix_([a, b, *given], [a, b, *given])])
                partial = inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1])
                if abs(np.arctanh(partial)) * np.sqrt(rows - size - 3) < norm.ppf(0.975):
                    graph[a, b] = graph[b, a] = False
    return graph


@pytest.mark.parametrize("seed", range(3))
def test_pc_equals_the_textbook_loop_in_any_column_order(seed):
    values = cross(seed, traits=9, edges=14).values
    order = np.random.default_rng(seed).permutation(9)
    assert (pc_skeleton(values[:, order]) == textbook_pc(values)[np.ix_(order, order)]).all()


def test_stars_finds_most_edges_and_stays_sparse():
    truth = cross()
    graph = stars_graph(truth.values, np.random.default_rng(0))
    assert graph[truth.slopes != 0].mean() > 0.8
    assert graph.mean() < 0.2


def test_stars_agrees_with_huge_on_the_tomato_table(data):
    table = read_table(data / "tables" / "flavor" / "tomato.csv")
    huge = read_table(data / "tables" / "flavor" / "huge_edges_tomato.csv")
    names = np.array(table.columns[7:])
    graph = stars_graph(
        np.column_stack([table.numbers(n) for n in names]), np.random.default_rng(0)
    )
    ours = {frozenset(names[pair]) for pair in np.argwhere(graph)}
    theirs = set(map(frozenset, zip(huge.texts("a"), huge.texts("b"), strict=True)))
    assert len(ours & theirs) / len(ours | theirs) >= 0.9


@pytest.mark.parametrize("count", [6, 40])
def test_stability_selection_keeps_the_true_predictors_only(count):
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(150, count))
    target = inputs[:, 1] - inputs[:, 4] + rng.normal(size=150)
    assert np.flatnonzero(stable_predictors(inputs, target, rng)).tolist() == [1, 4]


def test_the_consensus_takes_both_methods_within_a_tier_and_two_of_three_between():
    study = replace(cross().study(), tiers=np.repeat([0, 2], [17, 3]))
    votes = collect_votes(study, np.random.default_rng(0), stars_threshold=0.1, pc_level=0.05)
    within = study.tiers[:, None] == study.tiers
    both, either = votes.stars & votes.pc, votes.stars | votes.pc
    assert votes.stability.any()
    assert (votes.consensus == np.where(within, both, both | either & votes.stability)).all()
