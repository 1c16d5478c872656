import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from flavorwatch.chromatography.survey import survey_run
from flavorwatch.screening.background import is_bleed
from flavorwatch.screening.comparison import compare
from flavorwatch.screening.composing import compose
from flavorwatch.screening.composition import PureComponent
from flavorwatch.screening.gold_standard import learn
from flavorwatch.screening.look_back import Sought, seek_in_composition
from flavorwatch.screening.screen import screen
from flavorwatch.screening.unnamed import unnamed_signal
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.peaks import TruePeak
from flavorwatch.simulate.spectra import alkane_spectrum, invented_spectrum

BENCH = Instrument(end_s=420.0, relative_noise=0.02, threshold_counts=50)
HEIGHTS = (4e5, 2e6, 9e6, 6e5, 3e6, 2e5, 1e6, 5e5)
OIL = tuple(TruePeak(f"c{i}", 60 + 40 * i, height, tailing=0.4) for i, height in enumerate(HEIGHTS))
HOST, STANDARD = OIL[4], OIL[6]
GUAIACOL = {109.0: 100.0, 124.0: 85.0, 81.0: 60.0, 53.0: 15.0, 125.0: 7.0}
TAINT = TruePeak("taint", 160, 5e4, spectrum=GUAIACOL)
HEXADECANE = TruePeak("hexadecane", 380, 0.05 * sum(HEIGHTS), spectrum=alkane_spectrum(16))
SILOXANE = TruePeak("bleed", 120, 2e5, spectrum={73.0: 100, 267.0: 45, 355.0: 60, 356.0: 20})


def inject(peaks=OIL, seed=100, **faults):
    rng = np.random.default_rng(seed)
    varied = [replace(peak, height=peak.height * rng.lognormal(0, 0.08)) for peak in peaks]
    return simulate_run(varied, replace(BENCH, **faults), seed=seed)


def lot(*added, peaks=OIL, **settings):
    return compose(survey_run(inject((*peaks, *added), **settings)))


def scaled(peak, factor):
    return [replace(each, height=factor * each.height) if each is peak else each for each in OIL]


def with_standard(composition):
    return composition.with_internal_standard(STANDARD.rt_s, next(iter(STANDARD.ion_shares)))


@cache
def good_lots():
    return tuple(lot(seed=seed, drift_s=seed / 3, gain=0.7 + seed / 8) for seed in range(6))


@cache
def standard():
    return learn(good_lots())


def told(findings):
    return [(each.difference, round(each.aligned_rt_s / 20) * 20) for each in findings]


def match(component, spectrum):
    own = dict(zip(component.mz, component.counts, strict=True))
    both = sum(np.sqrt(own.get(mz, 0) * share) for mz, share in spectrum.items())
    return both / np.sqrt(component.height * sum(spectrum.values()))


@pytest.mark.parametrize(
    "faults",
    [
        {},
        {"gain": 0.1},
        {"gain": 10},
        {"drift_s": 15},
        {"stretch": -0.03},
        {"bleed_counts": 3e5},
        {"scan_interval_s": 0.8},
        {"scan_range_mz": (60.0, 500.0)},
        {"end_s": 320.0},
    ],
)
def test_a_good_lot_passes_whatever_the_instrument_does(faults):
    found = screen(lot(**faults), standard())
    assert (found.unexpected, found.missing, found.doubt) == ((), (), None)


@pytest.mark.parametrize("faults", [{}, {"gain": 0.3, "drift_s": 9, "stretch": 0.01}])
def test_an_adulterant_is_new_and_sized_against_the_whole(faults):
    (finding,) = screen(lot(HEXADECANE, **faults), standard()).unexpected
    assert told([finding]) == [("new", 380)]
    assert finding.size_percent == pytest.approx(5, rel=0.25)


def test_sizes_are_against_the_internal_standard_if_there_is_one():
    good = learn([with_standard(each) for each in good_lots()])
    found = screen(with_standard(lot(HEXADECANE, gain=3)), good)
    assert found.against_internal_standard
    expected = 100 * HEXADECANE.area / STANDARD.area
    assert found.unexpected[0].size_percent == pytest.approx(expected, rel=0.25)
    lost = screen(lot(HEXADECANE), good)
    assert not lost.against_internal_standard
    assert told(lost.unexpected) == [("new", 380)]


@pytest.mark.parametrize("apart_s", [0.0, 0.6, -1.5])
def test_a_taint_under_a_peak_a_hundred_times_its_size_has_its_own_spectrum(apart_s):
    taint = replace(HOST, rt_s=HOST.rt_s + apart_s, height=HOST.height / 100, spectrum=GUAIACOL)
    (finding,) = screen(lot(taint), standard()).unexpected
    assert finding.difference == "new"
    assert match(finding.component, GUAIACOL) > 0.9
    assert finding.component.area == pytest.approx(taint.area, rel=0.35)


