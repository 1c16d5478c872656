import pytest
from support import orchard

from flavorlab.data.dataset import load_datasets
from flavorlab.data.source import Source
from flavorlab.estimators.entry import Task
from flavorwatch.errors import UserError
from flavorwatch.tables.writing import write_csv


def load(tmp_path, targets=("liking",), count=60, columns=None, **options):
    table = orchard.write_table(tmp_path / "t.csv", count, **(columns or {}))
    return load_datasets(table, targets, **options)


def test_targets_groups_ids_and_ignored_columns_are_no_inputs(tmp_path):
    columns = {"panel": [1, 2, 3] * 20, "fruit_id": range(60)}
    liking, stage = load(tmp_path, ["Liking", "stage"], 60, columns, ignore=["brix"], group="panel")
    assert liking.inputs == stage.inputs == orchard.COMPOUNDS
    assert (liking.task, stage.task) == (Task.REGRESSION, Task.CLASSIFICATION)
    assert liking.sample_count == 3


def test_rows_that_share_a_sample_id_are_replicates(tmp_path):
    (dataset,) = load(tmp_path, columns={"Sample ID": [n // 3 for n in range(60)]})
    assert (dataset.sample_count, dataset.grouped_by) == (20, "Sample ID")


def test_labels_are_read_as_people_type_them(tmp_path):
    (dataset,) = load(
        tmp_path, ["stage"], columns={"stage": ["Ripe", "ripe", "ripe", "green", "NA", ""] * 10}
    )
    assert dataset.target.tolist() == ["ripe", "ripe", "ripe", "green"] * 10
    assert dataset.lines[:5].tolist() == [2, 3, 4, 5, 8]
    (dataset,) = load(tmp_path, ["stage"], columns={"stage": [1, 2.0, None] * 20}, classify=True)
    assert dataset.target.tolist() == ["1", "2"] * 20


def test_a_copy_of_the_target_and_a_half_text_column_are_noted(tmp_path):
    columns = {"score": orchard.samples(60)[1] / 10, "hexanal": [1.5, 2.5, "see notes"] * 20}
    notes = " ".join(load(tmp_path, columns=columns)[0].notes)
    assert "'score' all but equals" in notes
    assert "'hexanal' is no input" in notes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"hexanal": [1.5] * 59 + ["oops"]}}, "line 61, column 'hexanal'"),
        ({"columns": {"liking": [5] * 60}}, "'liking' is constant"),
        ({"columns": {"liking": [*range(45), *["lost"] * 15]}}, "line 47, column 'liking'"),
        ({"count": 9}, "Too few rows.* 9 "),
        ({"targets": ["likeing"]}, "no column 'likeing'"),
        ({"ignore": ["pH"]}, "no column 'pH'"),
        ({"group": "liking"}, "both the target and the group"),
        ({"group": "lot", "columns": {"lot": ["a", "b"] * 30}}, "Too few groups"),
        ({"group": "lot", "columns": {"lot": ["a", "b", "c", ""] * 15}}, "line 5.*no group"),
        ({"columns": {"liking": ["low", "high"] * 29 + ["hihg"] * 2}}, r"'hihg' \(2\)"),
    ],
)
def test_bad_input_is_named(tmp_path, options, message):
    with pytest.raises(UserError, match=message):
        load(tmp_path, **options)


@pytest.mark.parametrize("header", ["sample", "Genotype", "tree_id"])
@pytest.mark.parametrize("target", ["liking", "stage"])
def test_rows_that_repeat_an_id_and_its_target_are_replicates(tmp_path, header, target):
    liking = orchard.samples(20)[1].repeat(3)
    ids = [*(n // 3 for n in range(58)), None, None]
    columns = {header: ids, "liking": liking, "stage": orchard.stages(liking)}
    (dataset,) = load(tmp_path, [target], columns=columns)
    assert (dataset.sample_count, dataset.grouped_by) == (22, header)
    assert header not in dataset.inputs


@pytest.mark.parametrize("target", ["liking", "stage"])
def test_a_genotype_that_was_rated_anew_is_named_but_not_grouped(tmp_path, target):
    (dataset,) = load(tmp_path, [target], columns={"genotype": [f"G{n % 9}" for n in range(60)]})
    assert dataset.groups is None
    assert "share their value of: 'genotype'" in " ".join(dataset.notes)


def test_an_id_that_is_the_class_makes_no_groups(tmp_path):
    columns = {"variety": ["a", "b", "c"] * 20, "stage": ["x", "y", "z"] * 20}
    assert load(tmp_path, ["stage"], columns=columns)[0].groups is None


def test_the_row_numbers_of_a_sorted_table_are_no_input(tmp_path):
    rows = [(n + 1, n % 7, 2.5 * n) for n in range(20)]
    write_csv(tmp_path / "t.csv", ["No.", "hexanal", "liking"], rows)
    (dataset,) = load_datasets(tmp_path / "t.csv", ["liking"])
    assert dataset.inputs == ("hexanal",)
    assert dataset.notes == ("Taken as ids, not as inputs: 'No.'.",)


def test_other_ratings_a_coded_class_and_an_empty_column_are_noted(tmp_path):
    columns = {"stage": ["a", "b", "c"] * 20, "code": [2, 3, 1] * 20, "hexanal": [None] * 60}
    notes = " ".join(load(tmp_path, ["stage"], columns=columns)[0].notes)
    assert "not as inputs: 'liking'" in notes
    assert "'code' all but equals" in notes
    assert "Empty, and so no inputs: 'hexanal'" in notes


def test_ratings_and_batches_are_named_and_left_out_but_measurements_stay(tmp_path):
    strangers = ["sour", "Umami", "intensity", "acid taste", "aroma (0-9)", "panel", "harvest year"]
    measured = ["pH", "TA", "aroma volatiles", "linalool odor activity", "sweet note (µg/kg)"]
    columns = {name: [1.5, 3.5, 2.5] * 20 for name in strangers + measured}
    (dataset,) = load(tmp_path, columns=columns)
    assert set(dataset.inputs) == {*load(tmp_path)[0].inputs, *measured}
    assert dataset.rows.shape[1] == len(dataset.inputs)
    assert all(repr(name) in dataset.notes[0] for name in strangers)


@pytest.mark.parametrize("option", ["keep", "bench"])
def test_a_rating_that_is_named_on_purpose_is_an_input(tmp_path, option):
    table = orchard.write_table(tmp_path / "t.csv", 60, sour=[1, 3, 2] * 20, umami=[2, 1] * 30)
    (dataset,) = Source(table, **{option: ["Sour"]}).load(["liking"]).datasets
    assert {"sour", "umami"} & set(dataset.inputs) == {"sour"}
    with pytest.raises(UserError, match="'liking' cannot be an input"):
        Source(table, **{option: ["liking"]}).load(["liking"])


def test_a_table_of_ratings_alone_is_refused_with_the_remedy(tmp_path):
    write_csv(tmp_path / "t.csv", ["sour", "liking"], [(n % 7, 2.5 * n) for n in range(20)])
    with pytest.raises(UserError, match=r"no measurements.*--keep"):
        load_datasets(tmp_path / "t.csv", ["liking"])
