from dataclasses import replace

import pytest
from support.signals import OIL, emptied, flags, method_of, statuses

from flavorwatch.chromatography.run import ScanSegment, SelectedIon
from flavorwatch.method.loading import load_method
from flavorwatch.readers.formats import read_run
from flavorwatch.readers.spectra import take
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.peaks import TruePeak

RUN = simulate_run(OIL, Instrument(sim_mz=(71, 93)))


def paused(start_s, end_s, change_s=None):
    """The run with a pause. At `change_s`, m/z 71 leaves the SIM group."""

    def running(times_s):
        return (times_s < start_s) | (times_s > end_s)

    ions = []
    for ion, last_s in zip(RUN.selected_ions, (change_s or start_s, 600), strict=True):
        kept = running(ion.times_s) & (ion.times_s < last_s)
        ions.append(SelectedIon(ion.mz, ion.times_s[kept], ion.counts[kept]))
    return replace(RUN, scans=take(RUN.scans, running(RUN.scans.times_s)), selected_ions=ions)


def test_a_pause_to_change_the_sim_group_is_no_fault():
    assert flags(paused(110, 112)) == []


def test_nor_is_a_pause_to_change_the_mass_range():
    run = paused(110, 112, change_s=300)
    assert flags(run) == ["signal_gap"]
    after = run.scans.times_s.searchsorted(111)
    end_s, start_s = run.scans.times_s[after - 1 : after + 1]
    segments = ScanSegment(10, end_s, 35, 500), ScanSegment(start_s, 600, 35, 300)
    assert flags(replace(run, scan_segments=segments)) == []


def test_a_long_gap_or_lost_scans_at_a_change_are_faults():
    assert flags(paused(110, 120)) == ["signal_gap"]
    lost = emptied(RUN, abs(RUN.scans.times_s - 111) < 1)
    assert flags(replace(paused(110, 112), scans=lost.scans)) == ["signal_gap"]


def test_a_compound_that_elutes_in_the_pause_is_not_measured():
    run = paused(OIL[2].rt_s - 1, OIL[2].rt_s + 1)
    assert statuses(run, method_of(OIL))[1:4] == ["found", "not_measured", "found"]


@pytest.mark.parametrize(
    ("heights", "expected"),
    [([3e3], []), ([3e3] * 3, ["high_background"]), ([4e4], ["high_background"])],
)
def test_a_blanks_faint_peak_does_not_make_its_background_high(heights, expected):
    peaks = [TruePeak("trace", 100 + 100 * i, height) for i, height in enumerate(heights)]
    run = simulate_run(peaks, Instrument(background_counts=1e5, bleed_counts=0))
    assert flags(run) == expected


def test_real_runs_with_sim_groups_are_sound(data):
    folder = data / "runs" / "sim-groups"
    method = load_method(folder / "method.toml")
    assert [flags(read_run(path), method) for path in folder.glob("*.D")] == [[]] * 7
