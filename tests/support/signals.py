"""Simulated runs and methods that the tests of peaks, compounds and run checks share."""

from dataclasses import replace

import numpy as np

from flavorwatch.analysis.analyse import analyse
from flavorwatch.chromatography.run import Scans
from flavorwatch.method.definition import Method
from flavorwatch.simulate.peaks import TruePeak

OIL = tuple(
    TruePeak(f"volatile {i}", 50.3 + 41 * i + 9 * np.sin(2.0 * i), 10 ** (5 + i % 4 / 2))
    for i in range(13)
)


def compound_of(peak, ions=3, ratios=False, **settings):
    (quantifier, share), *qualifiers = list(peak.ion_shares.items())[: max(ions, 1)]
    fields = {"name": peak.name, "rt_s": peak.rt_s}
    if ions:
        fields |= {"quantifier_mz": quantifier, "qualifier_mz": [mz for mz, _ in qualifiers]}
    if ratios:
        fields["qualifier_ratios"] = [other / share for _, other in qualifiers]
    return fields | settings


def known(peak, **settings):
    """A compound with its ratios, its spectrum and its width, as a proposed method has it."""
    spectrum = [[int(mz), share] for mz, share in peak.ion_shares.items()]
    return compound_of(peak, 3, True, spectrum=spectrum, width_s=peak.width_s, **settings)


def neighbour(peak, widths, share):
    """An unlisted compound, `widths` away, that gives `share` as much on a peak's quantifier."""
    quantifier, own = next(iter(peak.ion_shares.items()))
    spectrum = {quantifier: 0.25, 41.0: 0.1, 59.0: 0.35, 211.0: 0.3}
    rt_s, height = peak.rt_s + widths * peak.width_s, share * peak.height * own / 0.25
    return replace(peak, name="neighbour", rt_s=rt_s, height=height, spectrum=spectrum)


def method_with(*compounds, **settings):
    return Method.model_validate({"name": "test", "compound": compounds, **settings})


def method_of(peaks, ions=3, ratios=False, **settings):
    return method_with(*(compound_of(peak, ions, ratios) for peak in peaks), **settings)


def twin(peak, shift_s):
    """An isomer: the same spectrum at another time."""
    return replace(
        peak, name=f"{peak.name} twin", rt_s=peak.rt_s + shift_s, spectrum=peak.ion_shares
    )


def retimed(run, warp):
    return replace(run, scans=replace(run.scans, times_s=warp(run.scans.times_s)))


def uneven(times_s):
    return times_s * (1 + 0.02 * np.sin(times_s / 170))


def emptied(run, lost):
    """The run with nothing in the scans that `lost` marks."""
    scans = run.scans
    sizes = np.diff(scans.offsets)
    keep, offsets = np.repeat(~lost, sizes), np.append(0, np.cumsum(sizes * ~lost))
    scans = replace(scans, offsets=offsets, mz=scans.mz[keep], counts=scans.counts[keep])
    return replace(run, scans=scans)


def narrowed(run, segment):
    """The run without the masses that a scan segment leaves out. The run does not state it."""
    scans = run.scans
    times_s = np.repeat(scans.times_s, np.diff(scans.offsets))
    keep = (times_s < segment.start_s) | (times_s > segment.end_s)
    keep |= (segment.low_mz <= scans.mz) & (scans.mz <= segment.high_mz)
    offsets = np.append(0, np.cumsum(keep))[scans.offsets]
    return replace(run, scans=Scans(scans.times_s, offsets, scans.mz[keep], scans.counts[keep]))


def signals(run, method, ladder=()):
    return analyse(run, method, ladder)[0].signals


def statuses(run, method):
    return [signal.status for signal in signals(run, method)]


def flags(run, method=None):
    return [finding.flag for finding in analyse(run, method)[0].findings]
