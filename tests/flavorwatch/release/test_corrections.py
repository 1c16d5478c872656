"""A person's integrations and dropped points, and all that follows from them."""

import shutil

import pytest
from support.bench import CALIBRANTS, DAY
from support.lab import SPECIFIED

from flavorwatch import Ledger, UserError, analyse, load_method, read_run
from flavorwatch.errors import ChangedError
from flavorwatch.simulate.peaks import TruePeak

LINALOOL, STANDARD = {71: 100, 93: 60, 121: 20}, {98: 100, 70: 80}
WHY = "--reason", "looked at it"


def peaks(*linalool, standard=((120, 1e6),)):
    return [
        *(TruePeak("linalool", rt_s, 2e4 * each, spectrum=LINALOOL) for rt_s, each in linalool),
        *(TruePeak("standard", *each, spectrum=STANDARD) for each in standard),
    ]


def day_with(bench, name, own):
    bench.sheet()
    for each in (row.split(",")[0] for row in DAY):
        amount = int(each[3:]) if each.startswith("cal") else 50
        bench.write(each, amount, **({"peaks": own} if each == name else {}))
    bench.process()


def linalool(bench, columns, name="a.mzML"):
    sql = f"SELECT {columns} FROM compounds c JOIN runs USING (run_id) WHERE compound = 'linalool'"
    return bench.query(f"{sql} AND file_name = ?", name)[0]


@pytest.fixture
def split(bench):
    """A lot of 50 whose peak is split in two."""
    day_with(bench, "a", peaks((77.5, 25), (82.5, 25)))
    assert linalool(bench, "c.status") == ("ambiguous",)
    return bench


def test_a_split_peak_that_a_person_integrates_ships_marked_and_can_be_undone(split):
    shutil.rmtree(split.runs)
    split("integrate", "A", "Linalool", "--from", 68, "--to", 94, *WHY, "--who", "analyst")
    assert split.shipping() == {"A"}
    assert split.amount() == pytest.approx(50, abs=1)
    flags, who = linalool(split, "c.flags, integrated_by")
    assert flags == ["manual_integration"]
    assert who.startswith("analyst")
    assert {row["remark"] for row in split.lims()} == {"", f"Integrated by {who}"}
    assert split.query("SELECT why FROM history WHERE kind = 'correction'") == [("looked at it",)]
    assert "the results are the same" in split("explain", "A").output
    split("integrate", "A", "linalool", "--automatic", *WHY)
    assert linalool(split, "c.status, integrated_by") == ("ambiguous", None)
    assert not split.shipping()


def test_limits_round_a_clean_peak_give_the_automatic_numbers(shipped):
    automatic = linalool(shipped, "rt_s, height, area, area_percent, amount")
    shipped("integrate", "a.mzML", "linalool", "--from", 72, "--to", 90, *WHY)
    by_hand = linalool(shipped, "rt_s, height, area, area_percent, amount")
    assert by_hand == pytest.approx(automatic, rel=0.01)
    shipped("integrate", "a.mzML", "linalool", "--from", 72, "--to", automatic[0], *WHY)
    assert linalool(shipped, "area")[0] == pytest.approx(automatic[2] / 2, rel=0.1)


def test_a_person_gets_a_drop_line_in_the_valley_beside_an_equal(bench):
    day_with(bench, "a", peaks((80, 50), (86, 45)))
    bench("integrate", "A", "linalool", "--from", 74, "--to", 83.2, *WHY)
    assert linalool(bench, "amount")[0] == pytest.approx(50, rel=0.06)


def test_a_peak_marked_absent_fails_a_minimum(shipped):
    shipped("integrate", "A", "linalool", "--absent", *WHY)
    assert linalool(shipped, "c.status, amount") == ("not_detected", None)
    assert "specification" in shipped.unmet()


