"""What a number rests on: a compound's traces, limits, spectrum and place on its curve.

Limits, baselines and ratios are the recorded ones. Traces and spectra are cut from the run's scans.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.chromatogram import Chromatogram
from flavorwatch.chromatography.excerpts import (
    WHOLE_RUN,
    IonTrace,
    Span,
    Spectrum,
    ion_trace,
    peak_shape,
    spectrum_at,
    spectrum_of,
)
from flavorwatch.chromatography.mass_axis import without_offset
from flavorwatch.chromatography.masses import nominal_mass
from flavorwatch.chromatography.run import Run
from flavorwatch.errors import RefusedError, UserError
from flavorwatch.ledger.corrections import analysis_of
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.records import CalibrationRecord, RunRecord, ScansRecord, SignalRecord
from flavorwatch.ledger.scans import read_scans
from flavorwatch.ledger.state import LedgerState
from flavorwatch.method.calibration import Curve
from flavorwatch.method.definition import Compound
from flavorwatch.method.fitting import amount_at
from flavorwatch.method.responses import reading_of
from flavorwatch.method.results import CompoundResult, CompoundSignal, CompoundStatus
from flavorwatch.readers.packed import unpack
from flavorwatch.tables.text import suggestion

# How much of a trace is shown to either side: of a peak in its widths, and else in seconds.
_BESIDE_WIDTHS, _LEAST_BESIDE_S, _BESIDE_A_DOUBT_S = 2.5, 3.0, 15.0
_FRUGAL_BYTES = 8 * 10**6


@dataclass(frozen=True)
class FittedPart:
    """A fitted peak at the quantifier's times, on the baseline. It is `own` or a neighbour."""

    counts: Floats
    own: bool


@dataclass(frozen=True)
class Reference:
    """The spectrum that a compound should have, and in words where that comes from.

    If that is a calibrant, `ratios` has its qualifiers' measured ratios, by m/z.
    """

    spectrum: Spectrum
    origin: str
    ratios: dict[float, float] = field(default_factory=dict)


@dataclass(frozen=True)
class PlaceOnCurve:
    """A run on the calibration in force. `amount` is the vial's, before any dilution.

    `calibrants` has the run id of each file that the curve names.
    """

    curve: Curve
    calibrants: dict[str, str]
    response: float | None
    amount: float | None


@dataclass(frozen=True)
class CompoundPeak:
    """A compound in a run, with its quantifier's trace and then its qualifiers'.

    `span_s` takes in the peak and the time at which it was sought. There are no `traces` if the
    scans are gone, or the compound was not sought.
    """

    compound: Compound
    result: CompoundResult
    signal: CompoundSignal
    span_s: Span | None
    traces: tuple[IonTrace, ...]
    parts: tuple[FittedPart, ...]


@dataclass(frozen=True)
class CompoundEvidence(CompoundPeak):
    """A peak with its apex's spectrum, less the background at its limits.

    With no peak, `spectrum` is the scan at the time when it was sought.
    """

    spectrum: Spectrum | None
    reference: Reference | None
    calibration: PlaceOnCurve | None


@dataclass(frozen=True)
class Choices:
    """The apex, start and end of each peak on a quantifier, and its baseline at each time."""

    peaks_s: list[tuple[float, float, float]]
    baseline: Floats