def test_a_taint_with_heavier_ions_than_any_good_lot_is_new():
    heavy = replace(TAINT, spectrum={344.0: 100, 346.0: 95, 329.0: 60, 470.0: 30})
    assert told(screen(lot(heavy), standard()).unexpected) == [("new", 160)]


def test_an_isomer_of_a_usual_component_is_new_at_another_time():
    isomer = TruePeak("isomer", OIL[3].rt_s + 7, 3e5, spectrum=invented_spectrum(OIL[3].name))
    assert told(screen(lot(isomer), standard()).unexpected) == [("new", 180)]


def test_far_higher_is_unexpected_and_a_little_higher_is_only_compared():
    (finding,) = screen(lot(peaks=scaled(OIL[3], 4)), standard()).unexpected
    assert told([finding]) == [("higher", 180)]
    assert finding.size_percent / finding.usual_percent[1] == pytest.approx(4, rel=0.3)
    slight = lot(peaks=scaled(OIL[3], 1.8))
    assert screen(slight, standard()).unexpected == ()
    assert ("higher", 180) in told(compare(slight, standard()).differences)


def test_a_missing_component_is_reported_and_a_lower_one_is_only_compared():
    found = screen(lot(peaks=OIL[:3] + OIL[4:]), standard())
    assert (told(found.missing), found.unexpected) == ([("missing", 180)], ())
    lower = lot(peaks=scaled(OIL[3], 0.4))
    assert screen(lower, standard()).missing == ()
    assert ("lower", 180) in told(compare(lower, standard()).differences)


def test_similarity_falls_below_the_good_lots_with_an_adulterant():
    low, high = standard().similarity_range
    assert 0.99 < low <= high <= 1
    assert compare(lot(SILOXANE, gain=4, drift_s=5), standard()).similarity > 0.99
    assert compare(lot(HEXADECANE), standard()).similarity == pytest.approx(0.975, abs=0.008)


def test_a_limit_can_be_raised():
    tainted = lot(TAINT, HEXADECANE)
    assert told(screen(tainted, standard()).unexpected) == [("new", 380), ("new", 160)]
    assert told(screen(tainted, standard(), limit_percent=1).unexpected) == [("new", 380)]


def test_a_limit_can_be_lowered_below_the_default():
    good = learn(good_lots()[:1])
    faint = lot(replace(TAINT, height=8 * lot().faintest))
    assert screen(faint, good).unexpected == ()
    lower = screen(faint, good, limit_percent=good.limit_percent / 2)
    assert told(lower.unexpected) == [("new", 160)]


def test_bleed_and_the_peaks_of_a_blank_are_known_but_carry_over_excuses_nothing():
    tainted, blank = lot(TAINT, SILOXANE), lot(TAINT, peaks=())
    assert told(screen(tainted, standard()).unexpected) == [("new", 160)]
    assert screen(tainted, standard(), blanks=[blank]).unexpected == ()
    assert screen(tainted, learn(good_lots(), [blank])).unexpected == ()
    for share in 0.1, 0.5:
        carried = lot(replace(TAINT, height=share * TAINT.height), peaks=())
        assert screen(tainted, standard(), blanks=[carried]).unexpected
    trace, half = (replace(TAINT, height=share * TAINT.height) for share in (0.06, 0.03))
    assert told(screen(lot(trace), standard(), blanks=[lot(half, peaks=())]).excused) == [
        ("new", 160)
    ]


def test_no_blank_excuses_a_large_peak_but_the_good_lots_own_background():
    cut, blank = lot(HEXADECANE), lot(HEXADECANE, peaks=())
    assert told(screen(cut, learn(good_lots(), [blank]), blanks=[blank]).unexpected) == [
        ("new", 380)
    ]
    solvent = replace(HOST, height=5 * HOST.height)
    more, blank = lot(peaks=scaled(HOST, 5)), lot(solvent, peaks=())
    assert told(screen(more, standard(), blanks=[blank]).unexpected) == [("higher", 220)]
    found = screen(more, learn(good_lots(), [lot(HOST, peaks=())]), blanks=[blank])
    assert found.unexpected == found.excused == ()


def test_an_ion_one_above_a_siloxanes_is_no_bleed():
    assert not is_bleed(PureComponent(1, 150, 150, 1, 20, (193, 208), (50.0, 100.0)))


def test_the_order_of_the_good_lots_does_not_matter():
    other, tainted = learn(good_lots()[::-1]), lot(TAINT)
    assert other == standard()
    assert screen(tainted, other) == screen(tainted, standard())
    assert pickle.loads(pickle.dumps(tainted)) == tainted


