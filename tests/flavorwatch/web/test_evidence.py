import shutil
from dataclasses import replace

import numpy as np
import pytest
from support.lab import INSTRUMENT, SPECIFIED, Lab
from support.wall import words

from flavorwatch import Ledger, UserError, clock
from flavorwatch.chromatography.excerpts import ion_trace, peak_shape
from flavorwatch.chromatography.profiles import profiles
from flavorwatch.chromatography.run import SelectedIon
from flavorwatch.interface.evidence import RunEvidence
from flavorwatch.simulate.instrument import simulate_run
from flavorwatch.simulate.peaks import TruePeak
from flavorwatch.web import runs
from flavorwatch.web.addresses import Links, Page
from flavorwatch.web.compounds import across_page
from flavorwatch.web.local_time import LocalTime
from flavorwatch.web.upkeep import Board
from flavorwatch.web.view import View

LINALOOL = TruePeak("linalool", 80, 1e6, spectrum={71: 100, 93: 60, 121: 20})
STANDARD = TruePeak("nonyl acetate", 120, 1e6, spectrum={98: 100, 70: 80})
NEIGHBOUR = TruePeak("neighbour", 82.2, 5e5, spectrum={71: 100, 57: 80, 85: 40})
DERIVED = '[[derived]]\nname = "share"\nratio = ["linalool", "nonyl acetate"]\n'


@pytest.fixture(scope="module")
def ledger(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("evidence"), SPECIFIED + DERIVED)
    lab.calibrate()
    lab.sheet("file,sample_id,dilution\ndiluted,diluted,2")
    lab.inject("diluted", 45)
    lab.inject("none", 0)
    lab.inject("crowded", peaks=[LINALOOL, STANDARD, NEIGHBOUR])
    lab.inject("drawn", 40)
    with Ledger(lab.ledger) as opened:
        opened.integrate("drawn", "linalool", limits_s=(74, 80), reason="only the front")
        Board(opened, None).update()
        yield opened


def run_id(ledger, name):
    with ledger.current() as state:
        return state.runs.named(name)[0].run_id


def page(ledger, name):
    return words(ledger.layout.board / Page.RUN.address(run_id(ledger, name)))


def drawn_area(evidence, counts):
    peak, times_s = evidence.signal.evidence, evidence.traces[0].times_s
    within = (peak.start_s <= times_s) & (times_s <= peak.end_s)
    floor = np.interp(times_s, (peak.start_s, peak.end_s), (peak.baseline_start, peak.baseline_end))
    return np.trapezoid((counts - floor)[within], times_s[within])


@pytest.mark.parametrize("name", ["diluted", "drawn"])
def test_what_is_drawn_between_the_limits_is_the_recorded_area(ledger, name):
    evidence = ledger.evidence(name, "Linalool")
    assert [trace.mz for trace in evidence.traces] == [71, 93]
    area = drawn_area(evidence, evidence.traces[0].counts)
    assert area == pytest.approx(evidence.result.area, rel=0.005)


def test_a_shared_peak_is_drawn_in_its_parts(ledger):
    evidence = ledger.evidence("crowded", "linalool")
    own, neighbour = evidence.parts
    assert drawn_area(evidence, own.counts) == pytest.approx(evidence.result.area, rel=0.03)
    assert evidence.traces[0].times_s[neighbour.counts.argmax()] == pytest.approx(82.2, abs=0.5)


def test_the_place_on_the_curve_is_the_vials_and_the_reference_a_calibrants(ledger):
    evidence = ledger.evidence("diluted", "linalool")
    assert 2 * evidence.calibration.amount == pytest.approx(evidence.result.amount)
    assert evidence.calibration.amount == pytest.approx(45, rel=0.05)
    assert evidence.reference.origin == "the calibrant cal100.mzML"
    assert evidence.reference.ratios == {93: pytest.approx(0.6, abs=0.03)}
    for spectrum in evidence.spectrum, evidence.reference.spectrum:
        assert spectrum.mz[spectrum.counts > 0.05 * spectrum.counts.max()].tolist() == [71, 93, 121]


def test_a_compound_that_was_not_detected_shows_where_it_was_sought(ledger):
    evidence = ledger.evidence("none", "linalool")
    assert evidence.traces[0].times_s[0] < 70 < 90 < evidence.traces[0].times_s[-1]
    assert evidence.calibration.amount is None
    assert "Sought at 80.0 s" in page(ledger, "none")


