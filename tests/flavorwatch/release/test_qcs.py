import pytest
from support.lab import METHOD, SPECIFIED, Lab

from flavorwatch.errors import UserError

DAY = 24 * 60


@pytest.fixture
def calibrated(tmp_path):
    lab = Lab(tmp_path, SPECIFIED)
    lab.calibrate()
    return lab


def reason(lab, sample_id):
    return lab.query("SELECT reason FROM samples WHERE sample_id = ?", sample_id)[0][0]


def test_a_lab_without_qcs_is_unchecked(calibrated):
    calibrated.lot("a")
    assert calibrated.query("SELECT release, may_ship FROM samples") == [("unchecked", False)]


def test_a_sample_is_provisional_until_the_qc_after_it_passes(calibrated):
    calibrated.qc("open")
    calibrated.lot("a")
    assert calibrated.releases() == {"a": "provisional"}
    calibrated.qc("close", 56)
    assert calibrated.query("SELECT release, may_ship FROM samples") == [("released", True)]
    states = calibrated.query(
        "SELECT sample.release FROM history WHERE kind = 'sample' ORDER BY seq"
    )
    assert states == [("provisional",), ("released",)]


def test_a_failed_qc_holds_back_to_the_last_good_one(calibrated):
    calibrated.lot("a")
    calibrated.qc("good")
    calibrated.inject("b")
    calibrated.inject("c")
    calibrated.qc("bad", 59)
    assert calibrated.releases() == {"a": "released", "b": "held", "c": "held"}
    assert "bad.mzML" in reason(calibrated, "b")
    assert "+18%" in reason(calibrated, "b")


def test_qcs_in_a_row_must_all_pass(calibrated):
    calibrated.lot("a")
    calibrated.qc("first")
    calibrated.inject("blank1", 0, standard=0)
    calibrated.qc("second", 20)
    calibrated.qc("third")
    assert calibrated.releases() == {"a": "held"}


def test_release_waits_for_every_qc_that_the_sheet_lists_in_the_bracket(calibrated):
    calibrated.sheet("file,role,linalool\na,sample,\nq1,qc,50\nb1,blank,\nq2,qc,50")
    calibrated.lot("a")
    assert calibrated.releases() == {"a": "provisional"}
    calibrated.inject("q1")
    assert calibrated.releases() == {"a": "provisional"}
    calibrated.inject("q2")
    assert calibrated.releases() == {"a": "released"}


def test_a_qc_that_was_skipped_is_awaited_until_it_is_excluded(calibrated):
    calibrated.sheet("file,role,linalool\na,sample,\nq1,qc,50\nq2,qc,50")
    for name in "a", "q1", "b":
        calibrated.inject(name)
    assert calibrated.shipping() == set()
    calibrated.run("amend", "q2", "--exclude", "--reason", "the vial was empty")
    assert calibrated.shipping() == {"a"}


def test_a_qc_without_a_calibration_decides_nothing(lab):
    lab.inject("a")
    lab.qc("close")
    assert lab.releases() == {"a": "provisional"}
    assert "no calibration" in reason(lab, "a")


def test_a_qc_whose_column_is_misspelt_releases_nothing(calibrated):
    calibrated.lot("a")
    calibrated.sheet("file,role,linalol typo\nclose,qc,50")
    calibrated.inject("close")
    assert calibrated.releases() == {"a": "provisional"}
    assert "nothing to be compared with" in reason(calibrated, "a")


def test_a_qc_with_few_of_the_methods_compounds_passes_where_a_sample_would_not(tmp_path):
    absent = (
        f'[[compound]]\nname = "usual {n}"\nrt_s = {90 + 4 * n}\nquantifier_mz = {150 + n}\n'
        "typical_height = 1e6\n"
        for n in range(6)
    )
    lab = Lab(tmp_path, METHOD + "".join(absent))
    lab.calibrate()
    lab.lot("a")
    lab.qc("close")
    assert lab.query("SELECT verdict FROM checks") == [("pass",)]
    assert lab.query("SELECT role, flags FROM runs WHERE len(flags)") == [("sample", ["atypical"])]


