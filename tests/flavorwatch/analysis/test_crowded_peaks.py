from dataclasses import replace

import numpy as np
import pytest
from support.signals import (
    OIL,
    compound_of,
    flags,
    known,
    method_of,
    method_with,
    neighbour,
    signals,
    twin,
)

from flavorwatch.analysis.analyse import analyse
from flavorwatch.chromatography.profiles import profiles
from flavorwatch.method.loading import load_method
from flavorwatch.readers.formats import read_run
from flavorwatch.simulate.instrument import Instrument, simulate_run

TARGET = OIL[6]
OTHERS = (*OIL[:6], *OIL[7:])
AREA = TARGET.area * max(TARGET.ion_shares.values())
NOISY = Instrument(relative_noise=0.01)
KNOWN, BY_HAND = method_with(*map(known, OIL)), method_of(OIL, 3, True)
METHODS = pytest.mark.parametrize("method", [KNOWN, BY_HAND], ids=["known", "by hand"])


def target_in(peaks, method, instrument=NOISY):
    return signals(simulate_run([*OTHERS, *peaks], instrument), method)[6]


@METHODS
@pytest.mark.parametrize("share", [0.3, 1.5])
@pytest.mark.parametrize("widths", [-1.2, -0.4, 0.4, 0.8])
def test_a_neighbour_on_the_quantifier_is_parted_off(widths, share, method):
    signal = target_in([TARGET, neighbour(TARGET, widths, share)], method)
    assert (signal.status, signal.reason, signal.parted) == ("found", None, True)
    assert signal.area == pytest.approx(AREA, rel=0.06)
    assert signal.rt_s == pytest.approx(TARGET.rt_s, abs=0.15)


def test_the_closest_neighbour_is_parted_only_with_the_compounds_width():
    peaks = [TARGET, neighbour(TARGET, 0.3, 1.5)]
    assert target_in(peaks, KNOWN).area == pytest.approx(AREA, rel=0.06)
    assert "too close to part" in target_in(peaks, BY_HAND).reason


def test_ratios_that_are_off_count_only_against_a_parted_area():
    ratios = [0.82 * ratio for ratio in compound_of(TARGET, 3, True)["qualifier_ratios"]]
    method = method_with(
        *(compound_of(peak) for peak in OIL[:6]), compound_of(TARGET, qualifier_ratios=ratios)
    )
    assert target_in([TARGET], method).area == pytest.approx(AREA, rel=0.03)
    assert "cannot be parted" in target_in([TARGET, neighbour(TARGET, 0.8, 1)], method).reason


@pytest.mark.parametrize("seed", range(3))
def test_no_isomer_passes_for_a_tail(seed):
    rng = np.random.default_rng(seed)
    for _ in range(8):
        own = replace(TARGET, tailing=rng.uniform(0, 0.8))
        isomer = replace(
            twin(own, rng.choice([-1, 1]) * rng.uniform(0.8, 1.1) * own.width_s),
            height=rng.uniform(0.4, 1.5) * own.height,
            width_s=rng.uniform(0.85, 1.15) * own.width_s,
            tailing=rng.uniform(0, 0.8),
        )
        assert target_in([own, isomer], BY_HAND).status == "ambiguous"


@pytest.mark.parametrize("widths", [0.4, -0.8])
def test_the_area_percent_leaves_out_an_unlisted_neighbour(widths):
    other = neighbour(TARGET, widths, 1.5)
    whole = sum(peak.area for peak in (*OIL, other))
    signal = target_in([TARGET, other], BY_HAND)
    assert signal.area_percent == pytest.approx(100 * TARGET.area / whole, rel=0.05)


