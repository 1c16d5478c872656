import csv
import re

import numpy as np
import pytest
from support import orchard

from flavorwatch.cli.models import models, predict
from flavorwatch.errors import UserError
from flavorwatch.scoring.readings import Readings
from flavorwatch.tables.writing import write_csv

ROWS = orchard.samples(60)[0][:, :-1]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return orchard.bundle(tmp_path_factory.mktemp("shipped") / "fruit", description="For fruit")


def predicted(model, table, unit=None):
    predict(table, [str(model.folder)], table.with_name("out.csv"), unit)
    return list(csv.DictReader(table.with_name("out.csv").read_text().splitlines()))


def values(model, table, unit=None):
    return [float(row["value"]) for row in predicted(model, table, unit)]


def test_each_row_gets_its_prediction_beside_its_name(model, tmp_path):
    rows = predicted(model, orchard.write_table(tmp_path / "t.csv", status=["=1+1"] * 60))
    assert float(rows[7]["value"]) == model.score(Readings(ROWS[7]))[0].value
    assert (rows[7]["line"], rows[7]["name"], rows[7]["status"]) == ("9", "fruit 7", "ok")
    assert rows[7]["table_status"] == "'=1+1"


def test_order_case_and_units_of_columns_change_nothing(model, tmp_path):
    expected = values(model, orchard.write_table(tmp_path / "t.csv"))
    names = [name.upper() for name in orchard.COMPOUNDS[::-1]]
    write_csv(tmp_path / "u.csv", [f"{name} (µg/g)" for name in names], ROWS[:, ::-1] / 1000)
    write_csv(tmp_path / "v.csv", names, ROWS[:, ::-1] / 1000)
    np.testing.assert_allclose(values(model, tmp_path / "u.csv"), expected)
    np.testing.assert_allclose(values(model, tmp_path / "v.csv", "mg/kg"), expected)
    assert {row["status"] for row in predicted(model, tmp_path / "v.csv")} == {"withheld"}


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (["a", "b"], "none of the model's inputs"),
        (["linalool (ng/mL)", "b"], "cannot become"),
        (["linalool area", "b"], "as amount in ng/g"),
        (["Ethyl butyrate", "105-54-4"], "takes one column"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(model, tmp_path, header, message):
    write_csv(tmp_path / "t.csv", header, [[1, 2]])
    with pytest.raises(UserError, match=message):
        predicted(model, tmp_path / "t.csv")


def test_only_an_earlier_result_is_overwritten(model, tmp_path):
    table = orchard.write_table(tmp_path / "t.csv")
    before = table.read_bytes()
    assert predicted(model, table) == predicted(model, table)
    with pytest.raises(UserError, match="not an earlier result"):
        predict(table, [str(model.folder)], table)
    assert table.read_bytes() == before


def test_models_lists_and_describes(model, capsys, monkeypatch):
    monkeypatch.setattr("flavorwatch.scoring.shipped.SHIPPED", model.folder.parent)
    models()
    assert capsys.readouterr().out.split("\n")[2].split() == [
        "fruit",
        "real",
        "liking",
        "For",
        "fruit",
    ]
    models("fruit")
    described = capsys.readouterr().out
    assert all(text in described for text in (model.version, "90% interval", "amount in ng/g"))


def test_it_sums_up_against_true_values_and_warns_if_they_disagree(model, tmp_path, capsys):
    predicted(model, orchard.write_table(tmp_path / "t.csv"))
    said = capsys.readouterr()
    assert re.search(r"fruit, liking: 60 true values, bias .*RMSE .*coverage \d+%", said.out)
    assert not said.err
    predicted(model, orchard.write_table(tmp_path / "t.csv", liking=orchard.samples(60)[1] + 30))
    assert "60 of 60 true values lie outside" in capsys.readouterr().err
    assert predicted(model, orchard.write_table(tmp_path / "t.csv", liking=["good"] * 60))
    assert "not compared with its true values" in capsys.readouterr().err


def test_a_mapping_or_a_data_frame_is_scored_as_a_table_is(model):
    class Frame:
        columns = orchard.COMPOUNDS

        def __getitem__(self, name):
            return mapping[name]

    mapping = dict(zip(orchard.COMPOUNDS, ROWS.T, strict=True)) | {"ester 16": [None] * 60}
    expected = [model.score(Readings(np.append(row[:-1], np.nan))) for row in ROWS]
    assert model.predict(mapping) == model.predict(Frame()) == expected
    with pytest.raises(UserError, match="columns of one length"):
        model.predict(mapping | {"hexanal": [1.0]})