def test_integrating_a_split_internal_standard_makes_its_run_sound(bench):
    day_with(bench, "a", peaks((80, 50), standard=((117.5, 5e5), (122.5, 5e5))))
    assert "sound" in bench.unmet()
    bench("integrate", "A", "nonyl acetate", "--from", 108, "--to", 134, *WHY)
    assert bench.shipping() == {"A"}
    assert linalool(bench, "c.flags") == (["manual_integration"],)
    assert all(row["remark"].startswith("Integrated by") for row in bench.lims())
    bench("integrate", "A", "nonyl acetate", "--absent", *WHY)
    assert "sound" in bench.unmet()


def test_area_percents_go_when_a_person_moves_the_internal_standard_to_another_peak(bench):
    day_with(bench, "a", peaks((80, 50), standard=((120, 1e6), (148, 8e5))))
    before = linalool(bench, "area_percent")
    bench("integrate", "A", "nonyl acetate", "--from", 112, "--to", 130, *WHY)
    assert linalool(bench, "area_percent") == before != (None,)
    bench("integrate", "A", "nonyl acetate", "--from", 140, "--to", 156, *WHY)
    percent, reason = linalool(bench, "area_percent, c.reason")
    assert percent is None
    assert "a person moved the peak of nonyl acetate" in reason


@pytest.mark.parametrize("standard", [5e5, 1e7])
def test_area_percents_return_when_a_person_settles_the_internal_standard(bench, standard):
    unnamed = TruePeak("pinene", 55, 3e6, spectrum={93: 100, 77: 30})
    day_with(
        bench, "a", [unnamed, *peaks((80, 50), standard=((117.5, standard), (122.5, standard)))]
    )
    assert linalool(bench, "area_percent") == (None,)
    alone = analyse(read_run(bench.runs / "a.mzML"), load_method(bench.method))
    assert [each.area_percent for each in alone.compounds] == [None, None]
    bench("integrate", "A", "nonyl acetate", "--from", 113, "--to", 127, *WHY)
    assert linalool(bench, "area_percent")[0] == pytest.approx(25, rel=0.02)
    assert "the results are the same" in bench("explain", "A").output
    bench("integrate", "A", "linalool", "--from", 72, "--to", 90, *WHY)
    assert linalool(bench, "area_percent")[0] == pytest.approx(25, rel=0.02)
    bench("integrate", "A", "nonyl acetate", "--automatic", *WHY)
    assert linalool(bench, "area_percent") == (None,)


def test_two_compounds_share_a_peak_only_on_ions_of_their_own(bench):
    isomer = '[[compound]]\nname = "isomer"\nrt_s = 100\nquantifier_mz = 71\nqualifier_mz = [93]\n'
    other = '[[compound]]\nname = "other"\nrt_s = 140\nquantifier_mz = 59\n'
    bench.method.write_text(SPECIFIED + isomer + other)
    day_with(bench, "a", [*peaks((80, 50)), TruePeak("other", 80, 2e5, spectrum={59: 100})])
    found = "SELECT compound, area_percent FROM sample_compounds WHERE status = 'found'"

    def integrate(compound, start_s=72, end_s=90):
        bench("integrate", "A", compound, "--from", start_s, "--to", end_s, *WHY)

    for limits_s in (72, 90), (72, 79.5):
        with pytest.raises(UserError, match=r"linalool has the peak at 80.\d s.*mark it absent"):
            integrate("isomer", *limits_s)
    integrate("other")
    assert dict(bench.query(found))["other"] is None
    integrate("linalool", 72, 80)
    integrate("isomer", 80, 90)
    assert {"linalool", "isomer"} <= dict(bench.query(found)).keys()
    bench("integrate", "A", "linalool", "--automatic", *WHY)
    assert not {"linalool", "isomer"} & dict(bench.query(found)).keys()
    assert "it and isomer both have the peak" in linalool(bench, "c.reason")[0]
    assert not bench.shipping()
    bench("integrate", "A", "isomer", "--absent", *WHY)
    assert (bench.shipping(), bench.amount()) == ({"A"}, 50)