def test_the_evidence_draws_the_compound():
    signal = target_in([TARGET, neighbour(TARGET, 0.6, 1)], KNOWN)
    evidence = signal.evidence
    assert evidence.start_s < TARGET.rt_s - 3 < TARGET.rt_s + 5 < evidence.end_s
    assert (evidence.purity, evidence.match) == pytest.approx((0.5, 1), abs=0.03)
    assert all(r.measured == pytest.approx(r.expected, rel=0.05) for r in evidence.ratios)
    own, other = evidence.fitted
    assert (own.own, other.own) == (True, False)
    times_s = np.arange(evidence.start_s, evidence.end_s, 0.1)
    shape = np.array([[own.rt_s, np.log(own.sigma_s), own.tailing, own.foot]])
    assert 0.1 * own.height * profiles(shape, times_s).sum() == pytest.approx(signal.area, rel=0.03)


@METHODS
def test_a_neighbour_on_other_ions_leaves_the_area_as_it_was(method):
    other = replace(neighbour(TARGET, 0.5, 1), spectrum={59.0: 100, 211.0: 60})
    quiet = Instrument(noise_counts=0)
    alone, beside = (target_in(peaks, method, quiet) for peaks in ([TARGET], [TARGET, other]))
    assert beside.area == pytest.approx(alone.area, rel=1e-9)
    assert (beside.parted, beside.evidence.fitted) == (False, ())


def test_a_neighbour_that_is_too_close_to_part_shows_against_the_spectrum():
    method = method_with(*(known(peak, qualifier_ratios=()) for peak in OIL))
    signal = target_in([TARGET, neighbour(TARGET, 0, 0.5)], method)
    assert signal.status == "ambiguous"
    assert "of what its quantifier implies" in signal.reason


@METHODS
@pytest.mark.parametrize(("widths", "share"), [(0.7, 1), (-0.9, 0.4), (1.2, 0.3), (2.1, 0.43)])
def test_an_isomer_leaves_no_number(widths, share, method):
    isomer = replace(twin(TARGET, widths * TARGET.width_s), height=share * TARGET.height)
    signal = target_in([TARGET, isomer], method)
    assert (signal.status, signal.area) == ("ambiguous", None)


def test_isomers_that_the_method_lists_are_both_found():
    pair = [TARGET, twin(TARGET, 5)]
    found = signals(simulate_run(pair, NOISY), method_with(*map(known, pair)))
    assert [signal.area for signal in found] == pytest.approx([AREA, AREA], rel=0.03)


@METHODS
def test_an_injection_that_splits_several_peaks(method):
    echoes = [replace(twin(peak, 13), height=0.4 * peak.height) for peak in OIL[:3]]
    found = signals(simulate_run([*OIL, *echoes], NOISY), method)
    assert ["split" in (signal.reason or "") for signal in found] == [True] * 3 + [False] * 10
    assert signals(simulate_run([*OIL, echoes[0]], NOISY), method)[0].status == "found"


def test_widths_allow_for_an_aged_column_and_for_overload():
    broad = replace(TARGET, width_s=4)
    assert "wide at half its height" in target_in([broad], KNOWN).reason
    aged = signals(simulate_run([replace(peak, width_s=4) for peak in OIL], NOISY), KNOWN)
    assert {signal.status for signal in aged} == {"found"}
    method = method_with(*(known(peak, overload_height=peak.height) for peak in OIL))
    overloaded = replace(broad, height=20 * TARGET.height, tailing=-1)
    assert target_in([overloaded], method).status == "found"


@pytest.mark.parametrize("tailing", [-2, 1, 4])
def test_a_lone_peak_of_an_odd_shape_is_clean(tailing):
    odd = replace(TARGET, width_s=4, tailing=tailing)
    signal = target_in([odd], BY_HAND)
    assert signal.area == pytest.approx(AREA * odd.area / TARGET.area, rel=0.04)
    assert not signal.parted


@METHODS
@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda counts: np.minimum(counts, 0.7 * counts.max() + counts % 997), "flat top"),
        (lambda counts: counts * (1 + 0.7 * (counts == counts.max())), "does not follow"),
    ],
)
def test_a_flattened_top_or_a_spike_on_the_quantifier(spoil, words, method):
    run = simulate_run(OIL, NOISY)
    scans = run.scans
    near = np.repeat(abs(scans.times_s - TARGET.rt_s) < 9, np.diff(scans.offsets))
    cells = near & (scans.mz == next(iter(TARGET.ion_shares)))
    scans.counts[cells] = spoil(scans.counts[cells])
    assert words in signals(run, method)[6].reason


