import pytest
import xlsxwriter
from support.lab import METHOD, flavorwatch

from flavorwatch.errors import UserError
from flavorwatch.method.loading import load_method, parse_method
from flavorwatch.method.specification_table import read_specifications

OLD = f"""# The lab's own words
{METHOD}
[[specification]]
compound = "linalool"
max = 95  # by law

[[specification]]
product = "Lemon"
compound = "linalool"
min = 1
"""


@pytest.fixture
def imported(tmp_path):
    def run(table, *options):
        (tmp_path / "old.toml").write_text(OLD)
        (tmp_path / "limits.csv").write_text(table, encoding="utf-8")
        files = tmp_path / "old.toml", tmp_path / "limits.csv"
        flavorwatch("method", "specifications", *files, "--out", tmp_path / "new.toml", *options)
        specifications = load_method(tmp_path / "new.toml").specifications
        return [each.model_dump(exclude_defaults=True) for each in specifications]

    return run


def test_a_row_takes_the_place_of_the_limits_on_the_same_thing(imported, tmp_path):
    table = (
        "Product;Customer;Analyte;Minimum;Max.;Unit;Notes\n"
        "lemon;;78-70-6;20,5;80;mg/L;\n"
        "lemon;007;Linalool;;0,3;area %;by letter\n"
    )
    lemon = {"product": "Lemon", "compound": "linalool"}
    assert imported(table) == [
        {"compound": "linalool", "max": 95},
        lemon | {"min": 20.5, "max": 80, "unit": "mg/L"},
        lemon | {"customer": "007", "quantity": "area_percent", "max": 0.3},
    ]
    assert all(each in (tmp_path / "new.toml").read_text() for each in ("own words", "by law"))
    assert len(imported(table, "--replace", "--force")) == 2


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("compound,min,maxx\nlinalool,1,2", "line 1: .*Did you mean 'max'"),
        ("compound,min\nlinalool,1\nlinalol oxid,2", "line 3: .*not a compound"),
        ("compound,min,max\nlinalool,3,2", "line 2: min is above max"),
        ("compound,min,max\nlinalool,,", "line 2: .*Give min or max"),
        ("compound,max\nlinalool,<0.1", "line 2, column 'max'"),
        ("compound,min,max\nlinalool,1,#N/A", "line 2, column 'max': #N/A"),
        ("compound,max (%)\nlinalool,1", "line 2: % may be"),
        ("compound,max,quantity\nlinalool,1,weight", "line 2: quantity"),
        ("compound,max\nlinalool,1\nLinalool,2", "line 3: line 2 has other limits"),
    ],
)
def test_a_wrong_table_is_refused_whole(imported, tmp_path, table, message):
    with pytest.raises(UserError, match=message):
        imported(table + "\n")
    assert not (tmp_path / "new.toml").exists()


@pytest.mark.parametrize(("shown", "is_read"), [("0%", False), ("0.0 %", False), ('0.0"%"', True)])
def test_a_limit_that_shows_as_60_percent_is_not_taken_for_0_6(tmp_path, shown, is_read):
    path, method = tmp_path / "limits.xlsx", parse_method(METHOD, "method")
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["compound", "quantity", "min"])
        sheet.write_row(
            1, 0, ["linalool", "area percent", 0.6], book.add_format({"num_format": shown})
        )
    if is_read:
        assert [each.min for each in read_specifications(path, method)] == [0.6]
    else:
        with pytest.raises(UserError, match="cell C2: a percentage"):
            read_specifications(path, method)
