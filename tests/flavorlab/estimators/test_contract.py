"""What every model of the registry must do, on a small simulated table with the usual blemishes."""

import numpy as np
import pytest

from flavorlab.estimators.entry import Task
from flavorlab.estimators.registry import entries
from flavorlab.export.convert import export_model
from flavorlab.validation.fitting import fit_model, predict_rows
from flavorwatch.scoring.session import Session

TRAINING = 48
INPUTS = ("glucose", "citric acid", "linalool", "hexanal", "never detected", "never measured")


def simulated_table():
    random = np.random.default_rng(0)
    rows = (
        random.lognormal(sigma=0.4, size=(120, len(INPUTS))) * [30, 4, 1, 900, 0, np.nan]
    ).round(1)
    rating = 50 + 20 * np.log(rows[:, 0] / 30) + random.normal(size=len(rows))
    rows[::11, 2] = np.nan
    rows[::7, 3] = 0
    return rows, rating


@pytest.mark.parametrize(
    "entry",
    [entry for task in Task for entry in entries(task).values()],
    ids=lambda entry: f"{entry.task}-{entry.name}",
)
def test_a_model_learns_repeats_itself_and_exports(entry):
    rows, target = simulated_table()
    untouched, classes = rows.copy(), None
    if entry.task is Task.CLASSIFICATION:
        target = np.where(target > 50, "ripe", "green")
        classes = np.unique(target)
    training = rows[:TRAINING], target[:TRAINING], np.arange(TRAINING) // 2
    model, twin = (fit_model(entry.build(1), *training) for _ in range(2))
    predicted = predict_rows(model, rows, classes)

    if classes is None:
        assert np.mean((predicted - target)[TRAINING:] ** 2) < 0.6 * target.var()
    else:
        assert np.mean((classes[predicted.argmax(axis=1)] == target)[TRAINING:]) > 0.7
    np.testing.assert_array_equal(rows, untouched)
    np.testing.assert_allclose(predict_rows(twin, rows, classes), predicted, atol=1e-9)
    np.testing.assert_allclose(predict_rows(model, rows[-1:], classes), predicted[-1:], atol=1e-4)
    exported = Session(export_model(model, len(INPUTS))).run(rows)
    np.testing.assert_allclose(exported, predicted.reshape(len(rows), -1), atol=1e-3)