def test_selected_ions_part_a_neighbour_that_lacks_the_qualifiers():
    instrument = replace(NOISY, scan_range_mz=None, sim_mz=tuple(TARGET.ion_shares)[:3])
    run = simulate_run([TARGET, neighbour(TARGET, 0.7, 0.8)], instrument)
    (signal,) = signals(run, method_of([TARGET], 3, True))
    assert signal.area == pytest.approx(AREA, rel=0.05)


@pytest.mark.parametrize("method", [KNOWN, BY_HAND, method_of(OIL, 1)])
@pytest.mark.parametrize("shift_s", [-11, 5.5, 8])
def test_a_compound_that_moved_alone_is_not_called_absent(shift_s, method):
    signal = target_in([twin(TARGET, shift_s)], method)
    assert signal.status == "ambiguous"
    assert signal.expected_s == pytest.approx(TARGET.rt_s, abs=0.1)


@METHODS
def test_nor_is_one_that_moved_under_another(method):
    other = replace(OIL[7], rt_s=TARGET.rt_s + 9)
    compounds = [c.model_dump() for c in method.compounds]
    compounds[7]["rt_s"] = other.rt_s
    run = simulate_run([*OIL[:6], twin(TARGET, 9), other, *OIL[8:]], NOISY)
    assert signals(run, method_with(*compounds))[6].status == "ambiguous"


@METHODS
def test_an_absent_compound_beside_another_on_its_quantifier_is_not_detected(method):
    assert target_in([neighbour(TARGET, 0.6, 1)], method).status == "not_detected"


def test_a_drifted_mass_axis_changes_no_area():
    analysis, _ = analyse(simulate_run(OIL, Instrument(mass_offset=-0.4)), KNOWN)
    assert analysis.signals[6].area == pytest.approx(AREA, rel=0.01)
    assert analysis.mass_offset == pytest.approx(-0.45)


@pytest.mark.parametrize("gain", [1, 0.05])
@pytest.mark.parametrize("count", [2, 4, 6])
def test_a_standard_with_few_compounds_is_at_most_atypical(count, gain):
    method = method_with(*(compound_of(p, typical_height=p.height / 5) for p in OIL))
    standard = [replace(peak, height=gain * peak.height) for peak in OIL[1::2][:count]]
    assert flags(simulate_run(standard), method) == ["atypical"] * (count < 5 or gain < 1)


@pytest.mark.parametrize(
    ("name", "doubted"),
    [
        ("clean", []),
        ("mass_axis_m25", []),
        ("shared_ion_50pc_1p5s", []),
        ("tail_acid_25s", []),
        ("split_70_6s", ["hexanal", "ethyl butyrate", "alpha-pinene"]),
        ("isomer_100pc_2p4s", ["alpha-pinene"]),
        ("flat_top_noisy", ["limonene"]),
        ("spike_apex_1x", ["linalool"]),
    ],
)
def test_the_simulated_faults_are_right_or_have_no_number(data, name, doubted):
    method = load_method(data / "runs/shapes/method.toml")
    truth, found = (
        signals(read_run(data / f"runs/shapes/{each}.cdf"), method) for each in ("cal50", name)
    )
    assert [signal.compound for signal in found if signal.status != "found"] == doubted
    ratios = [
        signal.area / true.area for signal, true in zip(found, truth, strict=True) if signal.area
    ]
    assert ratios == pytest.approx([1] * len(ratios), abs=0.03)


@pytest.mark.parametrize("number", [2, 7, 8, 14, 16, 26, 32, 34])
def test_a_real_peak_that_tails_or_is_overloaded_stays_whole(data, number):
    run = read_run(data / f"runs/sequence/220223{number:03}.mzML.gz")
    found = signals(run, load_method(data / "runs/sequence/method.toml"))
    assert not any(signal.parted or signal.status == "ambiguous" for signal in found)
