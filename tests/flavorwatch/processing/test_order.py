"""The same files and sheets give the same views, in any order and however often they come."""

import random

import pytest
from support.lab import Lab

from flavorwatch.processing.importing import add_sheet, load_sheet
from flavorwatch.processing.recording import add_arrival

VIEWS = {
    "runs": "EXCLUDE (processed_at)",
    "samples": "EXCLUDE (changed_at)",
    **dict.fromkeys(["compounds", "sample_compounds", "checks", "control_points"], ""),
}


def current_views(lab):
    return {
        view: sorted(lab.query(f"SELECT * {columns} FROM {view}"), key=repr)
        for view, columns in VIEWS.items()
    }


def random_sequence(lab, rng):
    """Write runs of every role, sound and not, with pauses of hours and days, and their sheets."""
    rows, runs, minute = [], [], 0
    for number in range(24):
        minute += rng.choices([20, 900, 8000], [20, 2, 1])[0]
        role = rng.choices(["sample", "qc", "blank", "calibration"], [4, 3, 2, 3])[0]
        known = rng.choice([10, 50, 100]) if role in ("qc", "calibration") else ""
        holds = {"sample": 30, "blank": rng.choice([0, 0, 10])}.get(role, known)
        error = rng.choice([1, 1, 1, 0.5]) if role == "qc" else 1
        standard = rng.choices([1, 0], [12, 1])[0]
        runs.append(lab.write(f"r{number}", holds * error, minute=minute, standard=standard))
        rows.append(f"r{number},{role}{rng.randrange(8)},{role},{known}")
    header = "file,sample_id,role,linalool\n"
    texts = [header + "\n".join(part) for part in (rows[:12], rows[12:])]
    texts += [f"{header}r{rng.randrange(24)},late,sample,", "sample_id,brix\nsample1,5\nsample2,6"]
    return runs, [lab.write_sheet(text) for text in texts]


@pytest.mark.parametrize("seed", range(4))
def test_any_order_gives_the_views_that_all_at_once_gives(tmp_path, seed):
    rng, reference = random.Random(seed), Lab(tmp_path / "reference")
    runs, sheets = random_sequence(reference, rng)
    arrivals = {path: reference.arrival(path) for path in runs}
    with reference.writer.change("test", "all at once") as change:
        for sheet in sheets:
            add_sheet(change, load_sheet(sheet))
        for arrival in arrivals.values():
            add_arrival(change, arrival)

    lab = Lab(tmp_path / "shuffled")
    paths = [*runs, *sheets, *rng.sample(runs, 3), sheets[0]]
    for path in rng.sample(paths, len(paths)):
        if rng.random() < 0.1:
            lab.reopen()
        if path in arrivals:
            lab.writer.record([arrivals[path]], "test", "a file arrived")
        else:
            lab.import_sheet(path)
    expected = current_views(reference)
    assert len(expected["runs"]) == len(runs)
    assert current_views(lab) == expected
