from dataclasses import replace

import pytest
from support.signals import (
    OIL,
    compound_of,
    emptied,
    method_of,
    method_with,
    retimed,
    signals,
    statuses,
    twin,
    uneven,
)

from flavorwatch.method.results import Alkane
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.peaks import TruePeak

TARGET = OIL[6]
OTHERS = (*OIL[:6], *OIL[7:])
DETAIL = pytest.mark.parametrize(
    ("ions", "ratios"), [(0, False), (1, False), (3, False), (3, True)]
)


@DETAIL
@pytest.mark.parametrize("count", [1, 2, 13])
def test_heights_and_areas_are_the_quantifiers(count, ions, ratios):
    found = signals(simulate_run(OIL), method_of(OIL[:count], ions, ratios))
    for peak, signal in zip(OIL[:count], found, strict=True):
        share = max(peak.ion_shares.values()) if ions else 1
        assert signal.height == pytest.approx(share * peak.height, rel=0.02)
        assert signal.area == pytest.approx(share * peak.area, rel=0.02)
        assert signal.area_percent == pytest.approx(
            100 * peak.area / sum(p.area for p in OIL), rel=0.02
        )


@DETAIL
@pytest.mark.parametrize("warp", [uneven, lambda t: t + 9, lambda t: t * 0.98])
def test_drift_is_followed(warp, ions, ratios):
    found = signals(retimed(simulate_run(OIL), warp), method_of(OIL, ions, ratios))
    assert [s.rt_s for s in found] == pytest.approx([warp(p.rt_s) for p in OIL], abs=0.2)


@DETAIL
@pytest.mark.parametrize("shift_s", [-12, -6, 5, 8])
@pytest.mark.parametrize("alone", [False, True])
def test_an_absent_compound_never_takes_its_isomer(alone, shift_s, ions, ratios):
    run = simulate_run([*OTHERS, twin(TARGET, shift_s)])
    found = signals(run, method_of([TARGET] if alone else [TARGET, *OTHERS], ions, ratios))
    assert found[0].status != "found"
    assert all(signal.status == "found" for signal in found[1:])


def test_an_isomer_that_drifts_into_a_compounds_place_is_not_taken():
    run = simulate_run([*OIL, twin(TARGET, -8)], Instrument(drift_s=8))
    assert signals(run, method_of(OIL))[6].rt_s == pytest.approx(TARGET.rt_s + 8, abs=0.2)


@pytest.mark.parametrize("ratios", [False, True])
def test_a_shared_ion_without_its_qualifiers_is_not_the_compound(ratios):
    quantifier = next(iter(TARGET.ion_shares))
    stranger = replace(TARGET, spectrum={quantifier: 100, 301.0: 50})
    assert statuses(simulate_run([stranger]), method_of([TARGET], 3, ratios)) == ["not_detected"]


def test_wrong_ratios_are_ambiguous_and_say_so():
    method = method_with(compound_of(TARGET, qualifier_ratios=[0.2, 1.5]))
    (signal,) = signals(simulate_run(OIL), method)
    assert (signal.status, signal.height) == ("ambiguous", None)
    assert "expected 0.20" in signal.reason


@DETAIL
@pytest.mark.parametrize("present", [(), (OIL[2], OIL[9])])
def test_absent_compounds_are_not_detected(present, ions, ratios):
    expected = ["found" if peak in present else "not_detected" for peak in OIL]
    assert statuses(simulate_run(present), method_of(OIL, ions, ratios)) == expected


def test_one_peak_does_not_serve_two_compounds_with_the_same_ions():
    method = method_of([twin(TARGET, -0.5), replace(twin(TARGET, 0.5), name="other")])
    assert statuses(simulate_run(OIL), method) == ["ambiguous", "ambiguous"]


def test_compounds_with_their_own_ions_share_a_peak():
    pair = [
        TruePeak("a", 200, 1e6, spectrum={93: 100, 121: 40}),
        TruePeak("b", 200.2, 1e6, spectrum={68: 100, 154: 40}),
    ]
    found = signals(simulate_run(pair), method_of(pair, 2))
    assert [s.area_percent for s in found] == pytest.approx([50, 50], abs=1)


@pytest.mark.parametrize(("ratio", "tailing"), [(1, 0), (3, 0), (1, 1), (3, 1), (0.2, 1)])
def test_partly_merged_peaks_get_their_own_areas(ratio, tailing):
    pair = [TruePeak("a", 100, 1e6, 3, tailing), TruePeak("b", 104.5, 1e6 / ratio, 3.3, tailing)]
    found = signals(simulate_run(pair, Instrument(relative_noise=0.01)), method_of(pair, 0))
    assert [s.area for s in found] == pytest.approx([p.area for p in pair], rel=0.03)


