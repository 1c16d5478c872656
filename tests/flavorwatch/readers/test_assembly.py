from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flavorwatch.chromatography.run import Scans
from flavorwatch.readers.assembly import Acquisition, assemble
from flavorwatch.readers.labels import Labels
from flavorwatch.readers.spectra import join, repair, take
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.peaks import TruePeak


def sim_group(times_s, *mz):
    counts = np.full((len(times_s), len(mz)), 7.0)
    return Scans.from_matrix(np.array(times_s, float), np.array(mz, float), counts, counts > 0)


def assembled(**found):
    return assemble(Acquisition(**found), Labels())


@given(order=st.permutations(range(80)))
def test_the_order_of_scans_does_not_matter(order, run, assert_same):
    assert_same(repair(take(run.scans, np.array(order))).scans, run.scans)


def test_rounded_times_are_spread_out(run):
    rounded = replace(run.scans, times_s=np.floor(run.scans.times_s))
    assert repair(rounded).scans.times_s.tolist() == run.scans.times_s.tolist()


def test_scans_with_one_time_and_one_total_need_not_be_copies():
    scans = join([sim_group([1], 71), sim_group([1], 93), sim_group([1], 93), sim_group([2], 71)])
    assert repair(scans).scans.mz.tolist() == [71, 93, 71]


def test_time_zero_is_a_time_only_at_the_start(run, assert_same):
    from_zero = replace(run.scans, times_s=run.scans.times_s - 10)
    assert_same(repair(from_zero).scans, from_zero)
    repaired = repair(join([run.scans, sim_group([0, 0])]))
    assert_same(repaired.scans, run.scans)
    assert repaired.damaged_s == ()
    lost = replace(run.scans, times_s=np.where(run.scans.times_s == 20, 0, run.scans.times_s))
    assert repair(lost).damaged_s == (20,)


@pytest.mark.parametrize("marked_as", ["spectra", "sim_spectra"])
def test_sim_ions_exist_only_while_their_group_does(marked_as):
    groups = [sim_group(range(10, 50), 71, 93), sim_group(range(50, 90), 68, 93)]
    found = assembled(**{marked_as: join([*groups, sim_group(range(90, 130), 71)])})
    assert found.scan_range_mz is None
    assert {ion.mz: ion.times_s.tolist() for ion in found.selected_ions} == {
        68: [*range(50, 90)],
        71: [*range(10, 50), *range(90, 130)],
        93: [*range(10, 90)],
    }


def test_a_zero_that_was_left_out_is_a_zero():
    scans = join([sim_group(range(1, 5), 71, 93), sim_group([5], 93), sim_group([6, 7], 71, 93)])
    assert assembled(sim_spectra=scans).selected_ions[0].counts.tolist() == [7, 7, 7, 7, 0, 7, 7]


def test_a_spectrum_for_each_ion_becomes_a_scan_for_each_cycle():
    times_s = np.arange(10.0, 40)
    turns = [sim_group(times_s + delay, mz) for delay, mz in [(0, 93), (0.3, 71), (0.6, 80)]]
    found = assembled(sim_spectra=join([*turns, sim_group(times_s + 30, 50)]))
    assert np.diff(found.scans.offsets).tolist() == [3] * 30 + [1] * 30


def test_unmarked_sim_between_full_scans_is_set_apart(run, assert_same):
    found = assembled(spectra=join([run.scans, sim_group(run.scans.times_s + 0.1, 71, 93)]))
    assert_same(found.scans, run.scans)
    assert [ion.mz for ion in found.selected_ions] == [71, 93]


@pytest.mark.parametrize("width_s", [1.5, 3, 10])
@pytest.mark.parametrize("count", [1, 4])
def test_a_clean_scan_with_no_stated_range_is_not_sim(width_s, count):
    peaks = [TruePeak(f"volatile {i}", 100 + 120 * i, 1e4, width_s) for i in range(count)]
    found = assembled(spectra=simulate_run(peaks, Instrument(threshold_counts=150)).scans)
    assert (found.scan_range_mz[0], found.selected_ions) == (40, ())


@given(seed=st.integers(0, 1000))
def test_sim_groups_that_grow_round_one_ion_and_lack_some_zeros_are_sim(seed):
    ions_mz = np.array([41.0, 55, 69, 71, 93, 121, 136])
    recorded = np.arange(7) <= np.repeat(np.arange(7), [900, 20, 20, 20, 20, 20, 900])[:, None]
    recorded[:, 1:] &= np.random.default_rng(seed).random((1900, 6)) > 0.003
    scans = Scans.from_matrix(np.arange(1900.0), ions_mz, 7.0 * recorded, recorded)
    assert assembled(spectra=scans).scan_range_mz is None


def test_a_clean_blank_with_a_stated_range_is_not_sim():
    found = assembled(spectra=sim_group(range(10, 90), 40, 44), window_mz=(35, 350))
    assert (found.scan_range_mz, found.selected_ions) == ((35, 350), ())