def test_a_qc_that_is_integrated_is_judged_again_and_its_samples_with_it(bench):
    day_with(bench, "close", peaks((77.5, 25), (82.5, 25)))
    assert "qc" in bench.unmet()
    bench("integrate", "close", "linalool", "--from", 68, "--to", 94, *WHY)
    assert bench.shipping() == {"A"}


def test_an_integration_survives_reprocessing_and_a_second_export(split):
    split("integrate", "A", "linalool", "--from", 68, "--to", 94, *WHY)
    split.method.write_text("drift_limit_s = 30\n" + SPECIFIED)
    split("reprocess", "--method", split.method, *WHY)
    again = split.runs / "a.mzML"
    again.write_bytes(again.read_bytes().replace(b"<run ", b"<run  "))
    split.process()
    assert split.shipping() == {"A"}
    marked = "SELECT count(integrated_by) FROM compounds"
    assert split.query(marked) == [(2,)]


def test_an_integration_on_another_ion_asks_to_be_looked_at_again(shipped):
    shipped("integrate", "A", "linalool", "--from", 72, "--to", 90, *WHY)
    other = SPECIFIED.replace("mz = 71", "mz = 93").replace("[93]", "[71]")
    shipped.method.write_text(other)
    shipped("reprocess", "--method", shipped.method, *WHY)
    status, reason = linalool(shipped, "c.status, c.reason")
    assert (status, shipped.shipping()) == ("ambiguous", set())
    assert "look at it again" in reason


def test_a_dropped_point_moves_the_amounts_and_is_named_with_its_reason(bench):
    rows = [*CALIBRANTS, "cal70,,calibration,35", *DAY[3:]]
    bench.day(rows)
    assert not bench.shipping()
    bench("drop-point", "cal70", "linalool", "--reason", "pipetted twice")
    assert (bench.shipping(), bench.amount()) == ({"A"}, 50)
    assert "pipetted twice" in str(bench.query("FROM calibrations"))
    bench("drop-point", "cal70", "linalool", "--restore", *WHY)
    assert not bench.shipping()


def test_a_preview_shows_the_consequences_and_saves_nothing(split):
    before = split.query("SELECT count(*) FROM history")
    said = split("integrate", "A", "linalool", "--from", 68, "--to", 94, "--preview", *WHY).output
    assert "released" in said
    assert "area of linalool" in said
    assert split.query("SELECT count(*) FROM history") == before
    assert not split.shipping()


def test_a_save_over_a_newer_one_is_refused(shipped):
    with Ledger(shipped.ledger) as ledger:
        (run_id,) = linalool(shipped, "run_id")
        seen = {name: ledger.version(name) for name in ("A", run_id)}
        with ledger.unless_changed(run_id, seen[run_id]):
            ledger.integrate(run_id, "linalool", limits_s=(72, 80), reason="first")
        for name, version in seen.items():
            with pytest.raises(ChangedError), ledger.unless_changed(name, version):
                ledger.integrate(run_id, "linalool", absent=True, reason="second")
    assert linalool(shipped, "c.status") == ("found",)


def test_a_wrong_correction_is_refused_with_its_cause(shipped):
    for arguments, cause in (
        (("integrate", "A", "linalool", "--from", 1.2, "--to", 1.5), "Give seconds"),
        (("integrate", "A", "linalool", "--from", 90, "--to", 72), "start before"),
        (("integrate", "A", "linalool", "--from", "nan", "--to", 72), "start before"),
        (("integrate", "A", "linalool", "--from", 80, "--to", 80.1), "three scans"),
        (("integrate", "A", "linalool", "--from", 72), "both"),
        (("integrate", "A", "linalool", "--absent", "--automatic"), "either"),
        (("integrate", "A", "linalool", "--automatic"), "Nobody has integrated"),
        (("integrate", "A", "linalul", "--absent"), "linalool"),
        (("drop-point", "A", "linalool"), "no point"),
        (("drop-point", "cal10", "linalool", "--restore"), "Nobody has dropped"),
    ):
        with pytest.raises(UserError, match=cause):
            shipped(*arguments, *WHY)
    assert shipped.query("FROM history WHERE kind = 'correction'") == []
