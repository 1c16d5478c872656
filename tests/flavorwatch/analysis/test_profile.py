from dataclasses import replace

import pytest
from support.signals import compound_of, method_with, signals

from flavorwatch.simulate.instrument import simulate_run
from flavorwatch.simulate.peaks import TruePeak

HEXANE = TruePeak("hexane", 50, 6e6, spectrum={57: 100, 43: 80, 41: 70, 86: 15})
PINENE = TruePeak("pinene", 120, 1e6, spectrum={93: 100, 77: 30, 121: 15})
LIMONENE = TruePeak("limonene", 200, 2.15e6, spectrum={68: 100, 93: 70, 136: 25})
STANDARD = TruePeak("standard", 300, 1e5, spectrum={98: 100, 70: 80, 126: 20})
TRUE = 100 * LIMONENE.area / (LIMONENE.area + PINENE.area)
LISTED = compound_of(LIMONENE, internal_standard="standard"), compound_of(STANDARD)


@pytest.mark.parametrize("share", [0.01, 0.1, 1])
@pytest.mark.parametrize("solvent", [(), (HEXANE,)])
def test_the_profile_is_of_the_oil_alone(share, solvent):
    standard = replace(STANDARD, height=share * (PINENE.height + LIMONENE.height))
    run = simulate_run([*solvent, PINENE, LIMONENE, standard])
    limonene, added = signals(run, method_with(*LISTED))
    assert limonene.area_percent == pytest.approx(TRUE, abs=0.3)
    assert added.area_percent is None
    assert "internal standard" in added.area_percent_reason


def test_a_method_may_say_what_the_solvent_is():
    heavy = replace(HEXANE, name="triacetin", rt_s=380, spectrum={43: 100, 103: 40, 145: 30})
    method = method_with(*LISTED, compound_of(heavy, solvent=True))
    run = simulate_run([HEXANE, PINENE, LIMONENE, STANDARD, heavy])
    assert signals(run, method)[0].area_percent == pytest.approx(TRUE, abs=0.3)
    run = simulate_run([HEXANE, PINENE, LIMONENE, STANDARD])
    with_hexane = 100 * LIMONENE.area / sum(each.area for each in (HEXANE, PINENE, LIMONENE))
    for until_s, percent in (0, with_hexane), (150, 100):
        limonene, _ = signals(run, method_with(*LISTED, solvent_until_s=until_s))
        assert limonene.area_percent == pytest.approx(percent, abs=0.3)


@pytest.mark.parametrize("widths", [0, 0.3, 0.9, 1.5])
@pytest.mark.parametrize("height", [3e3, 4e4])
def test_a_trace_never_takes_the_peak_of_an_unlisted_neighbour(widths, height):
    rt_s = LIMONENE.rt_s + widths * LIMONENE.width_s
    cineole = TruePeak("cineole", rt_s, height, spectrum={81: 100, 108: 70, 154: 40})
    method = method_with(compound_of(PINENE), compound_of(cineole))
    _, trace = signals(simulate_run([PINENE, LIMONENE, cineole]), method)
    true = 100 * cineole.area / sum(each.area for each in (PINENE, LIMONENE, cineole))
    assert trace.status == "found"
    assert trace.area_percent_reason or trace.area_percent == pytest.approx(true, rel=0.3)
