"""What every change to a ledger shares: who makes it, and how it is tried out or refused."""

from __future__ import annotations

import getpass
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from flavorwatch.errors import ChangedError, DamagedLedgerError, UserError
from flavorwatch.interface.opening import prepare
from flavorwatch.interface.reading import LedgerReader, PathText

if TYPE_CHECKING:
    from flavorwatch.processing.batch import Batch
    from flavorwatch.processing.change import Change, OnSample
    from flavorwatch.processing.comparison import Difference
    from flavorwatch.processing.writer import LedgerWriter

Several = PathText | Sequence[PathText]

_MOST_DIFFERENCES = 10_000
# Long enough for another process that awaits the ledger to see that it is free.
_TURN_S = 0.1


@dataclass
class Outcome:
    """What a sheet or a person's word changed.

    `samples` has the state and reason of each sample that changed, `differences` the first 10,000
    numbers before and after, and `runs` counts the runs. `notes` say where a sheet does not act as
    it reads. `refused` has the runs that had to be read again, and could not be.

    `may_ship` says of each of the `samples` whether it may, which its state does not tell.
    `stopped` says why a lot that was just released, signed or freed of a hold still may not.
    """

    samples: dict[str, tuple[str | None, str | None]] = field(default_factory=dict)
    differences: list[Difference] = field(default_factory=list)
    runs: int = 0
    rows: int = 0
    notes: list[str] = field(default_factory=list)
    refused: dict[Path, str] = field(default_factory=dict)
    may_ship: dict[str, bool] = field(default_factory=dict)
    stopped: dict[str, str] = field(default_factory=dict)


class LedgerChanges(LedgerReader):
    """The part of `Ledger` on which its changes are built."""

    def __init__(
        self,
        folder: PathText | None = None,
        *,
        config: PathText | None = None,
        who: str | None = None,
        account: str | None = None,
        create: bool = True,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> None:
        super().__init__(folder, config, create=create)
        self.author, self._account = account or _login(who), account
        self._progress, self._leaves_scans = progress, False
        self._is_rehearsal = False
        self._expected: tuple[tuple[str, str], ...] = ()

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """Try out sheets, corrections and decisions. Each gives its outcome, and none is saved."""
        earlier, self._is_rehearsal = self._is_rehearsal, True
        try:
            yield
        finally:
            self._is_rehearsal = earlier

    def version(self, name: str) -> str:
        """Return a word that changes whenever a sample or a run does, or what people said of it."""
        from flavorwatch.processing.lookup import version_of

        with self.current() as state:
            return version_of(state, name)

    @contextmanager
    def unless_changed(self, name: str, version: str) -> Iterator[None]:
        """Have a change raise ChangedError, unless a sample or a run is still at a version."""
        earlier, self._expected = self._expected, (*self._expected, (name, version))
        try:
            yield
        finally:
            self._expected = earlier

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
        self, method: Several | None = None, models: Several = (), *, for_past_runs: bool = False
    ) -> Batch:
        from flavorwatch.processing.batch import Batch
        from flavorwatch.processing.processing_method import load_processing_method

        methods = tuple(map(Path, several(method or ())))
        named = {"method": methods, "models": tuple(several(models))}
        settings = self.settings.model_copy(update={k: each for k, each in named.items() if each})
        processing = load_processing_method(settings, for_past_runs=for_past_runs)
        return Batch(self.writer, processing, settings, self._progress)

    def _own_methods(self) -> Batch:
        """Return a batch that gives each run only what it has had."""
        from flavorwatch.processing.batch import Batch
        from flavorwatch.processing.processing_method import load_processing_method

        settings = self.settings.model_copy(update={"method": (), "models": ()})
        return Batch(self.writer, load_processing_method(settings), settings, self._progress)

    @contextmanager
    def _change(self, reason: str) -> Iterator[tuple[Change, Outcome]]:
        """Make a change, and then read again any run whose ladder or method it has changed."""
        from flavorwatch.ledger.records import SampleRecord
        from flavorwatch.processing.comparison import differences
        from flavorwatch.processing.lookup import version_of

        why, outcome = required(reason), Outcome()

        def hear(sample_id: str, before: SampleRecord, now: SampleRecord) -> None:
            outcome.samples[sample_id] = now.release, now.reason
            outcome.may_ship[sample_id] = now.may_ship
            if len(outcome.differences) < _MOST_DIFFERENCES:
                outcome.differences += differences(sample_id, before, now, least_percent=0.01)

        begin = self.writer.rehearsal if self._is_rehearsal else self.writer.change
        with begin(self.author, why) as change:
            for name, version in self._expected:
                if version_of(change.state, name) != version:
                    raise ChangedError(name)
            change.on_sample.append(hear)
            yield change, outcome
            change.settle()
        outcome.runs = len(change.reassessed)
        if not self._is_rehearsal:
            self._screen_backlog(change, hear)
            outcome.refused = self._own_methods().run([], self.author, why).refused
            with self.current() as state:
                for sample_id in outcome.samples:
                    now = state.get(SampleRecord, sample_id)
                    outcome.samples[sample_id] = now.release, now.reason
                    outcome.may_ship[sample_id] = now.may_ship

    def _screen_backlog(self, change: Change, hear: OnSample) -> None:
        """Name the past runs that a library has left, and let new runs in between the commits."""
        total = len(change.screens.backlog)
        while backlog := change.screens.backlog:
            time.sleep(_TURN_S)
            with self.writer.change(self.author, change.author.why) as change:
                change.on_sample.append(hear)
                change.screens.redo_in_turn(backlog)
            self._progress(total - len(change.screens.backlog), total)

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


def several(given: Several) -> list[str]:
    """Return one name or path, or many, as a list."""
    return [str(given)] if isinstance(given, str | PathLike) else [str(each) for each in given]


def required(reason: str) -> str:
    """Return a reason, which may not be empty."""
    if not reason.strip():
        raise UserError("--reason is empty. Say why, since the ledger keeps it.")
    return reason.strip()


def _login(who: str | None) -> str:
    """Return who a change is recorded under. A name that is given does not hide the login."""
    try:
        login = getpass.getuser()
    except (KeyError, OSError):
        login = "an unnamed account"
    return f"{who} ({login})" if who else login
