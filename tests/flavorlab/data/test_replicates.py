import numpy as np
import pytest
from support import orchard

import flavorlab
from flavorlab.data.dataset import load_datasets
from flavorlab.data.replicates import near_copies, tie_replicates

RNG = np.random.default_rng(0)
SAMPLES = np.arange(40).repeat(3)
LABELS = RNG.permutation(list("abcdefgh") * 5)[SAMPLES]
UNRELATED = RNG.lognormal(size=(120, 20))
COPIES = orchard.samples(40)[0][SAMPLES] * RNG.lognormal(0, 0.05, (120, 21))


def same_groups(groups, expected=SAMPLES):
    return len(set(groups)) == len(set(expected)) == len({*zip(groups, expected, strict=True)})


@pytest.mark.parametrize(
    "pattern", ["S{}_rep{}", "S{} Replicate {}", "S{}inj{}", "fruit-{}-{}", "S{}_r{}.mzML"]
)
def test_names_that_differ_in_their_endings_are_tied(pattern):
    names = np.array([pattern.format(n // 3, n % 3 + 1) for n in range(120)])
    assert same_groups(tie_replicates({"file": names}, UNRELATED, [LABELS]).groups)


def test_named_replicates_need_not_share_their_rating():
    names, ratings = np.array([f"S{n // 3}_rep{n % 3}" for n in range(120)]), np.arange(120.0)
    assert same_groups(tie_replicates({"id": names}, UNRELATED, [ratings]).groups)
    assert tie_replicates({"id": np.char.replace(names, "rep", "")}, UNRELATED, [ratings]).by == ""


def test_the_numbered_samples_of_a_class_are_not_tied():
    names = np.array([f"{label}_rep{n}" for n, label in enumerate(LABELS)])
    assert tie_replicates({"id": names}, UNRELATED, [LABELS]).groups is None


def test_unnamed_copies_are_tied_whatever_the_size_of_their_injections():
    sizes = np.random.default_rng(1).lognormal(0, 0.3, (120, 1))
    assert same_groups(near_copies(COPIES * sizes, [LABELS]))


def test_a_single_repeated_row_is_tied():
    assert same_groups(near_copies(UNRELATED[[*range(50), 7]], []), [*range(50), 7])


def test_tight_classes_a_continuum_and_a_steady_column_are_no_copies():
    rng, labels = np.random.default_rng(0), np.repeat(list("abcdef"), 4)
    tight = UNRELATED[np.arange(24) // 4] * rng.lognormal(0, 0.02, (24, 20))
    line = np.exp(rng.normal(size=(80, 1)) * rng.normal(size=12) + rng.normal(0, 0.02, (80, 12)))
    steady = np.column_stack([UNRELATED, 2012 + np.arange(120) // 30])
    assert near_copies(tight, [labels]) is near_copies(line, []) is near_copies(steady, []) is None


def table(path, **columns):
    columns = (
        {"kind": LABELS} | dict(zip(map("c{}".format, range(21)), COPIES.T, strict=True)) | columns
    )
    return orchard.write_columns(path, columns)


def test_copies_stay_together_under_a_group_that_would_part_them(tmp_path):
    (dataset,) = load_datasets(table(tmp_path / "t.csv", vial=range(120)), ["kind"], group="vial")
    assert same_groups(dataset.groups)
    assert len(set(dataset.individuals)) == 120


def test_shuffled_triplicates_score_as_chance_and_are_withheld(tmp_path):
    path = table(tmp_path / "t.csv", sample=[f"S{n // 3}_rep{n % 3 + 1}" for n in range(120)])
    bundle = flavorlab.train(path, "kind", tmp_path / "m", model="shrinkage-lda")
    assert bundle.manifest.predictors[0].accuracy["accuracy"] < 0.3
    assert bundle.predict({f"c{n}": COPIES[:1, n] for n in range(21)})[0][0].status == "withheld"
