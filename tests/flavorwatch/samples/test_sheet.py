import pytest

from flavorwatch.errors import UserError
from flavorwatch.samples.keys import file_key, file_stem
from flavorwatch.samples.patterns import check_pattern, row_from_name
from flavorwatch.samples.sheet import Role, SheetRow, checked_value, read_sheet

ROWS = (
    SheetRow("a.D", "007", None, {"lot": "1.10", "Brix": "10.5"}),
    SheetRow("b.D", "std", Role.CALIBRATION, {"linalool": "1250"}),
    SheetRow(None, "c", Role.SAMPLE, {"lot": "2", "Brix": "<LOD"}),
)
CLEAN = (
    "file,sample_id,role,lot,Brix,linalool\n"
    "a.D,007,,1.10,10.5,\nb.D,std,calibration,,,1250\n,c,sample,2,<LOD,\n"
)


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "sheet.csv").write_text(text, encoding="utf-8")
        return read_sheet(tmp_path / "sheet.csv").rows

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN + "A.mzML,007,,,10.50,\n",
        "Operator;R;Date;today;Column;DB-5\nData File;Sample Name;Type;lot;Brix;linalool\n"
        "a.D;007;;1.10;10,50;NA\nb.D;std;Std 1;;;1.250,0\n;c;Unknown;2;<LOD;\n",
    ],
)
def test_a_sheet_as_labs_type_it_is_stored_as_the_clean_one(read, text):
    assert read(text) == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,role\na,blank\nb,blnak", "3: 'blnak' is not a role. Did you mean 'blank'"),
        ("file,role\na,Control Sample", "2: 'Control Sample' is not a role. Write qc if"),
        ("file,rol\na,blank\nb,sample", "1: the column 'rol' holds roles"),
        ("run,role\na,sample\nb,blank", "1: no column is named file or sample_id"),
        ("file,role\na,qc\n,blank", "3: the row has no file"),
        ("file,role\na.D,qc\nA.cdf,blank", "3: 'A.cdf' is also on line 2, with another role"),
        ("sample_id,brix\na,9\na,10", "3: .*another brix"),
        ("file,role\n2.20223E+08,qc", "2: a spreadsheet rounded"),
        ("file,dilution\na,0", "2, column 'dilution': .*above 0"),
        ("file,dilution\na,1:10", "2, .*Write 10 for tenfold"),
        ("file,sample mass\na,500", r"2, .*sample mass \(g\)"),
        ("file,sample mass (g)\na,heavy", "2, .*not a number"),
        ('file,brix\na,"1,234"', "2, .*could be 1234 or 1.234"),
        ("file,role,x\na,cal,1\nb,cal,two\nc,cal,3", "3, column 'x': 'two' is not a number"),
        ("file,role,x\na,cal,-1", "2, .*cannot be -1"),
    ],
)
def test_a_wrong_sheet_is_rejected_with_its_line(read, text, message):
    with pytest.raises(UserError, match=f"line {message}"):
        read(text + "\n")


def test_a_type_of_fruit_is_no_role_and_folders_tell_runs_apart(read):
    first, second = read("file,type\nmon/1.D,cherry\ntue/1.D,plum\n")
    assert (first.role, second.values) == (None, {"type": "plum"})


def test_the_role_sample_is_not_taken_for_a_header(read):
    assert read(",sample,role\n0,a,sample\n") == (SheetRow(None, "a", Role.SAMPLE, {}),)


def test_a_typed_value_is_checked_as_a_cell_is():
    assert [checked_value("brix", text) for text in (" 11,50", "", "007")] == ["11.5", "", "007"]
    with pytest.raises(UserError, match="above 0"):
        checked_value("dilution", "-2")


def test_the_names_of_one_run_share_a_key():
    names = ["T1F7", "t1f7.D/", r"C:\data\T1F7.mzML", "/in/T1F7.mzML.gz", "T1F7.D/DATA.MS"]
    assert set(map(file_key, names)) == {"t1f7"}
    assert [file_stem(name) for name in ("Lot 1.5", "Lot 1.5.cdf")] == ["Lot 1.5"] * 2


def test_only_a_plain_blank_is_known_without_a_pattern():
    for name in ("Blank3.D", "012_blank_2.mzML.gz", "BLK.cdf"):
        assert row_from_name(name, ()) == SheetRow(name, None, Role.BLANK, {})
    for name in ("Blanka_3.D", "blank_spiked.D", "T1_after_blank.D", "QC1.D", "std.D"):
        assert row_from_name(name, ()) is None


def test_the_first_pattern_that_fits_gives_the_row():
    patterns = ["cal_{linalool}", "{role}_{Sample ID}_{lot}_*.mzML"]
    assert row_from_name("QC_a-1_007_x_y.D", patterns) == SheetRow(
        "QC_a-1_007_x_y.D", "a-1", Role.QC, {"lot": "007"}
    )
    assert row_from_name("CAL_2.50.D", patterns).values == {"linalool": "2.5"}
    assert row_from_name("apple_a_1_x.D", patterns) is None
    assert row_from_name("a_b_c.D", ["{sample_id}_{lot}"]) is None
    assert row_from_name("a_0.D", ["{sample_id}_{dilution}"]) is None


@pytest.mark.parametrize(
    "pattern", ["*", "{a}{b}", "{a}_{a}", "{a", "{}_x", "in/{a}", "{a}_*_*_*_*"]
)
def test_a_wrong_pattern_is_refused(pattern):
    with pytest.raises(ValueError, match=r"\. [A-Z]|as in"):
        check_pattern(pattern)


@pytest.mark.parametrize("column", ["dilution", "Customer", "product", "sample_id"])
def test_a_failed_look_up_is_refused_where_an_empty_cell_would_change_the_verdict(read, column):
    with pytest.raises(UserError, match=r"line 2.*#N/A"):
        read(f"file,{column}\na,#N/A\n")


def test_a_failed_look_up_elsewhere_is_an_empty_cell(read):
    rows = read("file,role,Brix,customer\na,sample,#N/A,Acme\nb,blank,,#N/A\n")
    assert [row.values for row in rows] == [{"customer": "Acme"}, {}]
