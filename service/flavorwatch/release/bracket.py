"""The QCs that speak for one run of a sample, and what they say."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from statistics import median

from flavorwatch.ledger.corrections import analysis_of
from flavorwatch.ledger.grounds import HOUR, REACH
from flavorwatch.ledger.outcomes import GateName, Release, SampleFlag, Verdict, worst
from flavorwatch.ledger.records import CalibrationRecord, CheckRecord, RunRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.method.amounts import STRONG_SHARE, WEAK_SHARE, quantify
from flavorwatch.method.calibration import Calibration
from flavorwatch.method.definition import Method, Specification
from flavorwatch.release.calibrants import measured_alike
from flavorwatch.release.objections import Objection
from flavorwatch.release.recovery import recoveries
from flavorwatch.release.sequence import PAUSE, InjectionSequence
from flavorwatch.release.specifications import unchecked_compounds
from flavorwatch.release.worklist import Worklist
from flavorwatch.samples.sheet import Role

_DEFAULT_WITHIN_H: float = Method.model_fields["qc_within_h"].default


def _wait(reason: str) -> Objection:
    return Objection(GateName.QC, reason)


class Bracket:
    """`qcs` are those after a run: by their start times, and by the order of its sheet."""

    def __init__(self, state: LedgerState, run: RunSummary) -> None:
        self._state, self._run, self._worklist = state, run, Worklist(state)
        self._sequence = InjectionSequence(state, run.method_name)
        self._method = state.method(run.method) if run.method else None
        self._hours = self._method.qc_within_h if self._method else _DEFAULT_WITHIN_H
        self._within = min(round(self._hours * HOUR), REACH)
        self.row = self._worklist.row_of(run)
        self.opening = self._sequence.opening_qcs(run.place)
        self.qcs = self._sequence.closing_qcs(run.place, self._within)
        self._listed: set[str] = set()
        self._unrun = list(self._add_listed())

    @cached_property
    def vouching(self) -> list[RunSummary]:
        """The QCs whose pass would count for the run."""
        return [qc for qc in self.qcs if self._sequence.is_own(qc)]

    def objections(self, specifications: Sequence[Specification]) -> list[Objection]:
        """Return all that the QCs leave to be desired, for a run under some specifications."""
        found = [*self._unrun, *(each for qc in self.qcs for each in self._against(qc))]
        if not self._run.source.dated:
            found.append(_wait("Its file states no start time, so no QC is known to follow it."))
        struck = [qc for qc in self.qcs if qc.excluded and self._sequence.failed(qc)]
        if struck and not any(qc.place > struck[-1].place for qc in self.vouching):
            found.append(_wait(f"QC {struck[-1].title} failed and was excluded. Run another QC."))
        elif not self.vouching:
            return [*found, self._none_yet()] if found or self._is_expected() else [_UNCHECKED]
        return (found or list(self._unchecked(specifications))) + list(self._before())

    def standard_objections(self, record: RunRecord) -> Iterator[Objection]:
        """Compare with the QCs' each internal standard that no calibrants give a level for."""
        curves = {curve.compound for curve in self._calibration.curves} if self._calibration else ()
        compounds = self._method.compounds if self._method else ()
        standards = {each.internal_standard for each in compounds if each.name not in curves}
        own = {r.compound: r.area for r in record.compounds if r.compound in standards and r.area}
        qcs = [qc for qc in (*self.opening, *self.vouching) if self._sequence.is_own(qc)]
        passed = [qc for qc in qcs if own and not self._sequence.failed(qc)]
        theirs = [
            result for qc in passed for result in self._state.get(RunRecord, qc.run_id).compounds
        ]
        for name, area in own.items():
            areas = [each.area for each in theirs if each.compound == name and each.area]
            share = area / median(areas) if areas else 1
            reason = f"Its internal standard, {name}, is at {share:.0%} of the QCs'."
            if share < WEAK_SHARE:
                yield Objection(
                    GateName.SOUND, reason, Release.HELD, SampleFlag.INTERNAL_STANDARD_WEAK
                )
            elif share > STRONG_SHARE:
                flag = SampleFlag.INTERNAL_STANDARD_STRONG
                yield Objection(GateName.SOUND, reason, Release.RELEASED, flag)

    def _add_listed(self) -> Iterator[Objection]:
        """Add the QCs that the sheet lists after the run, and object to any that is not there."""
        run, worklist = self._run, self._worklist
        end = run.place.at + self._within
        for row in worklist.closing_rows(self.row, run) if self.row else ():
            found = worklist.standards(row, run)
            is_only = len(found) == 1 and not worklist.recurs(row)
            later = [each for each in found if each.was_read and each.place > run.place]
            if later and later[0].role is Role.QC and later[0].place.at <= end:
                self._listed.add(later[0].run_id)
                self.qcs = sorted(
                    {qc.run_id: qc for qc in (*self.qcs, later[0])}.values(),
                    key=lambda qc: qc.place,
                )
                end = later[0].place.at + PAUSE
            elif is_only and not later and found[0].counts and found[0].role is Role.QC:
                yield _wait(
                    f"QC {found[0].title} is listed after it, but its time is earlier. "
                    "Check the instrument's clock, and the order of the sheet."
                )
            elif not later:
                yield from worklist.awaited(row, [r for r in found if is_only or not r.was_read])
        yield from self._listed_elsewhere()

    def _listed_elsewhere(self) -> Iterator[Objection]:
        """Await the QCs that another sheet lists with the last one, until the sequence moves on."""
        last = next((qc for qc in reversed(self.qcs) if self._sequence.is_own(qc)), None)
        row = last and self._worklist.row_of(last)
        if last and row and not (self.row and self.row.sheet == row.sheet):
            for each in *self._worklist.qcs_beside(row, -1), *self._worklist.qcs_beside(row, 1):
                found = self._worklist.injections(each)
                if found or not self._sequence.goes_on_after(last.place):
                    yield from self._worklist.awaited(each, found)

    def _against(self, qc: RunSummary) -> Iterator[Objection]:
        if qc.excluded or not self._is_related(qc):
            return
        if not qc.was_read:
            if not self._unrun:
                yield _wait(
                    f"QC {qc.source.file_name} could not be read. Run it again, or exclude it."
                )
            return
        check, is_own = self._state.get(CheckRecord, qc.run_id), self._sequence.is_own(qc)
        verdict, reason = check.verdict, check.reason
        if verdict is not Verdict.FAIL and check.recoveries:
            # Another method's QC answers to its own calibration, if it has one.
            if qc.calibration != self._run.calibration and (is_own or verdict is not Verdict.PASS):
                verdict, reason = self._on_this_calibration(qc, check)
        elif verdict is Verdict.UNDECIDED and not is_own:
            return
        if verdict is Verdict.FAIL:
            yield Objection(GateName.QC, f"QC {qc.title} failed: {reason}", Release.HELD)
        elif verdict is Verdict.UNDECIDED:
            yield _wait(f"QC {qc.title} is undecided: {reason}")
        elif is_own or qc.run_id in self._listed:
            yield from self._version_and_time(qc)

    def _version_and_time(self, qc: RunSummary) -> Iterator[Objection]:
        theirs = self._state.method(qc.method) if qc.method else None
        if qc.method != self._run.method and not _measure_alike(theirs, self._method):
            yield _wait(
                f"QC {qc.title} was processed under another version of the method. "
                "Reprocess the sample and its QCs under one."
            )
        if not qc.source.dated:
            yield _wait(f"QC {qc.title} states no start time, so it is not known to follow it.")
        elif doubt := self._order_in_doubt(qc):
            yield _wait(f"QC {qc.title} {doubt}. Check the instrument's clock, and the sheet.")

    def _order_in_doubt(self, qc: RunSummary) -> str | None:
        for row in self._worklist.rows_of(qc) if self.row else ():
            is_before = self.row and row.sheet == self.row.sheet and row < self.row
            if (
                is_before
                and qc.run_id not in self._listed
                and len(self._worklist.injections(row)) == 1
            ):
                return "is listed before it, but its time is later"
        pair = (qc, self._run)
        theirs, ours = (
            [each.at for each in self._state.runs.exports(run) if each.source.dated or each == run]
            for run in pair
        )
        if qc.at <= self._run.at or (min(theirs) <= max(ours) and qc.run_id not in self._listed):
            return "is not later than it by every start time that their files give"
        return None

    def _is_related(self, qc: RunSummary) -> bool:
        """Tell whether a QC's method is this one, or measures any of the same compounds."""
        if qc.method_name == self._run.method_name or not (qc.method and self._method):
            return True
        return any(self._method.find(each.name) for each in self._state.method(qc.method).compounds)

    @cached_property
    def _calibration(self) -> Calibration | None:
        record = self._state.find(CalibrationRecord, self._run.calibration or "")
        return Calibration(record.curves) if record else None

    def _on_this_calibration(
        self, qc: RunSummary, check: CheckRecord
    ) -> tuple[Verdict | None, str | None]:
        if not (self._method and qc.method):
            return check.verdict, check.reason
        signals = analysis_of(self._state, qc).signals
        alike = measured_alike(self._method, self._state.method(qc.method))
        usable = [signal for signal in signals if signal.compound in alike]
        results, _ = quantify(self._method, usable, self._calibration, qc.values)
        judged, reason = recoveries(
            self._method, qc.values, results, calibrated=bool(self._calibration)
        )
        verdict = worst(each.verdict for each in judged)
        if verdict is Verdict.PASS and self._sequence.is_own(qc):
            return check.verdict, check.reason
        return verdict, f"On the calibration that this sample used, {reason}"

    def _unchecked(self, specifications: Sequence[Specification]) -> Iterator[Objection]:
        checks = [self._state.get(CheckRecord, qc.run_id) for qc in self.vouching]
        checked = {each.compound for check in checks for each in check.recoveries if each.known}
        if unchecked := self._method and unchecked_compounds(self._method, specifications, checked):
            yield _wait(
                f"No QC after it has a known amount of {', '.join(unchecked)}. "
                "Give one in the sheet, or name a qc_stand_in in the method."
            )
        elif not checked and not any(point.sd for check in checks for point in check.points):
            yield _wait("No QC after it has a known amount above 0, or control limits.")

    def _before(self) -> Iterator[Objection]:
        for qc in self.opening:
            if qc.counts and qc.doubt and not qc.listed:
                yield _wait(f"The QC before it, {qc.title}, is undecided: {qc.doubt}")
            elif qc.counts and self._is_related(qc) and self._sequence.failed(qc):
                cause = self._state.get(CheckRecord, qc.run_id).reason
                reason = f"The QC before it, {qc.title}, failed: {cause}"
                yield Objection(GateName.QC, reason, Release.RELEASED, SampleFlag.FOLLOWS_FAILED_QC)

    def _is_expected(self) -> bool:
        """Tell whether the lab runs QCs around this sample."""
        sheets, row = self._state.sheets, self.row
        listed = row and any(sheets.nearest(row, Role.QC, step) for step in (1, -1))
        own = any(qc.method_name == self._run.method_name for qc in (*self.opening, *self.qcs))
        return bool(listed or own or self._sequence.nearest(self._run.place, [Role.QC], REACH))

    def _none_yet(self) -> Objection:
        if late := self._sequence.nearest(self._run.place, [Role.QC], REACH):
            hours = (late.place.at - self._run.place.at) / HOUR
            return _wait(
                f"The next QC, {late.title}, came {hours:.0f} hours after it, and the limit is "
                f"{self._hours:g}. Inject the sample again, with a QC."
            )
        return _wait("No QC has been run after it yet.")


_UNCHECKED = Objection(GateName.QC, "No QC was run around it.", Release.UNCHECKED)


def _measure_alike(one: Method | None, other: Method | None) -> bool:
    return (one and one.measuring) == (other and other.measuring)
