"""A ledger, and all that can be done with it. Each method imports only what it needs."""

from __future__ import annotations

import getpass
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from flavorwatch import clock
from flavorwatch.errors import DamagedLedgerError, UserError
from flavorwatch.interface.opening import prepare
from flavorwatch.interface.reading import LedgerReader, PathText

if TYPE_CHECKING:
    from flavorwatch.ledger.records import LimitsRecord
    from flavorwatch.processing.batch import Batch, Tally
    from flavorwatch.processing.change import Change
    from flavorwatch.processing.comparison import Difference
    from flavorwatch.processing.repairing import Repair
    from flavorwatch.processing.writer import LedgerWriter

Several = PathText | Sequence[PathText]


@dataclass
class Outcome:
    """What a sheet or a person's word changed.

    `samples` has the state and reason of each sample that changed, and `runs` counts the runs.
    `notes` say where a sheet does not act as it reads. `refused` has the runs that had to be read
    again, and could not be.
    """

    samples: dict[str, tuple[str | None, str | None]] = field(default_factory=dict)
    runs: int = 0
    rows: int = 0
    notes: list[str] = field(default_factory=list)
    refused: dict[Path, str] = field(default_factory=dict)


class Ledger(LedgerReader):
    """A ledger's folder, which is made when it is first used unless `create` is false.

    It may be open beside the daemon and any other program. `config` is a configuration file, whose
    method and models apply unless others are named. Changes are recorded under the user's account,
    with `who` beside it. `progress` is told how many files are done, of how many.
    """

    def __init__(
        self,
        folder: PathText | None = None,
        *,
        config: PathText | None = None,
        who: str | None = None,
        create: bool = True,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> None:
        super().__init__(folder, config, create=create)
        self.author, self._progress = _author(who), progress
        self._leaves_scans = False

    def process(
        self, paths: Several, *, method: PathText | None = None, models: Several = ()
    ) -> Tally:
        """Process runs or folders. A known run gets any method or model that it has not had."""
        from flavorwatch.processing.intake import Job
        from flavorwatch.readers.paths import run_paths

        roots, errors = [Path(each) for each in _several(paths)], list[OSError]()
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
            jobs = retry_jobs(state, self.writer.bundles, _several(names), batch.processing)
        return batch.run(jobs, self.author, "flavorwatch retry")

    def import_sheet(
        self, file: PathText, *, method: PathText | None = None, models: Several = ()
    ) -> Outcome:
        """Take in a sample sheet, before or after its runs. A method is used only to check it."""
        from flavorwatch.processing.importing import add_sheet, cautions, load_sheet

        sheet = load_sheet(Path(file))
        named = self._batch(method, models).processing.method
        with self._change(f"sheet {sheet.name} was imported") as (change, outcome):
            add_sheet(change, sheet)
        with self.current() as state:
            outcome.rows, outcome.notes = len(sheet.rows), list(cautions(state, sheet, named))
        return outcome

    def amend(
        self,
        run: str,
        *,
        reason: str,
        sample_id: str | None = None,
        role: str | None = None,
        values: Mapping[str, object] | None = None,
        excluded: bool | None = None,
    ) -> Outcome:
        """Correct a run's sample, role or sheet values, or exclude it. This outranks any sheet."""
        from flavorwatch.processing.amending import Correction, correct

        texts = {
            name: "" if value is None else str(value) for name, value in (values or {}).items()
        }
        if (correction := Correction(sample_id, role, texts, excluded)) == Correction():
            raise UserError(
                "There is nothing to amend. Give a sample_id, role, value or exclusion."
            )
        with self._change(reason) as (change, outcome):
            correct(change, run, correction)
        return outcome

    def hold(self, samples: str | Sequence[str], *, reason: str) -> Outcome:
        """Hold samples until a person says otherwise. The hold follows their injections."""
        return self._decide(samples, "held", reason)

    def release(self, samples: str | Sequence[str], *, reason: str) -> Outcome:
        """Override samples' unmet gates, for as long as their numbers and gates stay the same."""
        return self._decide(samples, "released", reason)

    def automatic(self, samples: str | Sequence[str], *, reason: str) -> Outcome:
        """Withdraw a person's hold or release, and leave samples to their gates."""
        return self._decide(samples, None, reason)

    def reprocess(
        self,
        names: str | Sequence[str] = (),
        *,
        method: PathText | None = None,
        models: Several = (),
        since: datetime | None = None,
        reason: str = "flavorwatch reprocess",
        from_files: bool = False,
        cluster: str | None = None,
    ) -> Tally:
        """Add new results for past runs, from their kept scans. The history keeps the old."""
        from flavorwatch.processing.reprocessing import Reprocessing

        why, batch = _required(reason), self._batch(method, models, for_past_runs=True)
        work = Reprocessing(batch, _several(names), since, from_files=from_files)
        return work.record(self.author, why, cluster)

    def preview(
        self,
        names: str | Sequence[str] = (),
        *,
        method: PathText | None = None,
        models: Several = (),
        since: datetime | None = None,
        least_percent: float = 1.0,
    ) -> tuple[list[Difference], Tally]:
        """Return what `reprocess` would change, and which runs it would leave as they are."""
        from flavorwatch.processing.reprocessing import Reprocessing

        batch = self._batch(method, models, for_past_runs=True)
        return Reprocessing(batch, _several(names), since).preview(least_percent), batch.tally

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
            frozen = reference_limits(change.state, start, end, _several(measures) or [""])
            for limits in frozen:
                freeze(change, limits)
        return frozen

    def repair(self, *, method: PathText | None = None, models: Several = ()) -> Repair:
        """Set damage aside, rebuild what can be, and hold each sample that a loss may concern."""
        from flavorwatch.processing.repairing import repair

        done = repair(self._batch(method, models), self.author, self.settings.folder)
        self.relink()
        return done

    def relink(self) -> None:
        """Point the catalog at its own folder, after the ledger was moved, copied or restored."""
        prepare(self._prepared(), create=False, relink=True)

    def for_daemon(self) -> LedgerWriter:
        """Open the ledger for a daemon, which takes in an upgrade's scans between new runs."""
        self._leaves_scans = True
        return self.writer

    @cached_property
    def writer(self) -> LedgerWriter:
        """What the use cases in `processing` work through."""
        from flavorwatch.processing.writer import LedgerWriter

        writer = LedgerWriter(self._store)
        if not self.layout.is_writable():
            raise UserError(f"This user may not write to {self.layout.folder}. Act as its owner.")
        self.relink()
        return writer

    def _batch(
        self, method: PathText | None = None, models: Several = (), *, for_past_runs: bool = False
    ) -> Batch:
        from flavorwatch.processing.batch import Batch
        from flavorwatch.processing.processing_method import load_processing_method

        named = {"method": method and Path(method), "models": tuple(_several(models))}
        settings = self.settings.model_copy(update={k: each for k, each in named.items() if each})
        processing = load_processing_method(settings, for_past_runs=for_past_runs)
        return Batch(self.writer, processing, settings, self._progress)

    def _own_methods(self) -> Batch:
        """Return a batch that gives each run only what it has had."""
        from flavorwatch.processing.batch import Batch
        from flavorwatch.processing.processing_method import load_processing_method

        settings = self.settings.model_copy(update={"method": None, "models": ()})
        return Batch(self.writer, load_processing_method(settings), settings, self._progress)

    @contextmanager
    def _change(self, reason: str) -> Iterator[tuple[Change, Outcome]]:
        """Make a change, and then read again any run whose ladder it has changed."""
        why, outcome = _required(reason), Outcome()
        with self.writer.change(self.author, why) as change:
            change.on_sample.append(
                lambda key, _, now: outcome.samples.update({key: (now.release, now.reason)})
            )
            yield change, outcome
        outcome.runs = len(change.reassessed)
        outcome.refused = self._own_methods().run([], self.author, why).refused

    def _decide(self, samples: str | Sequence[str], state: str | None, reason: str) -> Outcome:
        from flavorwatch.ledger.outcomes import Release
        from flavorwatch.processing.amending import decide

        with self._change(reason) as (change, outcome):
            for name in _several(samples):
                decide(change, name, Release(state) if state else None)
        return outcome

    def _finish_upgrade(self) -> None:
        layout = self.layout
        if self._leaves_scans or not (layout.upgrading.exists() and layout.is_writable()):
            return
        from filelock import FileLock, Timeout

        from flavorwatch.processing.upgrading import WHO, WHY, awaits_scans

        # A daemon that is running does this by itself.
        with suppress(Timeout, DamagedLedgerError):
            with FileLock(layout.locks / "daemon").acquire(blocking=False):
                pass
            if awaits_scans(layout):
                self._own_methods().run([], WHO, WHY, old_scans=True)
                layout.upgrading.unlink(missing_ok=True)


def _several(given: Several) -> list[str]:
    return [str(given)] if isinstance(given, str | PathLike) else [str(each) for each in given]


def _author(who: str | None) -> str:
    """Return who a change is recorded under. A name that is given does not hide the account."""
    try:
        account = getpass.getuser()
    except (KeyError, OSError):
        account = "an unnamed account"
    return f"{who} ({account})" if who else account


def _required(reason: str) -> str:
    if not reason.strip():
        raise UserError("--reason is empty. Say why, since the ledger keeps it.")
    return reason.strip()
