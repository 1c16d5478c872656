"""How many true edges and directions `flavorlab network` recovers, where the truth is known."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from flavorlab.analyses.network.loading import load_study
from flavorlab.analyses.network.roles import Columns
from flavorlab.analyses.network.simulation import simulate_cross
from flavorlab.analyses.network.study import Settings, learn_network
from flavorwatch.tables.reading import read_table

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from timing import DATA, print_table

HEADER = ["True edges", "Found", "Of them true", "Rightly directed", "Wrongly directed"]
CONSENSUS = Settings(false_share=None)
DRAWS = 5
NOISE_DRAWS = 20


def recovery(network, truth):
    edges = network.edges
    return [
        truth.sum(),
        len(edges),
        sum(truth[e.source, e.target] or truth[e.target, e.source] for e in edges),
        sum(e.directed and truth[e.source, e.target] for e in edges),
        sum(e.directed and truth[e.target, e.source] for e in edges),
    ]


def published_simulation():
    folder = DATA / "tables" / "qtl_acyclic"
    traits, genotypes, qtls, edges = (
        read_table(folder / f"{name}.csv")
        for name in ("phenotypes", "genotypes", "trait_qtl", "true_edges")
    )
    study = load_study(traits, Columns(), genotypes, qtls).study
    truth = np.zeros((len(study.traits),) * 2, dtype=bool)
    for source, target in zip(edges.texts("source"), edges.texts("target"), strict=True):
        truth[study.traits.index(source), study.traits.index(target)] = True
    rng = np.random.default_rng(0)
    kept = iter(rng.permutation(len(qtls)) % 2)
    half = {trait: tuple(q for q in loci if next(kept)) for trait, loci in study.qtls.items()}
    alternate = {trait: loci for trait, loci in study.qtls.items() if trait % 2}
    markers = load_study(traits, Columns(), genotypes).to_scan
    networks = {
        "Defaults": learn_network(study, Settings()),
        "`--consensus-only`": learn_network(study, CONSENSUS),
        "A random half of the QTLs": learn_network(replace(study, qtls=half), Settings()),
        "The QTLs of every other trait": learn_network(replace(study, qtls=alternate), Settings()),
        "QTLs from the scan": learn_network(study, Settings(), markers),
        "No genotypes": learn_network(replace(study, qtls={}), Settings()),
    }
    rows = [[name, *recovery(network, truth)] for name, network in networks.items()]
    print_table(["qtl_acyclic (simulated)", *HEADER], rows)


def own_simulations():
    table = []
    for rows, traits, edges, known in [
        (300, 10, 15, 2),
        (300, 30, 30, 2),
        (300, 30, 60, 2),
        (300, 30, 60, 1),
        (300, 30, 60, 0),
        (100, 50, 50, 2),
        (60, 120, 100, 2),
        (500, 200, 250, 2),
    ]:
        counts = []
        for seed in range(100, 100 + DRAWS):
            rng = np.random.default_rng(seed)
            cross = simulate_cross(rng, rows=rows, traits=traits, edges=edges)
            network = learn_network(cross.study(known), Settings())
            counts.append(recovery(network, cross.slopes != 0))
        table.append([f"{rows} x {traits}", f"{known} of 2", *np.mean(counts, axis=0).round(1)])
    print_table(["Simulated rows x traits", "QTLs known", *HEADER], table)


def noise():
    table = []
    for rows, traits, skewed in [
        (200, 20, False),
        (300, 100, False),
        (50, 100, False),
        (100, 50, True),
    ]:
        counts = []
        for seed in range(NOISE_DRAWS):
            rng = np.random.default_rng(seed)
            study = simulate_cross(rng, rows=rows, traits=traits, edges=0, qtls_per_trait=0).study()
            study = replace(study, values=np.exp(2 * study.values)) if skewed else study
            network = learn_network(study, Settings())
            counts.append([len(network.edges), network.votes.consensus.sum() / 2])
        name = f"{rows} x {traits}" + ", log-normal, not logged" * skewed
        table.append([name, *np.mean(counts, axis=0).round(2)])
    print_table(["Pure noise", "Edges", "Edges of the consensus alone"], table)


if __name__ == "__main__":
    published_simulation()
    own_simulations()
    noise()
