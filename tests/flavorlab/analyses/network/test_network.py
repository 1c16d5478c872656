from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from flavorlab.analyses.network.adjusting import filled
from flavorlab.analyses.network.alleles import allele_effects
from flavorlab.analyses.network.layout import grid_layout
from flavorlab.analyses.network.scan import scan_markers
from flavorlab.analyses.network.simulation import simulate_cross
from flavorlab.analyses.network.study import Settings, learn_network
from flavorlab.analyses.network.traits import Locus, Traits


def simulated(seed=0, **sizes):
    return simulate_cross(np.random.default_rng(seed), **sizes)


def markers(cross):
    return tuple(
        Locus(f"m{m}", column[:, None] * 1.0) for m, column in enumerate(cross.genotypes.T)
    )


def pairs(network):
    return {frozenset((edge.source, edge.target)) for edge in network.edges}


@pytest.mark.parametrize(("traits", "edges"), [(8, 10), (25, 20), (20, 36)])
def test_simulated_networks_come_back_with_their_directions_and_slopes(traits, edges):
    cross = simulated(rows=400, traits=traits, edges=edges)
    found = learn_network(cross.study(), Settings()).edges
    right = [e for e in found if e.directed and cross.slopes[e.source, e.target]]
    assert len(right) >= 0.85 * max(edges, len(found))
    errors = [
        (e.slope.value - cross.slopes[e.source, e.target]) / e.slope.standard_error for e in right
    ]
    assert 0.3 < np.median(np.abs(errors)) < 1.2


@pytest.mark.parametrize("rows", [30, 200])
@pytest.mark.parametrize("shape", [np.asarray, np.exp, lambda values: np.maximum(values, 3)])
def test_noise_has_almost_no_edges_though_the_consensus_finds_some(rows, shape):
    study = simulated(rows=rows, traits=60, edges=0, qtls_per_trait=0).study()
    study = replace(study, values=shape(2 * study.values))
    assert len(learn_network(study, Settings()).edges) <= 1
    assert len(learn_network(study, Settings(false_share=None)).edges) > 5


def test_one_wild_sample_makes_no_edges():
    study = simulated(rows=100, traits=15, edges=0, qtls_per_trait=0).study()
    study.values[0] = 40
    assert not learn_network(study, Settings()).edges


def test_a_shared_qtl_is_not_taken_for_an_edge():
    study = simulated(rows=300, traits=6, edges=0, qtls_per_trait=0).study()
    dosage = np.random.default_rng(1).integers(0, 3, (300, 1)) * 1.0
    study.values[:, :2] += dosage
    assert pairs(learn_network(study, Settings())) == {frozenset((0, 1))}
    known = replace(study, qtls=dict.fromkeys((0, 1), (Locus("m", dosage),)))
    assert not learn_network(known, Settings()).edges


def test_gaps_in_a_mediator_do_not_link_its_neighbours():
    rng = np.random.default_rng(0)
    values = (rng.normal(size=(400, 3)) * [1, 0.6, 0.6]).cumsum(axis=1)
    values[::3, 1] = np.nan
    study = Traits(("a", "b", "c"), np.zeros(3, dtype=int), filled(values), np.isfinite(values))
    network = learn_network(study, Settings())
    assert pairs(network) == {frozenset((0, 1)), frozenset((1, 2))}


def test_an_allele_is_followed_along_every_path():
    rng = np.random.default_rng(0)
    dosage = rng.integers(0, 3, (3000, 1)) * 1.0
    a, b, c = rng.normal(size=(3, 3000))
    a += 2 * dosage[:, 0]
    b += 0.5 * a
    c += -1.5 * b + 0.25 * a
    values = np.column_stack([a, b, c])
    study = Traits(
        tuple("abc"), np.arange(3), values, np.isfinite(values), {0: (Locus("m", dosage),)}
    )
    effects = {effect.trait: effect for effect in allele_effects(learn_network(study, Settings()))}
    assert [effects[t].total for t in "abc"] == pytest.approx([2, 1, -1], abs=0.1)
    assert (effects["c"].direct, effects["c"].route) == (0, "m → a → b → c")


def test_the_scan_finds_qtls_and_leaves_each_with_the_trait_that_it_acts_on():
    cross = simulated(rows=400, traits=4, edges=0, qtls_per_trait=0)
    cross.values[:, 0] += cross.genotypes[:, 15]
    cross.values[:, 1] += cross.values[:, 0] - cross.genotypes[:, 72]
    network = learn_network(cross.study(), Settings(), markers(cross))
    assert [list(fit.qtls) for fit in network.regressions] == [["m15"], ["m72"], [], []]
    assert [(e.source, e.target, e.directed) for e in network.edges] == [(0, 1, True)]


def test_the_scan_finds_nothing_in_noise_with_more_traits_than_rows():
    cross = simulated(rows=40, traits=60, edges=0, qtls_per_trait=0)
    scan = scan_markers(cross.study(), markers(cross), np.random.default_rng(0))
    assert not any(scan.qtls.values())


@pytest.mark.parametrize("count", [2, 40])
def test_no_two_labels_share_a_cell(count):
    edges = np.array([(node, (node - 1) // 3) for node in range(1, count)])
    places = grid_layout(count, edges, columns=6, aspect=0.5)
    assert pdist(places / [1, 0.5], "chebyshev").min() >= 1
