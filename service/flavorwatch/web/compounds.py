"""A compound's evidence: its own page, and its tile in a grid across a run or a sequence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.excerpts import IonTrace, Spectrum
from flavorwatch.interface.evidence import (
    Choices,
    CompoundEvidence,
    CompoundPeak,
    PlaceOnCurve,
    RunEvidence,
)
from flavorwatch.ledger.grounds import HOUR
from flavorwatch.method.results import CompoundResult, CompoundStatus
from flavorwatch.web.addresses import Links
from flavorwatch.web.badges import Badge, compound_badge
from flavorwatch.web.sequence import line_of
from flavorwatch.web.thumbnail import Thumbnail, thumbnail, top_of
from flavorwatch.web.view import Context, View

# What can be zoomed out to, where the page is served.
_MARGIN_S = 30.0
_RUNS_EITHER_SIDE, _SEQUENCE_REACH = 30, 24 * HOUR
_MOST_IONS, _LEAST_SHARE = 60, 0.001


@dataclass(frozen=True)
class Tile:
    """One compound in one run, as a grid shows it. `note` tells the tiles of a sequence apart."""

    title: str
    address: str | None
    result: CompoundResult
    badge: Badge | None
    picture: Thumbnail | None
    note: str = ""
    current: bool = False


@dataclass(frozen=True)
class Exhibit:
    """A compound's evidence, with the data that `evidence.js` draws."""

    evidence: CompoundEvidence
    badge: Badge | None
    chart: Context


def compound_page(view: View, run_id: str, compound: str) -> Context:
    """Return what `compound.html` shows. A compound that the run lacks raises a UserError."""
    run = RunEvidence(view.layout, view.state, run_id)
    evidence = run.compound(compound, _MARGIN_S)
    names, name = run.compounds, evidence.compound.name
    place = names.index(name)
    return {
        "line": line_of(view.state, run_id),
        "compound": name,
        "exhibit": exhibit(evidence, view.links, run.choices(evidence)),
        "before": names[place - 1] if place else None,
        "after": names[place + 1] if place + 1 < len(names) else None,
    }


def across_page(view: View, run_id: str, compound: str) -> Context:
    """Return what `across.html` shows: a compound in the runs of its method around one run."""
    focus = RunEvidence(view.layout, view.state, run_id)
    name, own = focus.peak(compound).compound.name, view.state.runs.get(run_id)
    alike, at = "method_name = ? AND counts AND at BETWEEN ? AND ? ORDER BY", own.place.at
    before, after = (
        view.state.runs.where(f"{alike} {order} LIMIT ?", own.method_name, *span, _RUNS_EITHER_SIDE)
        for order, span in (
            ("at DESC", (at - _SEQUENCE_REACH, at - 1)),
            ("at", (at, at + _SEQUENCE_REACH)),
        )
    )
    tiles = []
    for _, run in sorted({run.place: run for run in (*before, own, *after)}.items()):
        evidence = focus if run is own else RunEvidence(view.layout, view.state, run.run_id)
        if name in evidence.compounds:
            role = "QC" if run.role == "qc" else run.role
            tiles.append(
                tile(
                    evidence.peak(name),
                    run.sample_id or run.source.file_name,
                    view.links.compound(run.run_id, name),
                    note=f"{view.local.of(run.at):%H:%M} {role}",
                    current=run.run_id == run_id,
                )
            )
    return {"line": line_of(view.state, run_id), "compound": name, "tiles": tiles}


def tile(
    peak: CompoundPeak, title: str, address: str | None, *, note: str = "", current: bool = False
) -> Tile:
    """Return a compound's place in a grid."""
    badge = compound_badge(peak.result)
    return Tile(title, address, peak.result, badge, thumbnail(peak), note, current)


def exhibit(evidence: CompoundEvidence, links: Links, choices: Choices | None = None) -> Exhibit:
    """Return evidence ready to be drawn. With `choices`, a person may pick another peak."""
    limits, signal, name = evidence.signal.evidence, evidence.signal, evidence.compound.name
    reference, place = evidence.reference, evidence.calibration
    chart = {
        "traces": trace_data([each for each in evidence.traces if each.times_s.size]),
        "span": evidence.span_s,
        "top": _short(top_of(evidence)),
        "due": signal.expected_s,
        "window": evidence.compound.window_s,
        "limits": limits and [limits.start_s, limits.end_s],
        "baseline": limits and [limits.baseline_start, limits.baseline_end],
        "apex": limits and limits.apex_s,
        "counted": signal.status is CompoundStatus.FOUND,
        "height": signal.height and round(signal.height, 2),
        "area": signal.area and round(signal.area, 2),
        "parts": [{"y": _whole(part.counts), "own": part.own} for part in evidence.parts],
        "peaks": np.round(choices.peaks_s, 2).tolist() if choices else [],
        "floor": choices and _whole(choices.baseline),
        "spectrum": evidence.spectrum and spectrum_data(evidence.spectrum, _MOST_IONS),
        "reference": reference and spectrum_data(reference.spectrum, _MOST_IONS),
        "curve": _curve_data(place, name, links) if place and place.curve.points else None,
    }
    return Exhibit(evidence, compound_badge(evidence.result), chart)


def trace_data(traces: Sequence[IonTrace]) -> list[Context]:
    """Return traces as plain lists. Those at the times of the first do not repeat them."""
    return [
        {"mz": each.mz, "y": _whole(each.counts)}
        | (
            {"x": each.times_s.round(2).tolist()}
            if each is traces[0] or not np.array_equal(each.times_s, traces[0].times_s)
            else {}
        )
        for each in traces
    ]


def spectrum_data(spectrum: Spectrum, most: int | None = None) -> Context:
    """Return a spectrum's strongest ions, as percentages of its base peak."""
    top = float(spectrum.counts.max(initial=0))
    kept = np.sort((-spectrum.counts).argsort()[:most])
    kept = kept[spectrum.counts[kept] >= _LEAST_SHARE * top]
    percent = (100 * spectrum.counts[kept] / (top or 1)).round(1)
    return {"mz": spectrum.mz[kept].tolist(), "percent": percent.tolist(), "top": round(top)}


def _curve_data(place: PlaceOnCurve, compound: str, links: Links) -> Context:
    curve = place.curve

    def address(file_name: str) -> str | None:
        run_id = place.calibrants.get(file_name)
        return run_id and (links.compound(run_id, compound) or links.run(run_id))

    return {
        "coefficients": curve.coefficients,
        "unit": curve.unit,
        "response": curve.response,
        "relative": curve.standard_response is not None,
        "points": [
            [p.run, address(p.run), *map(_short, (p.amount, p.response, p.read_back))]
            for p in curve.points
        ],
        "own": [place.amount, place.response],
    }


def _whole(counts: Floats) -> list[float]:
    """Round to counts, unless the instrument's numbers are too small for that."""
    is_small = counts.max(initial=0) < 100 and (counts % 1).any()
    return list((counts.round(3) if is_small else counts.round().astype(int)).tolist())


def _short(value: float) -> float:
    return float(f"{value:.5g}")
