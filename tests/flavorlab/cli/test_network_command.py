from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from typer.testing import CliRunner

from flavorlab.analyses.network.simulation import simulate_cross
from flavorlab.cli import app
from flavorwatch.errors import UserError
from flavorwatch.tables.reading import read_table
from flavorwatch.tables.writing import write_csv

NAMES = ["<b>ester</b>", "$x^$", "=1+1", "β-ionone, crude", "Brix", "sweetness"]


def network(*arguments):
    return CliRunner().invoke(app, ["network", *map(str, arguments)], catch_exceptions=False)


def edges(folder):
    table = read_table(folder / "edges.csv")
    return dict(
        zip(
            zip(table.texts("source"), table.texts("target"), strict=True),
            table.texts("directed"),
            strict=True,
        )
    )


@pytest.fixture
def chain(tmp_path):
    cross = simulate_cross(np.random.default_rng(0), rows=200, traits=6, edges=0, qtls_per_trait=0)
    values = 0.6 * (cross.values + cross.genotypes[:, 5:60:10]).cumsum(axis=1)
    markers = [f"m{m}" for m in range(cross.genotypes.shape[1])]
    write_csv(
        tmp_path / "traits.csv", ["plant", *NAMES], ([i, *row] for i, row in enumerate(values))
    )
    calls = ([i, *row] for i, row in enumerate(cross.genotypes))
    write_csv(tmp_path / "genotypes.csv", ["plant", *markers], calls)
    write_csv(tmp_path / "qtls.csv", ["trait", "marker"], zip(NAMES, markers[5:60:10], strict=True))
    return tmp_path


@pytest.mark.parametrize("listed", [True, False])
def test_a_cross_becomes_tables_a_graph_and_a_report(chain, listed):
    qtls = ["--qtls", chain / "qtls.csv"] * listed
    out = chain / "out"
    network(chain / "traits.csv", "--genotypes", chain / "genotypes.csv", *qtls, "--out", out)
    assert dict(list(edges(out).items())[:5]) == dict.fromkeys(pairwise(NAMES), "true")
    assert read_table(out / "edges.csv").numbers("coefficient")[:5] == pytest.approx(1, abs=0.25)
    assert nx.has_path(nx.read_graphml(out / "network.graphml"), "QTL m5", "sweetness")
    assert "'=1+1" in (out / "edges.csv").read_text()
    page = (out / "report.html").read_text()
    assert "<b>ester" not in page
    assert "m5 → &lt;b&gt;ester" in page


def test_noise_gives_an_empty_table_and_says_so(tmp_path):
    write_csv(
        tmp_path / "noise.csv", list("abcdefgh"), np.random.default_rng(0).normal(size=(50, 8))
    )
    assert "Edges: 0" in network(tmp_path / "noise.csv", "--out", tmp_path).output
    assert (tmp_path / "edges.csv").read_text().count("\n") == 1
    assert "No pair of traits" in (tmp_path / "report.html").read_text()


def test_qtls_need_genotypes(chain):
    with pytest.raises(UserError, match="Add --genotypes"):
        network(chain / "traits.csv", "--qtls", chain / "qtls.csv", "--out", chain / "out")


def test_the_published_simulation_is_recovered_better_than_by_qdg(data, tmp_path):
    folder = data / "tables" / "qtl_acyclic"
    options = ["--genotypes", folder / "genotypes.csv", "--qtls", folder / "trait_qtl.csv"]
    network(folder / "phenotypes.csv", *options, "--out", tmp_path)
    table, found = read_table(folder / "true_edges.csv"), edges(tmp_path)
    truth = set(zip(table.texts("source"), table.texts("target"), strict=True))
    assert sum(pair in truth or pair[::-1] in truth for pair in found) >= max(88, 0.9 * len(found))
    assert sum(found.get(pair) == "true" for pair in truth) >= 87


def test_tomato_sweetness_hangs_on_sugars_and_sourness_on_acids(data, tmp_path):
    network(data / "tables" / "flavor" / "tomato.csv", "--out", tmp_path)
    assert {("glucose", "sweetness"), ("citric", "sour")} <= edges(tmp_path).keys()


def test_a_rating_that_loses_its_chemistry_to_other_ratings_is_named(data, tmp_path):
    result = network(data / "tables/flavor/blueberry.csv", "--out", tmp_path)
    assert "'sweetness' goes with 'Soluble solids', but here only through 'sour'" in result.stderr
    assert "but here only through" in (tmp_path / "report.html").read_text()


def test_a_file_is_no_folder_to_write(chain):
    with pytest.raises(UserError, match=r"is a file\. Give --out a folder"):
        network(chain / "traits.csv", "--out", chain / "qtls.csv")