def test_a_persons_integration_is_marked_wherever_its_number_shows(ledger):
    amount = f"{ledger.evidence('drawn', 'linalool').result.amount:.2f}"
    said = page(ledger, "drawn")
    assert said.count(f"{amount} ug/mL by hand") == said.count(f"{amount} ug/mL") == 3
    assert "by hand at least 5" in said
    assert "by hand linalool / nonyl acetate" in said
    assert f"{amount} ug/mL by hand" in words(ledger.layout.board / "index.html")
    assert "by hand" not in page(ledger, "diluted")


def test_a_failed_limit_gives_the_measured_value_and_the_gates_their_reasons(ledger):
    amount, said = ledger.evidence("diluted", "linalool").result.amount, page(ledger, "diluted")
    assert f"Verdict linalool amount (ug/mL) {amount:.4g}" in said
    assert "at least 5, at most 80 fail" in said
    assert "QC not met No QC" in said


def test_a_compound_across_the_sequence_is_in_order(ledger):
    with ledger.current() as state:
        view = View(ledger.layout, state, LocalTime(None), Links(), clock.now())
        tiles = across_page(view, run_id(ledger, "none"), "linalool")["tiles"]
    names = ["cal10", "cal50", "cal100", "diluted", "none", "crowded", "drawn"]
    assert [tile.title for tile in tiles] == names
    assert [tile.title for tile in tiles if tile.current or not tile.picture.area] == ["none"]


def test_the_disk_keeps_the_evidence_of_compounds_with_a_specification_first(ledger, monkeypatch):
    monkeypatch.setattr(runs, "MOST_EXHIBITS", 1)
    with ledger.current() as state:
        view = View(ledger.layout, state, LocalTime(None), Links(), clock.now())
        context = runs.run_page(view, run_id(ledger, "none"))
    assert [each.evidence.compound.name for each in context["exhibits"]] == ["linalool"]
    assert [bool(tile.address) for tile in context["tiles"]] == [False, True]


def test_scans_come_from_the_ledger_or_else_the_file(lab):
    lab.inject("lot")
    with Ledger(lab.ledger) as ledger:
        from_file = ledger.ion_trace("lot", 93).counts
        ledger.process(lab.folder / "runs")
        kept = ledger.layout.scans(run_id(ledger, "lot"))
        (lab.folder / "runs").rename(lab.folder / "away")
        np.testing.assert_array_equal(ledger.ion_trace("lot", 93).counts, from_file)
        kept.write_bytes(b"spoilt")
        with pytest.raises(UserError, match="keeps no scans"):
            ledger.spectrum("lot", 80)
        assert ledger.evidence("lot", "linalool").traces == ()
        shutil.move(lab.folder / "away", lab.folder / "runs")
        np.testing.assert_array_equal(ledger.ion_trace("lot", 93).counts, from_file)
        with ledger.current() as state:
            assert not RunEvidence(ledger.layout, state, kept.stem, frugal=True).scans
        with pytest.raises(UserError, match="'linalool'"):
            ledger.evidence("lot", "linalul")


def test_a_monitored_ion_is_preferred_only_while_it_is_monitored():
    times_s = np.arange(70.0, 90.0, 0.1)
    run = simulate_run([LINALOOL], INSTRUMENT, seed=1)
    run = replace(run, selected_ions=(SelectedIon(71.0, times_s, np.full(times_s.size, 7.0)),))
    assert set(ion_trace(run, 71, (75, 85)).counts) == {7}
    assert ion_trace(run, 71, (85, 125)).times_s[-1] > 124
    assert ion_trace(run, 71).counts.max() > 1e5
    assert ion_trace(run, 1500).times_s.size == ion_trace(run, 93, (900, 950)).times_s.size == 0


@pytest.mark.parametrize("tailing", [-0.5, 0, 1.5])
def test_a_fitted_peak_is_drawn_as_it_was_fitted(tailing):
    times_s = np.linspace(0, 200, 800)
    fitted = profiles(np.array([[50, np.log(1.3), tailing, 0.1]]), times_s)[0]
    np.testing.assert_allclose(peak_shape(times_s, 50, 1.3, tailing, 0.1), fitted, atol=1e-9)
