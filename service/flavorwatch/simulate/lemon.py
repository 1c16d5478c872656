"""Lots of an invented lemon oil, a method for it, and two things that should not be in it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import tomlkit

from flavorwatch.chromatography.run import Run
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.peaks import TruePeak
from flavorwatch.simulate.spectra import alkane_spectrum

INSTRUMENT = Instrument(start_s=40, end_s=160, scan_interval_s=0.5)
STANDARD = TruePeak("nonyl acetate", 120, 1e6, spectrum={98: 100, 70: 80})
# At this height it is at 50 ug/mL.
LINALOOL = TruePeak("linalool", 80, 1e6, spectrum={71: 100, 93: 60, 121: 20})
TERPENES = (
    TruePeak("pinene", 52, 1e6),
    TruePeak("limonene", 66, 6e6),
    TruePeak("terpinolene", 95, 2e6),
    TruePeak("neral", 107, 5e5),
    TruePeak("geranial", 133, 8e5),
)
OIL = (STANDARD, LINALOOL, *TERPENES)

# One hides under terpinolene, at a fiftieth of its height. The other is 5% of the oil.
GUAIACOL = TruePeak("guaiacol", 95.6, 4e4, spectrum={109: 100, 124: 85, 81: 60, 53: 15})
HEXADECANE = TruePeak("hexadecane", 147, 6e5, spectrum=alkane_spectrum(16))


def simulate_lemon(peaks: Sequence[TruePeak], seed: int) -> Run:
    """Inject a lot. Its terpenes, the detector's gain and the drift differ from seed to seed."""
    rng = np.random.default_rng(seed)
    varied = [
        replace(each, height=each.height * rng.uniform(0.9, 1.1)) if each in TERPENES else each
        for each in peaks
    ]
    day = replace(INSTRUMENT, gain=rng.uniform(0.9, 1.1), drift_s=rng.uniform(-0.5, 0.5))
    return simulate_run(varied, day, seed=seed)


def method_text() -> str:
    """Return a method that names all of a good lot's peaks, and limits its linalool."""
    compounds = [
        {"name": each.name, "rt_s": each.rt_s, "quantifier_mz": next(iter(each.ion_shares))}
        | ({"internal_standard": STANDARD.name, "unit": "ug/mL"} if each is LINALOOL else {})
        for each in OIL
    ]
    limits = [{"compound": LINALOOL.name, "min": 5, "max": 80}]
    return tomlkit.dumps({"name": "lemon", "compound": compounds, "specification": limits})
