"""The ladder and the calibration that a run is read against."""

from dataclasses import astuple

from flavorwatch.digests import digest
from flavorwatch.flags import Flag
from flavorwatch.ledger.corrections import analysis_of, corrections_of
from flavorwatch.ledger.records import CalibrationRecord, SignalRecord
from flavorwatch.ledger.runs import Place, RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.method.calibration import Calibrant, calibrate
from flavorwatch.method.definition import Method
from flavorwatch.processing.measuring import Ladder, needs_ladder
from flavorwatch.release.calibrants import ANY_TIME, Calibrants, measured_alike
from flavorwatch.samples.sheet import Role

# The other flags concern single peaks, or compounds that a calibrant need not hold.
_UNFIT_TO_CALIBRATE = {Flag.NO_LADDER, Flag.INTERNAL_STANDARD_MISSING, Flag.RETENTION_DRIFT}


class References:
    """Ladders and calibrations. What it has worked out holds until a run comes or is relabelled."""

    def __init__(self, state: LedgerState) -> None:
        self._state = state
        self._calibrants: dict[str | None, Calibrants] = {}
        self._ladders: dict[str, Ladder] = {}
        self._ids: dict[tuple[str, ...], str] = {}
        self._fitted: dict[str, CalibrationRecord] = {}

    def calibrants(self, method_name: str | None) -> Calibrants:
        """Return a method's calibrants."""
        return self._calibrants.setdefault(method_name, Calibrants(self._state, method_name))

    def ladders_for(self, method: Method | None) -> list[Ladder]:
        """Return the ladders by which a method might identify its compounds, oldest first."""
        if not (method and needs_ladder(method)):
            return []
        runs = self._state.runs.where("role = 'ladder' AND counts ORDER BY at, file_name, run_id")
        return [self._ladder(run) for run in runs]

    def ladder(self, run: RunSummary) -> Ladder | None:
        """Return the ladder in force for a run with a method."""
        end, names = Place(run.place.at + 1), {None, run.method_name}
        found = run.method and self._state.runs.nearest(end, [Role.LADDER], -ANY_TIME, names)
        return self._ladder(found) if found else None

    def basis(self, run: RunSummary) -> str:
        """Return a digest of all that a run's results follow from, besides its own signal."""
        label: tuple[object, ...] = (
            run.sample_id,
            run.role,
            run.values,
            run.excluded,
            run.doubt or False,
        )
        label += (run.corrections,) * bool(run.corrections)
        if run.signal is None:
            return digest(label)
        ladder = self.ladder(run)
        return digest(label, self.calibration_id(run), ladder and astuple(ladder))

    def calibration_id(self, run: RunSummary) -> str | None:
        """Return a digest of the calibration in force for a run, without fitting it."""
        members = self.calibrants(run.method_name).in_force(run.place) if run.method else ()
        if not members:
            return None
        key = (str(run.method), *(each.run_id for each in members))
        if key not in self._ids:
            facts = [
                ((c.at, *c.place[1:]), c.method, c.signal, c.values, self._is_in_doubt(c))
                + (c.corrections,) * bool(c.corrections)
                for c in members
            ]
            self._ids[key] = digest(run.method, facts)
        return self._ids[key]

    def calibration(self, run: RunSummary) -> CalibrationRecord | None:
        """Return the calibration in force for a run, which is fitted if it is not yet recorded."""
        key = self.calibration_id(run)
        if key is None or run.method is None:
            return None
        if key not in self._fitted:
            # Runs come in order, so the last one is enough to remember.
            recorded = self._state.find(CalibrationRecord, key)
            self._fitted = {key: recorded or self._fit(run, run.method)}
        return self._fitted[key]

    def _fit(self, run: RunSummary, version: str) -> CalibrationRecord:
        method = self._state.method(version)
        members = self.calibrants(run.method_name).in_force(run.place)
        given = [self._calibrant(each, method) for each in members]
        curves = calibrate(method, [each for each in given if isinstance(each, Calibrant)]).curves
        unfit = tuple(each for each in given if isinstance(each, str))
        return CalibrationRecord(version, tuple(each.run_id for each in members), curves, unfit)

    def _ladder(self, run: RunSummary) -> Ladder:
        if run.run_id not in self._ladders:
            alkanes = self._state.get(SignalRecord, run.run_id).analysis.alkanes
            self._ladders[run.run_id] = Ladder(run.run_id, run.at, run.method_name, alkanes)
        return self._ladders[run.run_id]

    def _is_in_doubt(self, run: RunSummary) -> bool:
        ladder = self.ladder(run)
        by_another = run.identified_by != (ladder.run_id if ladder else None)
        is_stale = by_another and run.method and needs_ladder(self._state.method(run.method))
        return bool(is_stale or run.doubt)

    def _calibrant(self, run: RunSummary, method: Method) -> Calibrant | str:
        """Return a calibrant's signals, but for those that its own method took from other ions.

        Of one that is unfit, return why.
        """
        analysis = analysis_of(self._state, run)
        faults = [each.detail for each in analysis.findings if each.flag in _UNFIT_TO_CALIBRATE]
        if run.method is None or faults or self._is_in_doubt(run):
            why = " ".join(faults) or run.doubt or "It awaits being read by the ladder in force."
            return f"{run.source.file_name}: {why}"
        names = measured_alike(method, self._state.method(run.method))
        signals = tuple(each for each in analysis.signals if each.compound in names)
        exports = self._state.runs.exports(run) if run.corrections else []
        dropped = corrections_of(self._state, exports).dropped
        return Calibrant(run.source.file_name, signals, run.values, dropped)