def test_a_shoulder_is_neither_absent_nor_counted_with_its_neighbour():
    pair = [TruePeak("a", 100, 1e6), TruePeak("b", 103.5, 3e5)]
    found = signals(simulate_run(pair), method_of(pair, 0))
    assert [s.area for s in found] == pytest.approx([p.area for p in pair], rel=0.05)
    isomers = [pair[0], replace(twin(pair[0], 3.5), height=3e5)]
    assert statuses(simulate_run(isomers), method_of(isomers, 0)) == ["ambiguous", "ambiguous"]


def test_times_typed_to_a_tenth_of_a_minute():
    narrow = [replace(peak, width_s=1.2) for peak in OIL]
    typed = [replace(peak, rt_s=6.0 * round(peak.rt_s / 6)) for peak in narrow]
    found = [s.rt_s for s in signals(simulate_run(narrow), method_of(typed))]
    pairs = [(rt_s, peak.rt_s) for rt_s, peak in zip(found, OIL, strict=True) if rt_s]
    assert len(pairs) >= 10
    assert all(abs(rt_s - true_s) < 0.2 for rt_s, true_s in pairs)


def test_an_internal_standard_alone_shows_the_drift():
    method = method_with(compound_of(OIL[9], internal_standard=TARGET.name), compound_of(TARGET))
    run = simulate_run([TARGET], Instrument(drift_s=7))
    assert statuses(run, method) == ["not_detected", "found"]


def test_a_methods_window_overrides_the_default():
    method = method_with(compound_of(TARGET, window_s=10))
    assert statuses(simulate_run([twin(TARGET, 8)]), method) == ["found"]


@pytest.mark.parametrize("scan_range_mz", [None, (300.0, 500.0)])
def test_selected_ions(scan_range_mz):
    ions = tuple(mz for peak in OIL[:3] for mz in list(peak.ion_shares)[:3])
    run = simulate_run(
        [OIL[0], OIL[2]], Instrument(sim_mz=tuple(set(ions)), scan_range_mz=scan_range_mz)
    )
    method = method_with(
        *map(compound_of, OIL[:3]), {"name": "x", "rt_s": 300, "quantifier_mz": 250}
    )
    assert statuses(run, method) == ["found", "not_detected", "found", "not_measured"]
    assert signals(run, method)[0].area == pytest.approx(
        OIL[0].area * max(OIL[0].ion_shares.values()), rel=0.02
    )


def test_accurate_masses_tell_ions_of_one_nominal_mass_apart():
    pair = [
        TruePeak("a", 200, 1e6, spectrum={93.070: 1}),
        TruePeak("b", 200, 2e5, spectrum={93.034: 1}),
    ]
    found = signals(simulate_run(pair), method_of(pair, 1, mz_tolerance=0.005))
    assert [s.height for s in found] == pytest.approx([1e6, 2e5], rel=0.01)


def test_a_spoilt_peak_is_not_measured_and_the_others_are():
    run = simulate_run(OIL)
    spoilt = [
        replace(run, damaged_s=(TARGET.rt_s + 1,)),
        emptied(run, abs(run.scans.times_s - TARGET.rt_s) < 8),
        emptied(run, abs(run.scans.times_s - TARGET.rt_s - 4) < 3),
        simulate_run([*OTHERS, replace(TARGET, height=1e8)], Instrument(saturation_counts=2e6)),
    ]
    for each in spoilt:
        assert statuses(each, method_of(OIL)) == [*["found"] * 6, "not_measured", *["found"] * 6]


def test_outside_the_acquired_times_is_not_measured():
    run = simulate_run(OIL, Instrument(start_s=70, end_s=OIL[-1].rt_s + 1))
    assert statuses(run, method_of(OIL)) == ["not_measured", *["found"] * 11, "not_measured"]


def test_indices_survive_a_column_trim():
    compounds = [compound_of(peak, rt_s=None, retention_index=800 + peak.rt_s) for peak in OIL[3:]]
    ladder = [Alkane(8 + n, 100.0 * n - 60) for n in range(1, 6)]
    found = signals(simulate_run(OIL, Instrument(drift_s=-60)), method_with(*compounds), ladder)
    assert [s.rt_s for s in found[:-2]] == pytest.approx([p.rt_s - 60 for p in OIL[3:-2]], abs=0.2)
    assert "outside the ladder" in found[-1].reason
