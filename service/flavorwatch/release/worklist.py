"""What the sheets list for a sample, and whether it has been run."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, takewhile

from flavorwatch.digests import digest
from flavorwatch.ledger.outcomes import GateName
from flavorwatch.ledger.records import (
    AmendmentRecord,
    CalibrationRecord,
    SheetRecord,
    WithdrawalRecord,
)
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.method.definition import Method
from flavorwatch.method.known import known_amounts
from flavorwatch.release.objections import Objection
from flavorwatch.samples.columns import column_meaning
from flavorwatch.samples.keys import file_key, folder_name
from flavorwatch.samples.methods import Clues, assign
from flavorwatch.samples.saves import ListedRow, SavedSheet
from flavorwatch.samples.sheet import Role, SheetRow
from flavorwatch.samples.vendors import is_of_injection, stated_methods
from flavorwatch.wording import listing

_WORDS = {Role.QC: "QC", Role.BLANK: "Blank", Role.CALIBRATION: "Calibrant"}


def excuse_key(sheet: SavedSheet, row: SheetRow) -> str:
    """Return the key of the amendment by which a listed run is no longer awaited."""
    return f"{sheet.key}/{file_key(str(row.file))}"


def _vial(row: SheetRow) -> tuple[object, ...]:
    return file_key(row.file or ""), row.sample_id, row.role or Role.SAMPLE


def level_of(method: Method, values: dict[str, str]) -> str:
    """Return what calibrants with the same known amounts have in common."""
    return digest(known_amounts(method, values))


class Worklist:
    """The sheets in force, read as lists of injections in the order in which they are run."""

    def __init__(self, state: LedgerState) -> None:
        self._state, self._sheets = state, state.sheets

    def rows_of(self, run: RunSummary) -> list[ListedRow]:
        """Return the rows that give a file name of a run's injection, oldest first."""
        runs = self._state.runs
        exports = [each for each in runs.exports(run) if not each.source.renamed]
        paths = {path for each in exports for path in (each.source.path, *runs.paths(each.run_id))}
        return sorted({row for path in paths for row in self._sheets.rows_for(path)})

    def row_of(self, run: RunSummary) -> ListedRow | None:
        """Return a run's place in its sequence: in the last sheet that lists it and any QC."""
        of_sample = (each for each in self._sheets.rows_of_sample(run.sample_id) if each.row.file)
        rows = self.rows_of(run) or list(of_sample)
        with_qcs = (
            row
            for row in reversed(rows)
            if row.row.role is Role.QC
            or any(self._sheets.nearest(row, Role.QC, s) for s in (1, -1))
        )
        return next(with_qcs, rows[-1] if rows else None)

    def injections(self, row: ListedRow) -> list[RunSummary]:
        """Return the injections that a row is meant for, with any refused files, oldest first."""
        runs = self._state.runs
        found = (runs.get(run_id) for run_id in self._sheets.runs_for(row.row))
        injections = {
            each.run_id: each
            for each in (runs.get(r.export_of) if r.export_of else r for r in found)
        }
        return sorted(injections.values(), key=lambda run: run.place)

    def standards(self, row: ListedRow, sample: RunSummary) -> list[RunSummary]:
        """Return the injections that may be a QC's, blank's or calibrant's row in a sample's sheet.

        If other sheets list that name too, a file in another folder is another sequence's.
        """
        found, here = self.injections(row), folder_name(sample.source.path, 2)
        if folder_name(row.row.file) or not self.recurs(row):
            return found
        return [run for run in found if folder_name(run.source.path, 2) == here]

    def recurs(self, row: ListedRow) -> bool:
        """Tell whether another sheet gives a row's file name the same role."""
        rows = self._sheets.rows_for(str(row.row.file))
        return any(each.sheet != row.sheet and each.row.role is row.row.role for each in rows)

    def closing_rows(self, row: ListedRow, run: RunSummary) -> list[ListedRow]:
        """Return the next QCs that a sheet lists after a run's row, but for other methods'."""
        first = self._nearest(row, Role.QC, 1, run)
        rows = [first, *self.qcs_beside(first, 1)] if first else []
        return [each for each in rows if self.may_serve(each, run)]

    def may_serve(self, row: ListedRow, run: RunSummary) -> bool:
        """Tell whether a standard's row may be for a run's method: by its runs, or by its words."""
        if not run.method:
            return True
        if found := [each for each in self.standards(row, run) if each.was_read]:
            return any(
                run.method_name in each.wait.may_be
                if each.wait
                else each.method_name in (run.method_name, None)
                for each in found
            )
        if not any(stated_methods(row.row.values)):
            return True
        methods = {each.name: (each, False) for each in map(self._state.method, run.versions)}
        clues = Clues(Role.QC, row.row.values, run.source.acquisition_method)
        return run.method_name in assign(list(methods.values()), clues).names

    def _nearest(self, row: ListedRow, role: Role, step: int, run: RunSummary) -> ListedRow | None:
        found = self._sheets.nearest(row, role, step)
        while found and not self.may_serve(found, run):
            found = self._sheets.nearest(found, role, step)
        return found

    def qcs_beside(self, row: ListedRow, step: int) -> list[ListedRow]:
        """Return the QCs that follow a row, or with `step` -1 precede it, blanks aside."""
        rows = (each for each in self._sheets.walk(row, step) if each.row.role is not Role.BLANK)
        return list(takewhile(lambda each: each.row.role is Role.QC, rows))

    def awaited(self, row: ListedRow, found: Sequence[RunSummary]) -> Iterator[Objection]:
        """Object to a row if none of the runs found for it was read, and nobody has excused it."""
        if any(run.was_read or run.excluded for run in found):
            return
        if not self._is_excused(row):
            what = f"{_WORDS.get(row.row.role or Role.SAMPLE, 'Replicate')} {row.row.file}"
            state = "could not be read" if found else "has not arrived"
            yield Objection(
                GateName.COMPLETE,
                f"{what}, which {row.sheet.name} lists, {state}. "
                "Run it, correct the sheet, or exclude it.",
            )

    def _is_excused(self, row: ListedRow) -> bool:
        """Tell whether a person's last word excuses a row, on any save of its sheet that had it."""
        said = [
            record
            for save, _ in self._sheets.saves(row.sheet.name)
            if (record := self._state.record(AmendmentRecord, excuse_key(save, row.row)))
            and self._in_place_of(save.key) == row.sheet.key
            and _vial(row.row) in map(_vial, self._state.get(SheetRecord, save.key).rows)
        ]
        # One that awaits its commit has no number yet, and is the latest.
        return bool(said) and max(said, key=lambda each: each.seq or math.inf).body.excluded

    def _in_place_of(self, key: str) -> str:
        """Return the save of a sheet that is in force, given it or one that it has replaced."""
        while (withdrawal := self._state.find(WithdrawalRecord, key)) and withdrawal.replaced_by:
            key = withdrawal.replaced_by
        return key

    def missing_replicates(self, sample_id: str, runs: Sequence[RunSummary]) -> list[Objection]:
        """Object to the sample's rows that have no run, but for those that a person has filled."""
        rows = {
            file_key(each.row.file): each
            for each in self._sheets.rows_of_sample(sample_id)
            if each.row.file and each.row.sample_id == sample_id
        }
        unrun = [
            objection
            for row in rows.values()
            if row.row.role in (None, Role.SAMPLE)
            for objection in self.awaited(row, self.injections(row))
        ]
        moved_in = unrun and sum(run.was_read and not self.rows_of(run) for run in runs)
        return unrun if len(unrun) > (moved_in or 0) else []

    def missing_blanks(self, row: ListedRow, run: RunSummary) -> Iterator[Objection]:
        """Object to the nearest listed blanks, between the sample's QCs, that have no run."""
        for step in -1, 1:
            blank, qc = (self._nearest(row, role, step, run) for role in (Role.BLANK, Role.QC))
            if blank and not (qc and step * qc.position < step * blank.position):
                yield from self.awaited(blank, self.standards(blank, run))
                if blank.position == row.position - 1:
                    return

    def missing_calibrants(self, row: ListedRow | None, run: RunSummary) -> Iterator[Objection]:
        """Object to the listed calibrants with no run that would change a sample's calibration.

        They are the last ones listed before it, and any at a level that its calibration lacks.
        """
        record = self._state.find(CalibrationRecord, run.calibration or "")
        used = [self._state.runs.get(run_id) for run_id in record.run_ids] if record else []
        rows = self._last_calibrants(row, run) if row else []
        beside = [row, *(self._sheets.rows_for(used[-1].source.path)[-1:] if used else ())]
        for sheet in {each.sheet for each in beside if each} if run.method else ():
            method, levels = self._state.method(str(run.method)), {each.level for each in used}
            unrun = self._sheets.not_run(sheet, Role.CALIBRATION)
            rows += [each for each in unrun if level_of(method, each.row.values) not in levels]
        for each in sorted(set(rows)):
            unmet = list(self.awaited(each, self.standards(each, run)))
            yield from unmet if unmet and self.may_serve(each, run) else ()

    def inherited(self, run: RunSummary) -> Iterator[Objection]:
        """Object to the values that a relabelled vial still has from its old sample's row."""
        amended = self._state.find(AmendmentRecord, run.run_id)
        if not (amended and amended.sample_id):
            return
        theirs = [each.row for each in self._sheets.rows_of_sample(run.sample_id)]
        stated = {column_meaning(c)[0] for c in chain(amended.values, *(r.values for r in theirs))}
        rows = filter(None, (run.source.named, *(each.row for each in self.rows_of(run))))
        old = [
            r for r in rows if r.sample_id and r.sample_id.casefold() != run.sample_id.casefold()
        ]
        kept = {
            column: text
            for row in old
            for column, text in row.values.items()
            if run.values.get(column) == text
            and column_meaning(column)[0] not in stated
            and not is_of_injection(column)
            and (column_meaning(column)[0], text) != ("dilution", "1")
        }
        if kept and not any(each.file for each in theirs):
            values = listing(f"{column} {text}" for column, text in kept.items())
            yield Objection(
                GateName.IDENTITY,
                f"{run.source.file_name} was listed as {old[-1].sample_id}, and still has that "
                f"sample's {values}. Correct its row in the sheet, or confirm or change each with "
                "`flavorwatch amend --set COLUMN=VALUE`.",
            )

    def _last_calibrants(self, row: ListedRow, run: RunSummary) -> list[ListedRow]:
        if (last := self._nearest(row, Role.CALIBRATION, -1, run)) is None:
            return []
        rows = (each for each in self._sheets.walk(last, -1) if each.row.role is not Role.BLANK)
        return [last, *takewhile(lambda each: each.row.role is Role.CALIBRATION, rows)]
