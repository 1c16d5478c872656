from dataclasses import replace

import pytest
from support.signals import OIL, twin

from flavorwatch.analysis.ladder import number_alkanes
from flavorwatch.chromatography.survey import survey_run
from flavorwatch.method.results import Alkane
from flavorwatch.method.retention_index import retention_index, retention_time
from flavorwatch.simulate.instrument import simulate_run
from flavorwatch.simulate.peaks import TruePeak, alkane_ladder

LADDER = alkane_ladder(8, 20)


def faint(peak):
    """The alkane without its molecular ion."""
    return replace(peak, spectrum={mz: y for mz, y in peak.spectrum.items() if mz % 14 != 2})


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
