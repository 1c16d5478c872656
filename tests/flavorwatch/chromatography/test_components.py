from dataclasses import replace

import numpy as np
import pytest
from support.signals import OIL, twin

from flavorwatch.chromatography.components import resolve_run
from flavorwatch.chromatography.profiles import TERMS, profiles, profiles_and_slopes
from flavorwatch.chromatography.skew import measure_skew
from flavorwatch.chromatography.survey import survey_run
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.peaks import TruePeak

NOISY = Instrument(relative_noise=0.02, threshold_counts=50)


def components(peaks, instrument=NOISY):
    return resolve_run(survey_run(simulate_run(peaks, instrument)))


def match(component, peak):
    spectrum = component.spectrum(600) / component.height
    return sum(np.sqrt(spectrum[int(mz)] * share) for mz, share in peak.ion_shares.items())


def test_the_slopes_are_those_of_the_profile():
    shapes, times = np.array([[0.3, -0.8, 0.6, 0.1]]), np.linspace(-2, 4, 50)
    slopes = profiles_and_slopes(shapes, times)[1:]
    for slope, step in zip(slopes, 1e-6 * np.eye(TERMS), strict=True):
        rise = profiles(shapes + step, times) - profiles(shapes - step, times)
        assert slope == pytest.approx(rise[0] / 2e-6, abs=1e-5)


@pytest.mark.parametrize("tailing", [0, 1, 3, -1])
def test_each_compound_is_one_component_whatever_its_shape(tailing):
    peaks = [replace(peak, tailing=tailing) for peak in OIL]
    found = components(peaks)
    assert [each.rt_s for each in found] == pytest.approx([peak.rt_s for peak in peaks], abs=0.6)
    assert [each.area for each in found] == pytest.approx([peak.area for peak in peaks], rel=0.1)
    assert min(map(match, found, peaks)) > 0.99


def test_a_blank_has_none():
    assert components([]) == []


@pytest.mark.parametrize("skew_s", [0, -6e-4])
def test_three_compounds_in_one_peak_get_their_own_spectra(skew_s):
    peaks = [TruePeak(name, 100 + 1.3 * i, 1e6 / (1 + i)) for i, name in enumerate("abc")]
    found = components([*peaks, *OIL[3:]], replace(NOISY, skew_s_per_mz=skew_s))[:-10]
    assert [each.area for each in found] == pytest.approx([peak.area for peak in peaks], rel=0.1)
    assert min(map(match, found, peaks)) > 0.95


@pytest.mark.parametrize("apart_s", [-1.5, 1.0, 2.5])
def test_a_compound_under_one_a_hundred_times_its_size(apart_s):
    taint = TruePeak("taint", 100 + apart_s, 3e4, spectrum={109: 100, 124: 80, 81: 60, 53: 20})
    found = components([TruePeak("terpinolene", 100, 3e6), taint])
    assert len(found) == 2
    assert max(match(each, taint) for each in found) > 0.9


def test_a_compound_that_the_total_ion_trace_does_not_show():
    faint = TruePeak("faint", 100, 4e3, spectrum={109: 100, 124: 80})
    survey = survey_run(simulate_run([faint], replace(NOISY, background_counts=1e6)))
    assert not (abs(survey.total.peaks["rt_s"] - 100) < 2).any()
    assert [each.mz.tolist() for each in resolve_run(survey) if abs(each.rt_s - 100) < 1] == [
        [109, 124]
    ]


def test_isomers_are_two_components_once_a_valley_parts_them():
    assert len(components([OIL[3], twin(OIL[3], 2)])) == 1
    assert len(components([OIL[3], twin(OIL[3], 4)])) == 2


@pytest.mark.parametrize("skew_s", [-6e-4, 0, 6e-4])
def test_the_skew_of_the_scan_is_measured(skew_s):
    run = simulate_run(OIL, Instrument(relative_noise=0.005, skew_s_per_mz=skew_s))
    assert measure_skew(survey_run(run)) == pytest.approx(skew_s, abs=1e-4)


@pytest.mark.parametrize(("offset", "taken"), [(-0.4, -0.45), (0.1, 0), (0, 0), (0.45, 0.4)])
def test_a_drifted_mass_axis_is_put_back(offset, taken):
    survey = survey_run(simulate_run(OIL, Instrument(mass_offset=offset)))
    assert survey.mass_offset == pytest.approx(taken)
    assert match(resolve_run(survey)[0], OIL[0]) > 0.99


def test_a_small_peak_keeps_the_ion_that_it_shares_with_a_tall_one_at_its_windows_end():
    tall = TruePeak("tall", 200, 5e6, tailing=1, spectrum={93.0: 100, 69.0: 90, 41.0: 80})
    small = TruePeak("small", 206, 1e5, 4, 1, {93.0: 100, 91.0: 38, 77.0: 33, 136.0: 18})
    run = simulate_run([tall, small], replace(NOISY, end_s=300.0, scan_interval_s=0.5))
    found = resolve_run(survey_run(run), fit_flanks=True)
    assert max(match(each, small) for each in found) > 0.98