def test_a_qc_weeks_later_vouches_for_nothing(calibrated):
    calibrated.qc("open")
    calibrated.lot("a")
    calibrated.qc("late", minute=20 * DAY)
    assert calibrated.releases() == {"a": "provisional"}


def test_a_sample_after_a_failed_qc_may_not_ship_unless_a_person_says_so(calibrated):
    calibrated.qc("bad", 20)
    calibrated.lot("a")
    calibrated.qc("good")
    state = "SELECT release, flags, may_ship FROM samples"
    assert calibrated.query(state) == [("released", ["follows_failed_qc"], False)]
    calibrated.run("amend", "a", "--release", "--reason", "the QC vial was empty")
    assert calibrated.query(state) == [("released", ["follows_failed_qc"], True)]


def test_a_dirty_blank_holds_only_what_it_may_have_contaminated(calibrated):
    calibrated.inject("blank1", 0)
    calibrated.inject("first", 20)
    calibrated.inject("second", 20)
    calibrated.inject("blank2", 8)
    calibrated.inject("weak", 20)
    calibrated.inject("strong", 100)
    calibrated.inject("blank3", 0)
    calibrated.inject("later", 20)
    calibrated.qc("close")
    held = {sample for sample, release in calibrated.releases().items() if release == "held"}
    assert held == {"second", "weak"}
    assert "blank2.mzML" in reason(calibrated, "weak")


def test_a_reinjection_replaces_a_failed_run(calibrated):
    calibrated.sheet("file,sample_id\na1,a\na2,a")
    calibrated.inject("a1", 0, standard=0)
    assert calibrated.query("SELECT release, replicates FROM samples") == [("held", 0)]
    calibrated.inject("a2")
    calibrated.qc("close")
    assert calibrated.releases() == {"a": "provisional"}
    calibrated.run("amend", "a1", "--exclude", "--reason", "the syringe was blocked")
    assert calibrated.query("SELECT release, replicates FROM samples") == [("released", 1)]


def test_a_reinjection_replaces_a_held_run_but_an_earlier_run_does_not(calibrated):
    calibrated.sheet("file,sample_id\na1,a\na2,a\nb1,b\nb2,b")
    calibrated.inject("b1")
    calibrated.qc("good")
    calibrated.inject("b2")
    calibrated.inject("a1", 20)
    calibrated.qc("bad", 20)
    calibrated.inject("a2", 40)
    calibrated.qc("mended")
    assert calibrated.releases() == {"a": "released", "b": "held"}
    amount = "SELECT amount FROM sample_compounds WHERE sample_id = 'a' AND compound = 'linalool'"
    assert calibrated.query(amount) == [(pytest.approx(40, rel=0.02),)]


def test_a_qc_of_another_method_releases_nothing(calibrated, tmp_path):
    calibrated.qc("open")
    calibrated.lot("a")
    other = Lab(tmp_path, METHOD.replace("citrus", "another oven program"))
    other.sheet("file,role,linalool\nits-own,calibration,50")
    other.inject("its-own", minute=480)
    other.qc("elsewhere", minute=500)
    assert other.query("SELECT count(*) FROM checks WHERE verdict = 'pass'") == [(2,)]
    assert other.releases() == {"a": "provisional"}


def test_a_persons_release_lapses_when_a_qc_fails_and_a_hold_stays(calibrated):
    calibrated.qc("open")
    calibrated.lot("a")
    calibrated.run("amend", "a", "--release", "--reason", "urgent", "--who", "night shift")
    assert "Released by night shift" in reason(calibrated, "a")
    calibrated.qc("bad", 20)
    assert calibrated.releases() == {"a": "held"}

    calibrated.inject("b")
    calibrated.run("amend", "b", "--hold", "--reason", "the label is smudged")
    calibrated.qc("good")
    assert calibrated.releases()["b"] == "held"
    calibrated.run("amend", "b", "--automatic", "--reason", "the label was checked")
    assert calibrated.releases()["b"] == "released"


