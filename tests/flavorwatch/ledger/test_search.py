from dataclasses import replace

import pytest
from support.wall import NOON, Wall


def found(wall, query, most=9):
    with wall.store.reading() as state:
        return [state.runs.get(key).sample_id for key in state.search.run_ids(query, most)]


@pytest.fixture(scope="module")
def wall(tmp_path_factory):
    wall = Wall(tmp_path_factory.mktemp("search"))
    wall.put(
        wall.run("L-42", values={"supplier": "Cítricos del Sur", "lot": "7"}),
        wall.run("L-420", values={"supplier": 'The "Grove"', "lot": "77"}),
        wall.run("柠檬油", source={"file_name": "tray_09.CDF"}),
    )
    return wall


@pytest.mark.parametrize(
    ("query", "samples"),
    [
        ("l_42", ["L-42", "L-420"]),
        ("mzml", ["L-420", "L-42"]),
        ("7", ["L-42"]),
        ("CITRICOS 42", ["L-42"]),
        ('"grove', ["L-420"]),
        ("ray_09.cdf", ["柠檬油"]),
        ("柠檬油", ["柠檬油"]),
        ("sur OR grove", []),
        ("% * '", []),
    ],
)
def test_runs_are_found_by_whole_words_first_and_then_by_age(wall, query, samples):
    assert found(wall, query) == samples


def test_a_relabelled_run_leaves_its_old_name_and_runs_may_share_a_time(tmp_path):
    wall = Wall(tmp_path)
    (key, run), other = wall.run("a", NOON, values={"lot": "old"}), wall.run("b", NOON)
    wall.put((key, run), other)
    wall.put((key, replace(run, values={"lot": "new"})))
    assert (found(wall, "old"), found(wall, "new")) == ([], ["a"])
    assert sorted(found(wall, "mzml")) == ["a", "b"]
    assert len(found(wall, "mzml", most=1)) == 1
