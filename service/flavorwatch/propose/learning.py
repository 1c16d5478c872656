"""A compound's spectrum and peak shape, as the keys of a method, from runs that hold it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from flavorwatch.analysis.identify import Identification
from flavorwatch.analysis.shares import Share
from flavorwatch.arrays import Floats
from flavorwatch.chromatography.components import component_of
from flavorwatch.method.definition import Compound, Method
from flavorwatch.propose.references import MASSES

_MOST_IONS = 30
_LEAST_PERCENT = 1.0
_FEWEST_IONS = 2
_CLEAR_SIGNAL_TO_NOISE = 20.0
_USUAL_TOLERANCE_PERCENT = Compound.model_fields["width_tolerance_percent"].default
# A few runs do not show all the widths that a peak can have.
_ALLOWANCE = 2.0
# An isomer can double a peak's height, so the widths are held to well above the tallest seen.
_OVERLOAD = 3.0


def with_compounds(method: Method, compounds: Sequence[Compound]) -> Method:
    """Return a method with other forms of its compounds, to be tried on a run."""
    # A copy would bring along what the method has cached of the old ones.
    fields: dict[str, Any] = {name: getattr(method, name) for name in Method.model_fields}
    fields["compounds"] = tuple(compounds)
    return Method.model_construct(**fields)


def without_widths(method: Method) -> Method:
    """Return a method whose old widths cannot rule out the peaks that are to give new ones."""
    unshaped = {"width_s": None, "foot_width_s": None}
    return with_compounds(method, [each.model_copy(update=unshaped) for each in method.compounds])


def shares_found(results: Sequence[Identification], number: int) -> list[Share]:
    """Return the resolved peaks of one of a method's compounds, from the runs where it is found."""
    signals = [(result, result.signals[number]) for result in results]
    peaks = [result.peaks[signal.compound] for result, signal in signals if signal.rt_s]
    return [peak.share for peak in peaks if peak.share]


def learnt_keys(shares: Sequence[Share]) -> dict[str, Any]:
    """Return what a compound's clear peaks show of it. Selected ions give no spectrum."""
    peaks = [component_of(share.resolution, share.part) for share in shares]
    clear = [i for i, peak in enumerate(peaks) if peak.signal_to_noise >= _CLEAR_SIGNAL_TO_NOISE]
    if not clear:
        return {}
    widths_s = np.array([(peaks[i].width_s, peaks[i].foot_width_s) for i in clear])
    usual_s = np.median(widths_s, axis=0)
    excess = np.quantile((widths_s / usual_s).max(axis=1), 0.9) - 1
    keys: dict[str, Any] = {"width_s": _rounded(usual_s[0]), "foot_width_s": _rounded(usual_s[1])}
    if (tolerance := 5 * math.ceil(20 * _ALLOWANCE * excess)) > _USUAL_TOLERANCE_PERCENT:
        keys["width_tolerance_percent"] = tolerance
    tallest = max(share.part.spectrum[0] for share in shares)
    keys["overload_height"] = round(float(f"{_OVERLOAD * tallest:.2g}")) or 1
    scanned = [peaks[i] for i in clear if shares[i].resolution.window.full_scan]
    # Minor ions are under the threshold in the weaker runs.
    taller = sorted(scanned, key=lambda peak: peak.height)[len(scanned) // 2 :]
    if taller:
        spectra = [peak.spectrum(MASSES) / peak.height for peak in taller]
        keys |= spectrum_key(np.median(spectra, axis=0))
    return keys


def spectrum_key(spectrum: Floats) -> dict[str, list[list[float]]]:
    """Return the strongest ions of a spectrum by nominal mass, in percent of its base peak."""
    percents = 100 * spectrum / max(spectrum[1:].max(initial=0), 1e-300)
    strongest = 1 + np.argsort(-percents[1:], kind="stable")[:_MOST_IONS]
    masses = sorted(strongest[percents[strongest] >= _LEAST_PERCENT].tolist())
    ions = [[mass, round(percents.item(mass), 1)] for mass in masses]
    return {"spectrum": ions} if len(ions) >= _FEWEST_IONS else {}


def _rounded(width_s: float) -> float:
    return float(f"{width_s:.3g}")