def test_a_sample_with_no_sound_run_cannot_be_released(calibrated):
    calibrated.inject("a", 0, standard=0)
    with pytest.raises(UserError, match="no sound run"):
        calibrated.run("amend", "a", "--release", "--reason", "urgent")


def test_frozen_limits_fail_a_qc_whose_standard_has_faded(calibrated):
    with pytest.raises(UserError, match="20 sound QCs"):
        calibrated.run("limits")
    for number in range(20):
        injected = 1 + 0.01 * (number % 5)
        calibrated.qc(f"q{number}", 50 * injected, standard=injected)
    assert "nonyl acetate" in calibrated.run("limits", "--measure", "response").output
    calibrated.lot("a")
    calibrated.qc("usual", 51, standard=1.02)
    calibrated.inject("b")
    calibrated.qc("faded", 40, standard=0.8)
    assert calibrated.releases() == {"a": "released", "b": "held"}
    assert "1-3s" in reason(calibrated, "b")


@pytest.mark.parametrize(("gain", "release"), [(0.7, "held"), (0.95, "released")])
def test_a_qc_after_a_new_calibration_must_also_pass_on_the_old(calibrated, gain, release):
    calibrated.inject("a", 50 * gain)
    calibrated.calibrate("again", gain)
    calibrated.qc("close", 50 * gain)
    assert calibrated.query("SELECT verdict FROM checks") == [("pass",)]
    assert calibrated.releases() == {"a": release}


@pytest.mark.parametrize(("hours", "release"), [(5, "held"), (14, "released")])
def test_a_pause_of_over_six_hours_ends_a_bracket(calibrated, hours, release):
    calibrated.lot("a")
    calibrated.qc("evening")
    calibrated.qc("morning", 20, minute=80 + 60 * hours)
    assert calibrated.releases() == {"a": release}


def test_a_standard_that_was_added_twice_needs_a_persons_word(calibrated):
    calibrated.lot("a", standard=2)
    calibrated.qc("close")
    state = calibrated.query("SELECT flags, may_ship FROM samples")
    assert state == [(["internal_standard_strong"], False)]
    assert reason(calibrated, "a").startswith("May not ship: Its internal standard")


@pytest.mark.parametrize(
    ("injections", "amount", "specification", "may_ship"),
    [
        pytest.param([(2, 1)], None, "pass", True, id="far below the calibration"),
        pytest.param([(2, 20)], None, "undecided", False, id="as far below, but diluted"),
        pytest.param([(84, 1), (72, 1)], 78, "fail", False, id="a mean that hides a failure"),
        pytest.param([(300, 1), (60, 5)], 300, "fail", False, id="diluted and run again"),
        pytest.param([(300, 1), (60, 1)], None, "undecided", False, id="run again as it was"),
        pytest.param([(20, 1), (2, 10)], 20, "pass", True, id="diluted for another compound"),
    ],
)
def test_what_ships_under_a_maximum(tmp_path, injections, amount, specification, may_ship):
    lab = Lab(tmp_path, METHOD + '[[specification]]\ncompound = "linalool"\nmax = 80\n')
    lab.calibrate()
    for number, (in_vial, dilution) in enumerate(injections):
        lab.sheet(f"file,sample_id,dilution\nr{number},a,{dilution}")
        lab.inject(f"r{number}", in_vial)
    lab.qc("close")
    assert lab.query(
        "SELECT amount, specification, may_ship FROM samples JOIN sample_compounds"
        " USING (sample_id) WHERE compound = 'linalool'"
    ) == [(amount and pytest.approx(amount, rel=0.01), specification, may_ship)]
    assert reason(lab, "a").startswith("May not ship") != may_ship
