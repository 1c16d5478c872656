import unicodedata

import pytest
from support.lab import METHOD, Lab

from flavorwatch import Ledger
from flavorwatch.errors import UserError
from flavorwatch.method.known import known_amounts
from flavorwatch.method.loading import method_text, parse_method
from flavorwatch.samples.roles import role_of
from flavorwatch.samples.sheet import Role, read_sheet

LEVELS = METHOD + "[levels]\nL1 = 10\nL2 = 50\n3 = { Linalool = 100 }\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "sheet.csv").write_text(text + "\n", encoding="utf-8")
        return [(r.file, r.sample_id, r.role) for r in read_sheet(tmp_path / "sheet.csv").rows]

    return read


@pytest.mark.parametrize(
    ("role", "words"),
    [
        ("sample", "Unknown, 0:Unknown, Unspiked"),
        ("blank", "DoubleBlank, MatrixBlank, Solvent Blank"),
        ("qc", "CC, QC check, Check Standard, 2:Control"),
        ("calibration", "Std Bracket, Std Clear, Start Bracket, Cal. Std., 1:Standard:(I)"),
        ("other", "TuneCheck, ResponseCheck, MatrixSpikeDup, Matrix, Sys Suit, 4:Spiked"),
        (None, "Control, 7:Reference, Probe"),
    ],
)
def test_the_vendors_words(role, words):
    assert {role_of(word) for word in words.split(", ")} == {role}


@pytest.mark.parametrize(
    "text",
    [
        "Name,Data File,Type\nA,a,Probe",
        "File Name,Inj Vol,Sample Type\na,1,9:Novel",
        "file,sample type\na,9:Novel",
        "file,type\na,Kalibrant\nb,Probe",
    ],
)
def test_an_unknown_word_is_no_sample(read, text):
    with pytest.raises(UserError, match=r"line 2: .* is not a role"):
        read(text)


def test_a_command_to_the_instrument_is_no_injection(read):
    assert read("Name,Data File,Type\nA,a,Sample\n,,Keyword") == [("a", "A", Role.SAMPLE)]


def test_outside_a_worklist_a_name_is_no_id_and_other_is_no_role(read):
    assert read("file,name,type\na,Gala,other\nb,Gala,red") == [
        ("a", None, None),
        ("b", None, None),
    ]


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (("1", "1"), ["A", "B"]),
        (("1", "2"), ["A", "B"]),
        (("R7", "R8"), ["A", "B"]),
        (("UNK-0001", "UNK-0002"), ["A", "B"]),
        (("", ""), ["A", "B"]),
        (("L-17", "UNK-0002"), ["L-17", "B"]),
        (("L-17", "L-17"), ["L-17", "L-17"]),
        (("L-17", "L-18"), ["L-17", "L-18"]),
    ],
)
def test_ids_that_the_software_filled_in_give_way_to_names(read, ids, expected):
    header = "Bracket Type=4,,,,\nFile Name,Sample ID,Position,Inj Vol,Sample Name\n"
    rows = read(header + "a,{},R7,1,A\nb,{},R8,1,B".format(*ids))
    assert [sample_id for _, sample_id, _ in rows] == expected


def test_a_file_number_that_lost_its_zeros_in_a_spreadsheet_is_pointed_out(lab):
    lab.inject("007")
    said = lab.run("samples", "import", lab.write_sheet("Data File,Name\n7,oil")).stderr
    assert "a spreadsheet may have dropped" in said


def test_a_path_column_gives_the_folder(read):
    rows = read("File Name,Path,Inj Vol\n1,D:\\mon,1\n1,D:\\tue\\,1")
    assert [file for file, *_ in rows] == ["D:\\mon\\1", "D:\\tue\\1"]


