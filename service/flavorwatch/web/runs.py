"""A run's page, and the traces and spectra that it asks a server for."""

import math

from flavorwatch.errors import UserError
from flavorwatch.interface.evidence import RunEvidence
from flavorwatch.interface.screen_evidence import ScreenEvidence
from flavorwatch.ledger.records import RunRecord
from flavorwatch.method.results import CompoundResult
from flavorwatch.samples.sheet import Role
from flavorwatch.web.addresses import anchor_of
from flavorwatch.web.badges import Tone, compound_badge
from flavorwatch.web.compounds import exhibit, spectrum_data, tile, trace_data
from flavorwatch.web.screens import screen_section
from flavorwatch.web.sequence import line_of
from flavorwatch.web.trace import packed_trace
from flavorwatch.web.view import Context, View

_TALLEST_PEAKS = 25
# A page on disk has a thumbnail of every compound, and the whole evidence of this many.
MOST_EXHIBITS = 10


def run_page(view: View, run_id: str) -> Context | None:
    """Return what `run.html` shows, unless there is no such run."""
    entry = view.state.record(RunRecord, run_id)
    if entry is None:
        return None
    line, is_served = line_of(view.state, run_id), bool(view.links.scans(run_id))
    run = RunEvidence(view.layout, view.state, run_id, frugal=not is_served)
    shown = [] if is_served else _most_wanted(run)
    addresses = {name: view.links.compound(run_id, name) for name in run.compounds}
    addresses |= {name: f"#{anchor_of(name)}" for name in shown}
    found = run.analysis.peaks if run.analysis else ()
    peaks = [(round(each.rt_s, 2), round(each.height), round(each.area)) for each in found]
    alkanes = run.analysis.alkanes if run.analysis and run.run.role is Role.LADDER else ()
    total, screen = run.total(), ScreenEvidence(run)
    trace = total and packed_trace(total, screen.total_range(total.times_s) or ())
    return {
        **screen_section(screen, is_served=is_served),
        "entry": entry,
        "line": line,
        "addresses": addresses,
        "tiles": [tile(run.peak(name), name, addresses[name]) for name in run.compounds],
        "has_scans": bool(run.compounds and run.scans),
        "exhibits": [exhibit(run.compound(name), view.links) for name in shown],
        "alkanes": alkanes,
        "tallest": sorted(sorted(peaks, key=lambda peak: -peak[1])[:_TALLEST_PEAKS]),
        "peak_count": len(peaks),
        "chromatogram": trace
        and {
            **trace,
            "peaks": peaks,
            "named": [[f"C{each.carbons}", round(each.rt_s, 2)] for each in alkanes]
            or [_named(each, run) for each in run.run.compounds if each.rt_s],
            "unexpected": [each.rt_s for each in screen.screen.unexpected if not each.accepted_by],
            "scans": view.links.scans(run_id) if is_served and run.scans else None,
        },
    }


def scan_data(
    view: View, run_id: str, *, mz: float | None = None, at_s: float | None = None
) -> Context:
    """Return an ion's whole trace, or the spectrum at a time, for `chromatogram.js`."""
    run = RunEvidence(view.layout, view.state, run_id)
    if at_s is not None and math.isfinite(at_s):
        times_s = run.ion_trace(None).times_s
        nearest_s = times_s.item(abs(times_s - at_s).argmin())
        return spectrum_data(run.spectrum(nearest_s)) | {"at_s": nearest_s}
    if mz is None or not 0 < mz < math.inf:
        raise UserError("Give an ion as a number, such as 93.")
    if not (trace := run.ion_trace(mz)).times_s.size:
        raise UserError(f"m/z {mz:g} was not acquired in this run.")
    return trace_data([trace])[0]


def _named(result: CompoundResult, run: RunEvidence) -> list[object]:
    compound = run.method.find(result.compound) if run.method else None
    sizes = (round(each or 0) for each in (result.height, result.area))
    mz = compound.quantifier_mz if compound else None
    return [result.compound, round(result.rt_s or 0, 2), *sizes, mz, bool(result.integrated_by)]


def _most_wanted(run: RunEvidence) -> list[str]:
    """Choose those with a specification, then those in doubt or corrected, then any amount."""
    limited = {each.compound for each in run.method.specifications} if run.method else set()

    def rank(result: CompoundResult) -> tuple[bool, bool, bool, float]:
        badge = compound_badge(result)
        is_plain = not (result.integrated_by or (badge and badge.tone is Tone.WARN))
        return result.compound not in limited, is_plain, result.amount is None, -(result.area or 0)

    sought = [each for each in run.run.compounds if each.compound in run.compounds]
    return [each.compound for each in sorted(sought, key=rank)[:MOST_EXHIBITS]]