def test_a_failed_injection_among_the_good_lots_is_left_out():
    good = learn([*good_lots(), lot(peaks=()), lot(TAINT, peaks=())])
    assert good.references == len(good_lots())
    assert told(screen(lot(TAINT), good).unexpected) == [("new", 160)]


def test_one_odd_good_lot_does_not_raise_the_limit():
    good = learn([*good_lots()[:4], lot(HEXADECANE, seed=9)])
    assert told(screen(lot(TAINT), good).unexpected) == [("new", 160)]


@pytest.mark.parametrize("count", [1, 2, 4])
def test_too_few_good_lots_still_screen_and_say_so(count):
    found = screen(lot(TAINT), learn(good_lots()[:count]))
    assert told(found.unexpected) == [("new", 160)]
    assert "too few" in found.doubt


def test_an_empty_or_weak_run_is_in_doubt_and_empty_good_lots_know_nothing():
    empty = lot(peaks=())
    assert "shares few peaks" in screen(empty, standard()).doubt
    assert "far weaker" in screen(lot(gain=0.01), standard()).doubt
    assert screen(lot(gain=0.01), learn([lot(), lot()])).is_void
    assert not screen(lot(), learn([lot(), lot()])).is_void
    assert compare(empty, standard()).similarity == 0
    assert len(screen(lot(), learn([empty])).unexpected) == len(OIL)
    assert compare(empty, learn([empty])).differences == ()
    assert not unnamed_signal(empty, []).is_large


def test_selected_ions_are_no_screen():
    selected = lot(scan_range_mz=None, sim_mz=(93.0, 121.0, 136.0))
    assert "selected ions" in screen(selected, standard()).doubt


def test_unnamed_signal_leaves_out_the_named_the_standard_and_bleed():
    def unnamed(*added):
        own = with_standard(lot(*added))
        return own, unnamed_signal(own, [own.index_at(peak.rt_s) for peak in OIL])

    assert unnamed(SILOXANE)[1].sum_percent == 0
    own, signal = unnamed(HEXADECANE, TAINT)
    assert signal.is_large
    assert own.components[signal.largest].rt_s == pytest.approx(380, abs=1)
    assert signal.largest_percent == pytest.approx(5, rel=0.25)
    assert signal.sum_percent - signal.largest_percent == pytest.approx(0.3, rel=0.3)


@pytest.mark.parametrize("rt_s", [None, TAINT.rt_s])
def test_looking_back_finds_a_spectrum(rt_s):
    sought = Sought([27, *map(int, GUAIACOL)], [300, *GUAIACOL.values()], rt_s)
    sighting = seek_in_composition(sought, lot(TAINT, drift_s=6))
    assert sighting.rt_s == pytest.approx(166, abs=0.5)
    assert sighting.area == pytest.approx(TAINT.area, rel=0.25)
    assert seek_in_composition(sought, lot()) is None


def test_looking_back_tells_drift_from_an_isomer():
    source = lot(TAINT)
    own = source.components[source.index_at(TAINT.rt_s)]
    sought = Sought(own.mz, own.counts, own.rt_s, source)
    assert seek_in_composition(sought, lot(TAINT, drift_s=8))
    assert seek_in_composition(sought, lot(replace(TAINT, rt_s=168))) is None


def test_two_substances_that_the_good_lots_hold_as_one_are_not_new_where_they_are_parted():
    twin = replace(TAINT, rt_s=HOST.rt_s, height=HOST.height)
    merged = learn([lot(twin, seed=seed) for seed in range(5)])
    whole = lot(twin)
    index = whole.index_at(HOST.rt_s)
    both = whole.components[index]
    spectrum = np.bincount(both.mz, both.counts)
    of_twin = spectrum * np.isin(np.arange(spectrum.size), list(GUAIACOL))
    halves = both.with_spectrum(spectrum - of_twin), both.with_spectrum(of_twin)
    others = whole.components[:index], whole.components[index + 1 :]
    parted = replace(whole, components=(*others[0], *halves, *others[1]))
    assert screen(parted, merged).unexpected == ()
    assert told(screen(parted, standard()).unexpected) == [("new", HOST.rt_s)]


def test_a_reference_that_is_not_learnt_from_is_pointed_out():
    good = good_lots()
    assert learn([*good[:2], lot(peaks=OIL[:1]), *good[2:], good[0]]).unlike == (2,)


@pytest.mark.parametrize(("in_blank", "percent"), [(0.9, 0), (0.4, 5)])
def test_a_blank_excuses_only_an_unnamed_peak_of_about_its_own_size(in_blank, percent):
    own, blank = lot(HEXADECANE), lot(peaks=(HEXADECANE,), gain=in_blank)
    signal = unnamed_signal(own, [own.index_at(peak.rt_s) for peak in OIL], [blank])
    assert signal.largest_percent == pytest.approx(percent, rel=0.25)
