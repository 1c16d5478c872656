"""Whether the QCs and blanks around a run vouch for it."""

from dataclasses import dataclass, replace

from flavorwatch.bookkeeping.index import Entry, Index
from flavorwatch.bookkeeping.journal import Journal
from flavorwatch.bookkeeping.library import Library
from flavorwatch.bookkeeping.listings import folder_name
from flavorwatch.bookkeeping.references import References
from flavorwatch.bookkeeping.timeline import Place, Timeline
from flavorwatch.ledger.records import RunRecord, RunStatus, SignalRecord
from flavorwatch.method.amounts import quantify
from flavorwatch.release.carryover import contaminants
from flavorwatch.release.outcomes import Release, Verdict
from flavorwatch.release.recovery import recoveries


@dataclass(frozen=True)
class Standing:
    """One sound run's state, and whether the last QC before it failed."""

    release: Release
    reason: str
    follows_failed_qc: bool = False


class Releaser:
    """Gives the standing of sound sample runs."""

    def __init__(
        self, journal: Journal, library: Library, index: Index, references: References
    ) -> None:
        self._journal, self._library, self._index = journal, library, index
        self._references = references

    def standing(self, entry: Entry, run: RunRecord) -> Standing:
        """Return the standing of a run, from its entry and its record."""
        timeline = self._index.timelines[entry.method_name]
        bracket = timeline.closing_bracket(entry.place)
        holds = [
            *self._complaints(bracket, Verdict.FAIL),
            *self._contamination(entry, run, timeline),
        ] or self._outdated(entry, bracket, timeline)
        if holds:
            return Standing(Release.HELD, " ".join(holds))
        opening = timeline.opening_qc(entry.place)
        if not bracket and (opening or entry.label.expects_qcs):
            return Standing(Release.PROVISIONAL, "No QC has been run after it yet.")
        if not bracket:
            return Standing(Release.UNCHECKED, "No QC was run around it.")
        awaited = self._awaited(entry, bracket, timeline)
        if waits := self._complaints(bracket, Verdict.UNDECIDED) + awaited:
            return Standing(Release.PROVISIONAL, " ".join(waits))
        before = self._complaints([opening] if opening else [], Verdict.FAIL)
        passed = f"The QCs after it passed: {', '.join(map(self._name, bracket))}."
        return Standing(Release.RELEASED, " But before it, ".join([passed, *before]), bool(before))

    def _name(self, place: Place) -> str:
        return f"{self._index.entries[place.run_id].label.sample_id} ({place.file_name})"

    def _complaints(self, qcs: list[Place], verdict: Verdict) -> list[str]:
        verb = "failed" if verdict is Verdict.FAIL else "is undecided"
        checks = {qc: self._index.checks[qc.run_id] for qc in qcs}
        return [
            f"QC {self._name(qc)} {verb}: {check.reason}"
            for qc, check in checks.items()
            if check.verdict is verdict
        ]

    def _outdated(self, entry: Entry, bracket: list[Place], timeline: Timeline) -> list[str]:
        """Name the QCs that pass on a newer calibration, but not on the one that this run used."""
        calibrants, complaints = timeline.calibrants_in_force(entry.place), []
        for place in bracket if calibrants else ():
            qc = self._index.entries[place.run_id]
            passed = self._index.checks[place.run_id].verdict is Verdict.PASS
            if not (passed and qc.method) or timeline.calibrants_in_force(place) == calibrants:
                continue
            method, values = self._library.method(qc.method), qc.label.values
            older = self._references.calibration(replace(qc, place=entry.place))
            signals = self._journal.get(SignalRecord, place.run_id).analysis.signals
            results, _ = quantify(method, signals, older, values)
            if complaint := recoveries(method, values, results, calibrated=True)[1]:
                complaints.append(
                    f"QC {self._name(place)} came after a new calibration, and fails on the one "
                    f"that this run used: {complaint}"
                )
        return complaints

    def _awaited(self, entry: Entry, bracket: list[Place], timeline: Timeline) -> list[str]:
        """Name the QCs that a sheet lists in this bracket, and that are unreadable or yet to come.

        Once the sequence has moved on, one that never came is taken to have been skipped. An
        earlier sequence's file of the same name does not stand in for it.
        """
        entries, awaited = self._index.entries, []
        for key in sorted({key for qc in bracket for key in entries[qc.run_id].label.bracket}):
            runs = [
                run
                for run in (entries[run_id] for run_id in self._index.by_name.get(key, ()))
                if run.place > entry.place or folder_name(run.path) == folder_name(entry.path)
            ]
            if any(run.status is RunStatus.PROCESSED or run.label.excluded for run in runs):
                continue
            if runs:
                awaited.append(f"QC {runs[0].place.file_name} could not be read.")
            elif not timeline.continues_after(bracket[-1]):
                awaited.append(f"QC {key}, which the sheet lists, has not arrived yet.")
        return awaited

    def _contamination(self, entry: Entry, run: RunRecord, timeline: Timeline) -> list[str]:
        if entry.method is None:
            return []
        method, complaints = self._library.method(entry.method), []
        for blank in timeline.neighbouring_blanks(entry.place):
            found = self._journal.get(RunRecord, blank.run_id).compounds
            if percents := contaminants(method, found, run.compounds):
                worst = max(percents, key=percents.__getitem__)
                more = f", and {len(percents) - 1} more" if len(percents) > 1 else ""
                complaints.append(
                    f"Blank {self._name(blank)} is dirty: it holds {worst} at "
                    f"{percents[worst]:.0f}% of this run's level{more}."
                )
        return complaints