class RunEvidence:
    """One run's evidence, for as long as its `state` is open. Its scans are loaded once.

    Scans that the ledger does not keep are read from the run's file. A `frugal` reader, such as the
    daemon, opens no file and leaves the largest scans alone.
    """

    def __init__(
        self, layout: Layout, state: LedgerState, run_id: str, *, frugal: bool = False
    ) -> None:
        self.layout, self.state, self._frugal = layout, state, frugal
        self.run_id, self.run = run_id, state.get(RunRecord, run_id)
        is_analysed = state.has(SignalRecord, run_id)
        self.analysis = analysis_of(state, state.runs.get(run_id)) if is_analysed else None
        self.method = state.method(self.run.method) if self.run.method else None
        signals = self.analysis.signals if self.analysis else ()
        self._signals = {each.compound: each for each in signals}
        self._results = {each.compound: each for each in self.run.compounds}
        self._others: dict[str, RunEvidence] = {}

    @cached_property
    def scans(self) -> Run | None:
        """The scans as they were analysed, if they are still to be had."""
        run, record = None, self.state.find(ScansRecord, self.run_id)
        if self.analysis is None or (self._frugal and record and record.size > _FRUGAL_BYTES):
            return None
        if kept := read_scans(self.layout, self.run_id, record):
            run = unpack(kept)
        elif not self._frugal:
            from flavorwatch.processing.explaining import scans_of

            with suppress(UserError, RefusedError):
                run = scans_of(self.layout, self.state, self.run_id)
        return run and without_offset(run, self.analysis.mass_offset)

    @property
    def compounds(self) -> list[str]:
        """The names of the compounds that were sought, in the method's order."""
        return [name for name in self._results if name in self._signals]

    def other(self, run_id: str) -> "RunEvidence":
        """Return the evidence of a run that this one is compared with."""
        if run_id not in self._others:
            self._others[run_id] = RunEvidence(self.layout, self.state, run_id, frugal=True)
        return self._others[run_id]

    def total(self) -> Chromatogram | None:
        """Return the total ion trace as it was integrated, unless a power cut took its file."""
        try:
            return Chromatogram(*np.load(self.layout.trace(self.run_id)).astype(np.float64))
        except (FileNotFoundError, EOFError, ValueError):
            return None

    def ion_trace(self, mz: float | None, span_s: Span = WHOLE_RUN) -> IonTrace:
        """Return any ion's trace, or the total ion trace."""
        tolerance = self.method.mz_tolerance if self.method else None
        return ion_trace(self._scans(), mz, span_s, tolerance)

    def spectrum(self, at_s: float, background_s: tuple[float, ...] = ()) -> Spectrum:
        """Return the scan nearest to a time, less the mean of those at some other times."""
        return spectrum_at(self._scans().scans, at_s, background_s)

    def peak(self, name: str, margin_s: float = 0.0) -> CompoundPeak:
        """Return a compound's traces, which run on for a margin to either side of its span."""
        compound = self.method.find(name) if self.method else None
        if compound is None or compound.name not in self.compounds:
            hint = suggestion(name, self.compounds) if self.compounds else "It has no compounds."
            raise UserError(f"{name!r} was not sought in {self.run.source.file_name}. {hint}")
        signal = self._signals[compound.name]
        traces: tuple[IonTrace, ...] = ()
        if (span_s := _span_s(compound, signal)) and self.scans:
            wide_s = span_s[0] - margin_s, span_s[1] + margin_s
            ions = compound.quantifier_mz, *compound.qualifier_mz
            traces = tuple(self.ion_trace(mz, wide_s) for mz in ions)
        traces = traces if traces and traces[0].times_s.size > 1 else ()
        parts = _parts(signal, traces[0].times_s) if traces else ()
        return CompoundPeak(compound, self._results[compound.name], signal, span_s, traces, parts)

    def compound(self, name: str, margin_s: float = 0.0) -> CompoundEvidence:
        """Return all the evidence for one compound."""
        peak = self.peak(name, margin_s)
        place = self._place_on_curve(peak.compound)
        return CompoundEvidence(
            **vars(peak),
            spectrum=self._spectrum_of(peak.compound),
            reference=self._reference(peak.compound, place),
            calibration=place,
        )

    def choices(self, peak: CompoundPeak) -> Choices | None:
        """Return what the integrator sees along a compound's traces."""
        from flavorwatch.analysis.channels import Channels
        from flavorwatch.chromatography.survey import survey_run

        if not (peak.traces and peak.span_s and self.method):
            return None
        channels = Channels(survey_run(self._scans()), [peak.compound], self.method.mz_tolerance)
        if (channel := channels.of(peak.compound, sum(peak.span_s) / 2)) is None:
            return None
        trace, shown_s = channel.quantifier.chromatogram, peak.traces[0].times_s
        peaks = [
            (rt_s, trace.times_s.item(start), trace.times_s.item(end))
            for rt_s, start, end in channel.quantifier.peaks[["rt_s", "start", "end"]].tolist()
            if shown_s[0] <= rt_s <= shown_s[-1]
        ]
        return Choices(peaks, np.interp(shown_s, trace.times_s, trace.baseline))

    def _scans(self) -> Run:
        if self.scans is None:
            source = self.run.source
            raise UserError(
                f"The ledger keeps no scans of {source.file_name}, and cannot read {source.path}."
            )
        return self.scans

    def _spectrum_of(self, compound: Compound) -> Spectrum | None:
        signal = self._signals.get(compound.name)
        if signal is None or self.scans is None:
            return None
        if peak := signal.evidence:
            return self.spectrum(peak.apex_s, (peak.start_s, peak.end_s))
        at_s = signal.rt_s or signal.expected_s
        return self.spectrum(at_s) if at_s else None

    def _reference(self, compound: Compound, place: PlaceOnCurve | None) -> Reference | None:
        """Prefer the method's spectrum, then the strongest calibrant's, then the method's ions."""
        if compound.spectrum:
            return Reference(spectrum_of(dict(compound.spectrum)), "the method's spectrum")
        calibrants = self._calibration[1]
        # An internal standard has no curve, and is the same in every calibrant.
        names = [each.run for each in place.curve.points] if place else list(calibrants)
        if names and (run_id := calibrants.get(names[-1], self.run_id)) != self.run_id:
            calibrant = self.other(run_id)
            signal = calibrant._signals.get(compound.name)
            peak = signal.evidence if signal and signal.rt_s else None
            if peak and (spectrum := calibrant._spectrum_of(compound)):
                ratios = {each.mz: each.measured for each in peak.ratios}
                return Reference(spectrum, f"the calibrant {names[-1]}", ratios)
        if compound.quantifier_mz and compound.qualifier_ratios:
            masses = map(nominal_mass, (compound.quantifier_mz, *compound.qualifier_mz))
            ions = dict(zip(masses, (1.0, *compound.qualifier_ratios), strict=True))
            return Reference(spectrum_of(ions), "the method's ion ratios")
        return None

    @cached_property
    def _calibration(self) -> tuple[dict[str, Curve], dict[str, str]]:
        record = self.state.find(CalibrationRecord, self.run.calibration or "")
        if record is None:
            return {}, {}
        calibrants = {self.state.runs.get(key).source.file_name: key for key in record.run_ids}
        return {curve.compound: curve for curve in record.curves}, calibrants

    def _place_on_curve(self, compound: Compound) -> PlaceOnCurve | None:
        curves, calibrants = self._calibration
        if (curve := curves.get(compound.name)) is None:
            return None
        response = amount = None
        if curve.response:
            # A peak or a standard that is not sound has no response.
            with suppress(ValueError):
                response = reading_of(compound, self._signals).ratio(curve.response)
        if response is not None and self._results[compound.name].amount is not None:
            amount = amount_at(curve.coefficients, response)
        return PlaceOnCurve(curve, calibrants, response, amount)


