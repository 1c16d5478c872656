import numpy as np
import pytest

from flavorlab.analyses.network.genotypes import fill_dosages, read_dosages
from flavorlab.analyses.network.loading import load_study
from flavorlab.analyses.network.roles import Columns
from flavorlab.analyses.network.simulation import simulate_cross
from flavorwatch.errors import UserError
from flavorwatch.tables.table import Table

ROWS = 60
IDS = [f"P{row}" for row in range(ROWS)]


def table(source="traits.csv", **columns):
    cells = tuple([str(cell).replace("nan", "") for cell in column] for column in columns.values())
    return Table(source, tuple(columns), cells, tuple(range(2, len(cells[0]) + 2)))


def noise(count=2):
    return dict(zip("abcdef", np.random.default_rng(0).normal(size=(count, ROWS)), strict=False))


def calls():
    return dict(zip(("m1", "m2"), np.random.default_rng(0).integers(1, 4, (2, ROWS)), strict=True))


def test_names_suggest_roles_and_options_overrule_them():
    names = ("hexanal", "Taste_sour", "overallLiking", "Brix", "panel", "sweetener")
    traits = table(number=range(ROWS), **dict(zip(names, noise(6).values(), strict=True)))
    study = load_study(traits, Columns()).study
    tiers = dict(zip(study.traits, study.tiers, strict=True))
    assert tiers == {"hexanal": 0, "Taste_sour": 2, "overallLiking": 2, "Brix": 1, "sweetener": 0}
    named = Columns(sensory=["HEXANAL"], metabolites=["brix", "panel"], ignore=["sweetener"])
    assert load_study(traits, named).study.tiers.tolist() == [2, 2, 2, 0, 0]
    with pytest.raises(UserError, match="'hexanal' is given two roles"):
        load_study(traits, Columns(sensory=["hexanal"], covariates=["Hexanal"]))


def test_useless_columns_are_left_out_by_name():
    good = noise()
    rare = np.where(np.arange(ROWS) < 5, good["a"], np.nan)
    loaded = load_study(table(**good, flat=[0.1] * ROWS, twin=2 * good["a"], rare=rare), Columns())
    assert loaded.study.traits == ("a", "b")
    assert [note.split(": ")[1] for note in loaded.notes] == ["'rare'.", "'flat'.", "'twin'."]


@pytest.mark.parametrize(
    ("log", "logged"), [(None, {"tail"}), (True, {"tail", "even"}), (False, set())]
)
def test_logs_are_taken_of_skewed_metabolites_unless_told_otherwise(log, logged):
    a, b, c = noise(3).values()
    tail = np.r_[0, 10 ** a[1:]]
    loaded = load_study(table(tail=tail, even=10 + b, signed=c, sour=10**b), Columns(), log=log)
    assert loaded.logged == logged
    assert np.diff(loaded.study.values[1:, 0]) == pytest.approx(
        np.diff((a if logged else tail)[1:])
    )


@pytest.mark.parametrize(
    "batch", [np.arange(ROWS) % 3, np.array(list("xyz") * 20), np.linspace(0, 1, ROWS)]
)
def test_a_covariate_takes_its_correlation_away(batch):
    shift = batch * 20 if batch.dtype.kind == "f" else 8 * (np.arange(ROWS) % 3 == 1)
    traits = table(batch=batch, **{name: column + shift for name, column in noise().items()})
    plain, corrected = (load_study(traits, Columns(covariates=c)).study for c in ([], ["batch"]))
    assert np.corrcoef(plain.values.T)[0, 1] > 0.9
    assert abs(np.corrcoef(corrected.values.T)[0, 1]) < 0.3
    assert corrected.lost_df == (1 if batch.dtype.kind == "f" else 2)


def test_a_common_cause_is_pointed_out_until_it_is_a_covariate():
    dilution, *own = np.random.default_rng(0).normal(size=(13, ROWS))
    traits = table(dilution=dilution, **{f"t{j}": 2 * dilution + x for j, x in enumerate(own)})
    for named, warned in (
        (Columns(ignore=["dilution"]), True),
        (Columns(covariates=["dilution"]), False),
    ):
        assert ("move together" in " ".join(load_study(traits, named).notes)) == warned


