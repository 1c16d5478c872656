"""A ledger, and all that can be done with it. Each method imports only what it needs."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from flavorwatch import clock
from flavorwatch.errors import UserError
from flavorwatch.interface.changes import Outcome, Several, required, several
from flavorwatch.interface.reading import PathText
from flavorwatch.interface.reviewing import Reviewing
from flavorwatch.interface.screening import Screening

if TYPE_CHECKING:
    from flavorwatch.ledger.records import LimitsRecord
    from flavorwatch.processing.batch import Tally
    from flavorwatch.processing.comparison import Difference
    from flavorwatch.processing.repairing import Repair


class Ledger(Reviewing, Screening):
    """A ledger's folder, which is made when it is first used unless `create` is false.

    It may be open beside the daemon and any other program. `config` is a configuration file, whose
    method and models apply unless others are named. Changes are recorded under the user's login,
    with `who` beside it, or under a personal `account` whose password the caller has checked.
    `progress` is told how many files are done, of how many.
    """

    def process(
        self, paths: Several, *, method: Several | None = None, models: Several = ()
    ) -> Tally:
        """Process runs or folders. A known run gets any method or model that it has not had."""
        from flavorwatch.processing.intake import Job
        from flavorwatch.readers.paths import run_paths

        roots, errors = [Path(each) for each in several(paths)], list[OSError]()
        for root in (root for root in roots if not root.exists()):
            raise UserError(f"{root} does not exist. Check the path.")
        jobs = [Job((path,)) for path in run_paths(roots, errors.append)]
        if not jobs and not errors:
            where = roots[0] if roots else "an empty list"
            raise UserError(f"There are no runs in {where}. Runs are mzML, mzML.gz, CDF or .D.")
        tally = self._batch(method, models).run(jobs, self.author, "flavorwatch process")
        tally.refused |= {Path(error.filename): str(error.strerror) for error in errors}
        return tally

    def retry(self, names: str | Sequence[str] = ()) -> Tally:
        """Read refused files again: those named, or all."""
        from flavorwatch.processing.rereading import retry_jobs

        batch = self._batch()
        with self.current() as state:
            jobs = retry_jobs(state, self.writer.bundles, several(names), batch.processing)
        return batch.run(jobs, self.author, "flavorwatch retry")

    def import_sheet(
        self, file: PathText, *, method: Several | None = None, models: Several = ()
    ) -> Outcome:
        """Take in a sample sheet, before or after its runs. A method is used only to check it."""
        from flavorwatch.processing.importing import add_sheet, cautions, load_sheet

        sheet = load_sheet(Path(file))
        named = self._batch(method, models).processing.named
        with self._change(f"sheet {sheet.name} was imported") as (change, outcome):
            add_sheet(change, sheet)
        with self.current() as state:
            outcome.rows, outcome.notes = len(sheet.rows), list(cautions(state, sheet, named))
        return outcome

    def reprocess(
        self,
        names: str | Sequence[str] = (),
        *,
        method: Several | None = None,
        models: Several = (),
        since: datetime | None = None,
        reason: str = "flavorwatch reprocess",
        from_files: bool = False,
        cluster: str | None = None,
    ) -> Tally:
        """Add new results for past runs, from their kept scans. The history keeps the old."""
        from flavorwatch.processing.reprocessing import Reprocessing

        why, batch = required(reason), self._batch(method, models, for_past_runs=True)
        work = Reprocessing(batch, several(names), since, from_files=from_files)
        return work.record(self.author, why, cluster)

    def preview(
        self,
        names: str | Sequence[str] = (),
        *,
        method: Several | None = None,
        models: Several = (),
        since: datetime | None = None,
        least_percent: float = 1.0,
    ) -> tuple[list[Difference], Tally]:
        """Return what `reprocess` would change, and which runs it would leave as they are."""
        from flavorwatch.processing.reprocessing import Reprocessing

        batch = self._batch(method, models, for_past_runs=True)
        return Reprocessing(batch, several(names), since).preview(least_percent), batch.tally

    def record_maintenance(self, work: str, *, at: datetime | None = None) -> datetime:
        """Record work on the instrument, and return its time in UTC."""
        from flavorwatch.processing.amending import add_maintenance

        done_at = clock.to_utc(at, self.settings.timezone) if at else clock.now()
        with self.writer.change(self.author, work) as change:
            add_maintenance(change, done_at, work)
        return done_at

    def freeze_limits(
        self,
        *,
        since: datetime | None = None,
        until: datetime | None = None,
        measures: Sequence[str] = (),
    ) -> list[LimitsRecord]:
        """Freeze control limits from a period's sound QCs, on the charts with some words or all."""
        from flavorwatch.processing.amending import freeze
        from flavorwatch.release.checks import reference_limits

        start = clock.to_utc(since, self.settings.timezone) if since else datetime.min
        end = clock.to_utc(until, self.settings.timezone) if until else datetime.max
        with self.writer.change(self.author, "control limits were frozen") as change:
            frozen = reference_limits(change.state, start, end, several(measures) or [""])
            for limits in frozen:
                freeze(change, limits)
        return frozen

    def repair(self, *, method: Several | None = None, models: Several = ()) -> Repair:
        """Set damage aside, rebuild what can be, and hold each sample that a loss may concern."""
        from flavorwatch.processing.repairing import repair

        done = repair(self._batch(method, models), self.author, self.settings.folder)
        self.relink()
        return done
