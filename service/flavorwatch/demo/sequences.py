"""The demo's simulated sequences: tomatoes for flavor, oranges for ripeness, lemons for a taint."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from flavorwatch.chromatography.run import Run
from flavorwatch.libraries.entry import Entry
from flavorwatch.libraries.msp import msp_text
from flavorwatch.method.definition import Compound, Method
from flavorwatch.scoring.bundle import Bundle
from flavorwatch.simulate import lemon, orange
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.peaks import TruePeak, alkane_ladder
from flavorwatch.tables.names import compound_key

_LADDER = alkane_ladder(6, 16, start_s=60, step_s=130)
_INSTRUMENT = Instrument(start_s=40, end_s=1340, scan_interval_s=0.4, relative_noise=0.005)
_TYPICAL_HEIGHT = 5e5
GOOD_LEMONS = [f"lemon-{number}" for number in range(1, 6)]


@dataclass(frozen=True)
class Injection:
    """A run, and its row of the sample sheet."""

    name: str
    role: str
    run: Run
    values: Mapping[str, float] = field(default_factory=dict)


def tomato_sequence(method: Method, bundle: Bundle) -> Iterator[Injection]:
    """Yield a ladder, a calibration, a blank, and three tomatoes between two QCs.

    Amounts are scattered about the typical ones that the model's manifest states.
    """
    typical = {
        compound_key(name): extent.median or extent.high / 10
        for predictor in bundle.manifest.predictors
        for name, extent in zip(predictor.inputs, predictor.domain.extents, strict=True)
    }
    rng = np.random.default_rng(0)

    def inject(levels: list[float]) -> Run:
        peaks = [_peak(each, level) for each, level in zip(method.compounds, levels, strict=True)]
        return simulate_run(peaks, _INSTRUMENT, seed=int(rng.integers(2**31)))

    def standard(name: str, role: str, level: float) -> Injection:
        known = {each.name: level * typical[compound_key(each.name)] for each in method.compounds}
        return Injection(name, role, inject([level] * len(known)), known)

    ladder = [replace(alkane, width_s=1.6) for alkane in _LADDER]
    yield Injection("ladder", "ladder", simulate_run(ladder, _INSTRUMENT))
    for name, level in ("low", 0.1), ("middle", 1.0), ("high", 8.0):
        yield standard(f"calibrant-{name}", "calibration", level)
    yield Injection("tomato-blank", "blank", simulate_run([], _INSTRUMENT))
    yield standard("opening-qc", "qc", 2.0)
    for number, aroma in enumerate((0.6, 1.0, 1.7), start=1):
        levels = aroma * rng.lognormal(0, 0.35, len(method.compounds))
        yield Injection(f"tomato-{number}", "sample", inject(levels.tolist()))
    yield standard("closing-qc", "qc", 2.0)


def _peak(compound: Compound, level: float) -> TruePeak:
    indices, times_s = (
        [100 * int(each.name[1:]) for each in _LADDER],
        [each.rt_s for each in _LADDER],
    )
    rt_s = float(np.interp(compound.retention_index or 0, indices, times_s))
    ions = filter(None, (compound.quantifier_mz, *compound.qualifier_mz))
    spectrum = {mz: 100 / rank for rank, mz in enumerate(ions, start=1)}
    return TruePeak(compound.name, rt_s, level * _TYPICAL_HEIGHT, 1.6, spectrum=spectrum)


def orange_sequence() -> Iterator[Injection]:
    """Yield a blank, and the oils of a green and a ripe fruit that the model has not seen."""
    yield Injection("orange-blank", "blank", simulate_run([], orange.INSTRUMENT))
    for number, stage in enumerate((orange.STAGES[0], orange.STAGES[-1]), start=1):
        yield Injection(f"orange-{number}", "sample", orange.simulate_orange(stage, 1000 + number))


def good_lemons() -> Iterator[Injection]:
    """Yield two calibrants, and five good lots of lemon oil between two QCs."""
    yield _lemon_standard("lemon-low", "calibration", 10)
    yield _lemon_standard("lemon-high", "calibration", 100)
    yield _lemon_standard("lemon-qc-a", "qc", 50)
    for seed, name in enumerate(GOOD_LEMONS):
        yield Injection(name, "sample", lemon.simulate_lemon(lemon.OIL, seed))
    yield _lemon_standard("lemon-qc-b", "qc", 50)


def new_lemons() -> Iterator[Injection]:
    """Yield a sound lot, one with guaiacol under its terpinolene, and a QC."""
    yield Injection("lemon-6", "sample", lemon.simulate_lemon(lemon.OIL, 6))
    yield Injection("lemon-7", "sample", lemon.simulate_lemon([*lemon.OIL, lemon.GUAIACOL], 7))
    yield _lemon_standard("lemon-qc-c", "qc", 50)


def lemon_library() -> str:
    """Return the invented spectra of the lemon oil and of its taints, as MSP."""
    return "".join(
        msp_text(Entry(peak.name, {int(mz): n for mz, n in peak.ion_shares.items()}), "Simulated")
        for peak in (*lemon.OIL, lemon.GUAIACOL, lemon.HEXADECANE)
    )


def _lemon_standard(name: str, role: str, amount: float) -> Injection:
    linalool = replace(lemon.LINALOOL, height=lemon.LINALOOL.height * amount / 50)
    run = lemon.simulate_lemon(
        [lemon.STANDARD, linalool, *lemon.TERPENES], zlib.crc32(name.encode())
    )
    return Injection(name, role, run, {linalool.name: amount})