def test_the_judges_of_one_genotype_are_one_individual():
    scores = {name: np.r_[column - 1, column + 1] for name, column in noise().items()}
    traits = table(genotype=IDS * 2, judge=["J1"] * ROWS + ["J2"] * ROWS, **scores)
    values = load_study(traits, Columns(covariates=["judge"])).study.values
    assert values[:, 0] == pytest.approx(noise()["a"] - noise()["a"].mean())


def test_genotypes_are_matched_by_id_and_strangers_are_named():
    backwards = {name: column[::-1] for name, column in calls().items()}
    genotypes = table("g.csv", line=["other", *(i.lower() for i in IDS[-2::-1])], **backwards)
    qtls = table("q.csv", trait=["A", "a", "b", "z"], marker=["M1", "m1", "m9", "m2"])
    loaded = load_study(table(line=IDS, **noise()), Columns(), genotypes, qtls)
    (locus,) = loaded.study.qtls[0]
    assert locus.terms[:, 0] == pytest.approx(calls()["m1"][:-1] - calls()["m1"][:-1].mean())
    assert [note.split(": ")[1] for note in loaded.notes] == ["'P59'.", "'other'.", "'z'.", "'m9'."]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"line": range(ROWS)}, r"Only 0 ids of traits.csv \('P0'.* g.csv \('0'"),
        ({"line": ["P1", *IDS[1:]]}, "line 3.*'P1' is there twice"),
        ({"m1": [-9, *calls()["m1"][1:]]}, "codes '-9', '1'"),
        ({"m1": ["A", "het"] * 30}, "line 3, column 'm1': 'HET' is no genotype"),
        ({"m1": ["AA", "CG"] * 30}, "alleles 'A', 'C', 'G'"),
        ({"m1": [1] * ROWS, "m2": [""] * ROWS}, "No marker in g.csv varies"),
    ],
)
def test_bad_genotypes_are_named(changes, message):
    genotypes = table("g.csv", **{"line": IDS, **calls(), **changes})
    with pytest.raises(UserError, match=message):
        load_study(table(line=IDS, **noise()), Columns(), genotypes)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (noise(1), "1 numeric trait columns"),
        ({**noise(1), "b": [3] * ROWS}, "fewer than two traits that vary.*'b'"),
        ({"b": [3] * ROWS, "c": [4] * ROWS}, "fewer than two traits that vary"),
        ({name: column[:9] for name, column in noise().items()}, "9 individuals"),
    ],
)
def test_too_little_data_is_refused(columns, message):
    with pytest.raises(UserError, match=message):
        load_study(table(**columns), Columns())


@pytest.mark.parametrize(
    "codes", ["0 1 2 NA", "A H B -", "aa ab bb --", "C/C T/C T/T ./.", "0/0 0|1 1/1 ."]
)
def test_the_usual_genotype_codes_give_the_same_dosages(codes):
    dosages = read_dosages(table(m=codes.split()), ["m"])
    np.testing.assert_array_equal(dosages[:, 0], [0, 1, 2, np.nan])


def test_a_missing_genotype_is_predicted_from_its_neighbours():
    rng = np.random.default_rng(0)
    truth = simulate_cross(rng, rows=200, traits=1, edges=0).genotypes * 1.0
    gaps = rng.random(truth.shape) < 0.1
    filled = fill_dosages(np.where(gaps, np.nan, truth))
    assert (filled[~gaps] == truth[~gaps]).all()
    assert np.corrcoef(filled[gaps], truth[gaps])[0, 1] > 0.75


def test_ids_and_dosages_are_read_as_a_data_frame_writes_them():
    dosages = {name: [f"{code:.0E}" for code in codes] for name, codes in calls().items()}
    genotypes = table("genotypes.csv", id=np.arange(ROWS, dtype=float), **dosages)
    loaded = load_study(table(id=range(ROWS), **noise()), Columns(), genotypes)
    dosage = calls()["m1"]
    assert loaded.to_scan[0].terms[:, 0] == pytest.approx(dosage - dosage.mean())


def test_rows_without_an_id_are_not_one_individual():
    traits = table(id=[*IDS[:50], *["NA"] * 10], **noise())
    assert len(load_study(traits, Columns()).study.values) == ROWS


def test_a_qtl_list_that_pairs_nothing_is_refused():
    traits, genotypes = table(id=IDS, **noise()), table(id=IDS, **calls())
    with pytest.raises(UserError, match="no row with both"):
        load_study(traits, Columns(), genotypes, table(trait=[""], marker=["m1"]))