def _span_s(compound: Compound, signal: CompoundSignal) -> Span | None:
    peak, due_s = signal.evidence, signal.expected_s or signal.rt_s or compound.rt_s
    times_s = [each for each in (due_s, *((peak.start_s, peak.end_s) if peak else ())) if each]
    if peak and signal.status is CompoundStatus.FOUND:
        beside_s = max(_BESIDE_WIDTHS * peak.width_s, _LEAST_BESIDE_S)
    else:
        beside_s = max(_BESIDE_A_DOUBT_S, 1.5 * (compound.window_s or 0))
    return (min(times_s) - beside_s, max(times_s) + beside_s) if times_s else None


def _parts(signal: CompoundSignal, times_s: Floats) -> tuple[FittedPart, ...]:
    """Return the compound's own fitted peaks as one part, and then each neighbour."""
    if not (peak := signal.evidence) or not peak.fitted:
        return ()
    floor = np.interp(times_s, (peak.start_s, peak.end_s), (peak.baseline_start, peak.baseline_end))
    shapes = [
        (fit.own, fit.height * peak_shape(times_s, fit.rt_s, fit.sigma_s, fit.tailing, fit.foot))
        for fit in peak.fitted
    ]
    return (
        FittedPart(floor + sum(counts for own, counts in shapes if own), own=True),
        *(FittedPart(floor + counts, own=False) for own, counts in shapes if not own),
    )
