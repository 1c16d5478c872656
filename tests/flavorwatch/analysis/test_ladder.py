from dataclasses import replace

import pytest
from support.signals import OIL, twin

from flavorwatch.analysis.ladder import number_alkanes
from flavorwatch.chromatography.survey import survey_run
from flavorwatch.method.results import Alkane
from flavorwatch.method.retention_index import retention_index, retention_time
from flavorwatch.readers.formats import read_run
from flavorwatch.simulate.instrument import simulate_run
from flavorwatch.simulate.peaks import TruePeak, alkane_ladder

LADDER = alkane_ladder(8, 20)


def faint(peak):
    """The alkane without its molecular ion."""
    return replace(peak, spectrum={mz: y for mz, y in peak.spectrum.items() if mz % 14 != 2})


def branched(peak, cut=3, shift_s=-15.0, height=3e6):
    """An isomer that readily loses `cut` carbons, as a 2-methylalkane loses three."""
    mz = max(peak.spectrum) - 14 * cut - 1
    spectrum = peak.spectrum | {mz: 3 * peak.spectrum.get(mz - 14, 3), mz - 1: 8.0}
    return replace(twin(peak, shift_s), height=height, spectrum=spectrum)


def numbered(peaks, first=None):
    """The carbon numbers, after checking that each is on the right peak."""
    rungs = number_alkanes(survey_run(simulate_run(peaks)), first)
    true_s = {peak.name: peak.rt_s for peak in peaks}
    assert [r.rt_s for r in rungs] == pytest.approx(
        [true_s[f"C{r.carbons}"] for r in rungs], abs=0.2
    )
    return [rung.carbons for rung in rungs]


@pytest.mark.parametrize(
    ("peaks", "carbons"),
    [
        (LADDER, range(8, 21)),
        (LADDER[::2], range(8, 21, 2)),
        (LADDER[:4] + LADDER[5:], [8, 9, 10, 11, *range(13, 21)]),
        ((*map(faint, LADDER[:2]), *LADDER[2:5], *map(faint, LADDER[5:])), range(8, 21)),
        ((*LADDER[:3], *map(faint, LADDER[3:8]), *LADDER[8:]), range(8, 21)),
        ((*LADDER[:4], *map(faint, LADDER[4:6] + LADDER[7:])), range(8, 14)),
        (
            (*LADDER, replace(twin(LADDER[4], -15), height=2e5), TruePeak("x", 120, 5e6)),
            range(8, 21),
        ),
        (tuple(map(faint, LADDER)), []),
        (OIL, []),
    ],
    ids=["whole", "even", "missing", "counted", "filled", "stops", "impure", "no ions", "oil"],
)
def test_numbering(peaks, carbons):
    assert numbered(peaks) == list(carbons)


@pytest.mark.parametrize("cut", [1, 2, 3])
def test_a_mixture_of_hydrocarbons_is_numbered_by_its_n_alkanes(cut):
    isomers = [branched(peak, cut) for peak in LADDER[3:]]
    assert numbered([*LADDER, *isomers]) == list(range(8, 21))
    assert numbered(isomers) == numbered(isomers, first=11) == []


def test_a_branched_alkane_does_not_stand_in_for_a_missing_rung():
    inside, beyond = (faint(branched(LADDER[i], shift_s=-6)) for i in (5, 12))
    assert numbered([*LADDER[:5], inside, *LADDER[6:12], beyond]) == [*range(8, 13), *range(14, 20)]


def test_of_isomers_with_one_spectrum_the_last_is_the_n_alkane():
    isomers = [replace(twin(peak, -15), height=3e6) for peak in LADDER[::2]]
    assert numbered([*LADDER, *isomers]) == list(range(8, 21))


def test_real_n_alkanes_show_no_branch_even_when_faint(data):
    run = read_run(data / "runs/openchrom/alkanes-c10-c34.mzML")
    counts = run.scans.counts / 10
    diluted = replace(run, scans=replace(run.scans, counts=counts * (counts >= 150)))
    for each in run, diluted:
        assert [rung.carbons for rung in number_alkanes(survey_run(each))] == list(range(10, 35))


def test_the_method_names_the_first_alkane_only_when_the_ions_do_not():
    assert numbered(tuple(map(faint, LADDER)), first=8) == list(range(8, 21))
    assert numbered(LADDER, first=10) == list(range(8, 21))


def test_indices_are_linear_between_rungs_and_never_extrapolated():
    ladder = (Alkane(10, 100.0), Alkane(11, 150.0), Alkane(13, 350.0))
    for rt_s, index in [(100, 1000), (125, 1050), (150, 1100), (300, 1250), (350, 1300)]:
        assert retention_index(rt_s, ladder) == pytest.approx(index)
        assert retention_time(index, ladder) == pytest.approx(rt_s)
    assert retention_index(99.9, ladder) is None
    assert retention_index(100, ()) is None
    assert retention_time(1301, ladder) is None


def test_a_ladder_may_begin_at_hexane():
    assert numbered(alkane_ladder(6, 12)) == list(range(6, 13))
