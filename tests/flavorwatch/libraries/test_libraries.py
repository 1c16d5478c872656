import numpy as np
import pytest

from flavorwatch.chromatography.similarity import similarity
from flavorwatch.errors import UserError
from flavorwatch.libraries.entry import MASSES, Entry, Phase
from flavorwatch.libraries.msp import msp_text, read_library
from flavorwatch.libraries.search import Library

IONS = {81: 850, 109: 999, 124: 800}
LINES = "Num Peaks: 3\n81 850\n109 999\n124 800\n"
ALL = np.ones(MASSES)


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "library.msp").write_bytes(text.encode(encoding))
    return read_library(tmp_path / "library.msp")


def spectrum(ions):
    return np.bincount(list(ions), list(ions.values()), MASSES)[None]


@pytest.mark.parametrize(
    ("fields", "on_db5", "on_wax"),
    [
        ("Retention_index: StdPolar=1861/13/200 StdNP=1062/5/90 SemiStdNP=1090/3/99", 1090, 1861),
        ("Retention_index: StdPolar=1861/13/200", None, 1861),
        ("RI_SemiStdNP: 1090", 1090, None),
        ('Comments: "kovats retention index=1090" "column=HP-5"', 1090, 1090),
        ('Comments: "retention index=1861" "column=DB-Wax"', None, 1861),
        ("COMMENT: RI=1090.5,  14.2 min", 1090.5, 1090.5),
        ("Synon: RI: 1090,25\nSynon: RI VAR5 ALK: TRUE", 1090.25, 1090.25),
        ("RI: 1,090", 1090, 1090),
        ("RETENTIONINDEX: -1", None, None),
        ("RETENTIONINDEX: -1000", None, None),
        ("RI: 0", None, None),
        ("RI: 412345", None, None),
    ],
)
def test_an_index_counts_only_on_its_own_kind_of_column(tmp_path, fields, on_db5, on_wax):
    (entry,) = read(tmp_path, f"Name: guaiacol\n{fields}\n{LINES}")
    assert (entry.index_on(Phase.DB_5), entry.index_on(Phase.WAX)) == (on_db5, on_wax)


@pytest.mark.parametrize(
    "text",
    [
        "Name: guaiacol\r\nCAS#: 90-05-1; NIST#: 7\r\nNum Peaks: 3\r\n81 850; 109 999; 124 800\r\n",
        "NAME:GUAIACOL\nCASNO:90051\nNUM PEAKS: 3\n( 81 850)(109 999)\n(124 800)\n",
        f'Name: guaiacol\nComments: "author=5 °C" "cas number=90-05-1"\n{LINES}',
        "Name: M1_A1_guaiacol\nSynon: MST N: guaiacol\nSynon: METB CAS: 90-05-1\nCAS#: NA\n"
        "Num Peaks: 4\n81:850 95:0 109:999 124:800\n",
        'CAS: 90-05-1\nCOMPOUND_NAME: guaiacol\nNUM PEAKS: 3\n81.03\t850\t"1 2"\n109.03\t999\n'
        "124.05\t8e2\n",
    ],
    ids=["NIST", "AMDIS", "MoNA", "GOLM", "matchms"],
)
def test_each_program_gives_the_same_entry(tmp_path, text):
    assert read(tmp_path, 2 * text, "cp1252") == 2 * [Entry("guaiacol", IONS, "90-05-1")]


def test_an_entry_with_no_ions_lends_nothing_to_the_next(tmp_path):
    assert read(tmp_path, f"Name: empty\nRI: 900\n\nName: next\n{LINES}") == [Entry("next", IONS)]


def test_a_file_without_spectra_is_refused(tmp_path):
    with pytest.raises(UserError, match="holds no spectra"):
        read(tmp_path, "name,RI\nguaiacol,1090\n")


def test_what_is_written_reads_back_and_a_name_cannot_add_a_field(tmp_path):
    entry = Entry("guaiacol", IONS, "90-05-1", {None: 1091.5, Phase.WAX: 1861})
    text = msp_text(entry) + msp_text(Entry("lot 7\nRI: 900", IONS), "made\nNum Peaks: 1")
    assert read(tmp_path, text) == [entry, Entry("lot 7 RI: 900", IONS)]


def test_the_reverse_match_forgives_a_neighbours_ions():
    library, mixed = Library([Entry("guaiacol", IONS)]), spectrum(IONS | {93: 700, 136: 500})
    ((hit,),) = library.search(mixed, ALL, [None])
    assert hit.match == pytest.approx(similarity(mixed, spectrum(IONS))[0, 0], abs=1e-3)
    assert hit.match < 0.85 < 0.999 < hit.reverse_match


def test_ions_that_were_not_scanned_do_not_count():
    library = Library([Entry("guaiacol", IONS | {27: 900})])
    assert library.search(spectrum(IONS), ALL * (np.arange(MASSES) > 40), [None])[0][0].match == 1


def test_an_index_puts_an_isomer_last_and_does_not_hide_it():
    isomer = Entry("mequinol", IONS, indices={Phase.DB_5: 1210})
    right = Entry("guaiacol", IONS | {53: 100}, indices={Phase.DB_5: 1090})
    (hits,) = Library([isomer, right, right]).search(spectrum(IONS), ALL, [1094])
    assert [(hit.name, hit.index_difference, hit.is_ruled_out) for hit in hits] == [
        ("guaiacol", 4, False),
        ("mequinol", -116, True),
    ]