@pytest.mark.parametrize(
    ("values", "known"),
    [
        ({"Level": "l 1"}, {"linalool": 10}),
        ({"Level#": "3.0"}, {"linalool": 100}),
        ({"Level": "L1", "linalool": "12"}, {"linalool": 12}),
        ({"Level": "500"}, {}),
        ({"sugar level": "3"}, {}),
    ],
)
def test_a_level_stands_for_its_amounts(values, known):
    method = parse_method(method_text(parse_method(LEVELS, "")), "")
    assert known_amounts(method, values) == known


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('L3 = "5 ug/mL"', "without its unit"),
        ("L3 = -1", "cannot be -1"),
        ("l1 = 5", "given twice"),
        ("0.5 = 0.5", "quotation marks"),
        ("L3 = { linaloool = 5 }", "Did you mean 'linalool'"),
    ],
)
def test_a_wrong_level_is_refused_with_its_line(line, message):
    with pytest.raises(UserError, match=f"line 21: .*{message}"):
        parse_method(LEVELS + line, "method")


def test_levels_calibrate_and_a_tune_check_is_no_lot(tmp_path):
    lab = Lab(tmp_path, LEVELS)
    sheet = lab.write_sheet("""
        Name,Data File,Type,Level
        tune,t,TuneCheck,
        low,a,Cal,L1
        middle,b,Cal,L2
        high,c,Cal,3
        slip,d,Cal,L4
        oil,e,Sample,""")
    for name, linalool in zip("tabcde", (0, 10, 50, 100, 70, 30), strict=True):
        lab.inject(name, linalool)
    assert "add L4 under [levels]" in lab.run("samples", "import", sheet).stderr
    assert lab.amounts()["oil"] == pytest.approx(30, rel=0.03)
    assert lab.releases().keys() == {"oil"}


def test_the_real_worklist_calibrates_its_runs(data, tmp_path):
    runs, method = data / "runs" / "sim-groups", tmp_path / "method.toml"
    levels = "".join(f"{amount} = {amount}\n" for amount in range(100, 600, 100))
    method.write_text(f"{(runs / 'method.toml').read_text()}\n[levels]\n{levels}")
    with Ledger(tmp_path / "ledger") as ledger:
        assert ledger.import_sheet(data / "worklists" / "masshunter.csv").rows == 22
        ledger.process(runs, method=method)
        found = ledger.sql(
            "SELECT amount / sheet['Level']::DOUBLE FROM compounds JOIN runs USING (run_id)"
            " WHERE role = 'calibration'"
        ).fetchall()
        (acquired_with,) = ledger.sql("SELECT DISTINCT acquisition_method FROM runs").fetchall()
    assert [share for (share,) in found] == pytest.approx([1] * 12, abs=0.15)
    assert acquired_with[0].endswith("V1.0.M")


def test_an_accent_is_one_id_however_it_is_encoded(lab):
    composed, apart = (unicodedata.normalize(form, "limón") for form in ("NFC", "NFD"))
    lab.sheet(f"file,sample_id\na,{composed}\nb,{apart}")
    for name in "a", "b", "c", apart:
        lab.inject(name)
    lab.run("amend", "c", "--sample-id", apart, "--reason", "unlisted")
    lab.run("amend", apart.upper(), "--hold", "--reason", "asked for")
    assert lab.query("SELECT sample_id, replicates, release FROM samples") == [
        (composed, 4, "held")
    ]


@pytest.mark.parametrize("remedy", ["amendment", "sheet"])
def test_a_relabelled_vial_does_not_ship_on_the_old_samples_values(tmp_path, remedy):
    lab = Lab(tmp_path, METHOD + '[[specification]]\ncompound = "linalool"\nmin = 5\n')
    lab.calibrate()
    lab.sheet("file,sample_id,vial,lot,dilution\na,A,7,L-1,2")
    lab.inject("a")
    lab.qc("check")
    assert lab.shipping() == {"A"}
    said = lab.run("amend", "a.mzML", "--sample-id", "B", "--reason", "misread").stdout
    assert "listed as A, and still has that sample's lot L-1, dilution 2." in said
    assert not lab.shipping()
    if remedy == "sheet":
        lab.sheet("sample_id,lot,Dil.\nB,L-2,1")
    else:
        lab.run("amend", "B", "--set", "lot=L-2", "--set", "dilution=1", "--reason", "its own")
    assert lab.shipping() == {"B"}
    assert lab.amounts()["B"] == pytest.approx(50, rel=0.03)
