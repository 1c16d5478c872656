"""Warning of proposed compounds that only their retention times tell apart."""

from collections.abc import Callable, Sequence
from itertools import combinations

from flavorwatch.analysis.candidates import Evidence, Ratio, weigh_ratios
from flavorwatch.arrays import Floats
from flavorwatch.chromatography.drift import USUAL_SHARE
from flavorwatch.chromatography.traces import nominal_mass
from flavorwatch.method.definition import Compound, Method
from flavorwatch.propose.draft import Draft

_CLOSE_WIDTHS = 2.5


def warn_of_twins(drafts: Sequence[Draft], method: Method, warn: Callable[[str], None]) -> None:
    """Warn of close compounds of which one would pass for the other, were it not for its time."""
    pairs = combinations(zip(drafts, method.compounds, strict=True), 2)
    for (one, first), (other, second) in pairs:
        if not (one.peak and other.peak):
            continue
        apart_s = abs(other.peak.rt_s - one.peak.rt_s)
        width_s = max(one.peak.width_s, other.peak.width_s)
        close = apart_s < max(_CLOSE_WIDTHS * width_s, 2 * USUAL_SHARE * one.peak.rt_s)
        if close and (_passes(other.peak.spectrum, first) or _passes(one.peak.spectrum, second)):
            remark = (
                f"{one.name} and {other.name} cannot be told apart by their ions, "
                f"and are only {apart_s:.1f} s apart."
            )
            warn(remark)
            one.remarks.append(f"Warning: {remark}")
            other.remarks.append(f"Warning: {remark}")


def _passes(spectrum: Floats, compound: Compound) -> bool:
    if compound.quantifier_mz is None:
        return True
    base = spectrum[nominal_mass(compound.quantifier_mz)]
    if base < 0.02 * spectrum.max():
        return False
    pairs = zip(compound.qualifier_mz, compound.qualifier_ratios, strict=True)
    ratios = [Ratio(mz, spectrum[nominal_mass(mz)] / base, 0.0, ratio) for mz, ratio in pairs]
    return weigh_ratios(ratios, compound.ratio_tolerance_percent / 100) > Evidence.DOUBTFUL
