from dataclasses import replace
from itertools import product

import networkx as nx
import numpy as np
import pytest

from flavorlab.analyses.network.orientation import orient
from flavorlab.analyses.network.simulation import simulate_cross
from flavorlab.analyses.network.traits import Locus, Traits


def log10_likelihood(study, arrows):
    total = 0.0
    for trait, column in enumerate(study.values.T):
        design = np.c_[
            np.ones(len(column)), study.qtl_terms(trait), study.values[:, arrows[:, trait]]
        ]
        errors = column - design @ np.linalg.lstsq(design, column)[0]
        total -= len(column) / 2 * np.log10(errors @ errors)
    return total


def every_orientation(graph):
    pairs = np.argwhere(np.triu(graph))
    for steps in product([1, -1], repeat=len(pairs)):
        arrows = np.zeros_like(graph)
        for pair, step in zip(pairs, steps, strict=True):
            arrows[tuple(pair[::step])] = True
        if nx.is_directed_acyclic_graph(nx.DiGraph(arrows)):
            yield arrows


@pytest.mark.parametrize(("seed", "known"), [(0, 0), (1, 0), (2, 1), (3, 1), (4, 2)])
def test_directions_and_lods_are_those_of_an_exhaustive_search(seed, known):
    rng = np.random.default_rng(seed)
    cross = simulate_cross(rng, rows=120, traits=7, edges=7)
    study, graph = cross.study(known), (cross.slopes + cross.slopes.T) != 0
    scored = [(log10_likelihood(study, arrows), arrows) for arrows in every_orientation(graph)]
    best = max(score for score, _ in scored)
    found = orient(study, graph, rng)
    assert log10_likelihood(study, found.arrows) == pytest.approx(best)
    for parent, child in np.argwhere(found.arrows):
        rival = max(score for score, arrows in scored if arrows[child, parent])
        assert found.lods[parent, child] == pytest.approx(best - rival, abs=1e-5)


def chain(length=15):
    rng = np.random.default_rng(0)
    dosage = rng.integers(0, 3, (400, 1)).astype(float)
    values = (rng.normal(size=(400, length)) + dosage * (np.arange(length) == 0)).cumsum(axis=1)
    names = tuple(map(str, range(length)))
    study = Traits(names, np.zeros(length, dtype=int), values, np.isfinite(values))
    forward = np.eye(length, k=1, dtype=bool)
    return study, Locus("m", dosage), forward


def test_a_chain_has_no_direction_until_a_qtl_anchors_it():
    study, locus, forward = chain()
    rng = np.random.default_rng(0)
    assert orient(study, forward | forward.T, rng).lods.max() < 1
    anchored = orient(replace(study, qtls={0: (locus,)}), forward | forward.T, rng)
    assert (anchored.lods[forward] > 3).all()


def test_a_metabolite_never_has_a_sensory_parent():
    study, locus, forward = chain(3)
    study = replace(study, qtls={0: (locus,)}, tiers=np.array([2, 1, 0]))
    found = orient(study, forward | forward.T, np.random.default_rng(0))
    assert (found.arrows == forward.T).all()
    assert np.isinf(found.lods[forward.T]).all()


def test_a_hub_with_twenty_parents_is_directed_by_single_flips():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(500, 21))
    values[:, 0] += values[:, 1:].sum(axis=1)
    study = Traits(tuple(map(str, range(21))), np.zeros(21, dtype=int), values, np.isfinite(values))
    inward = np.zeros((21, 21), dtype=bool)
    inward[1:, 0] = True
    assert (orient(study, inward | inward.T, rng).arrows == inward).all()
