"""The half of `Ledger` that changes no record. Each method imports only what it needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import duckdb

from flavorwatch import clock
from flavorwatch.errors import DamagedLedgerError, UserError
from flavorwatch.interface.opening import prepare
from flavorwatch.interface.status import Status, holdings
from flavorwatch.ledger.connection import Connection, one_line, open_views
from flavorwatch.ledger.gaps import state_head, whole_log
from flavorwatch.ledger.heartbeat import Heartbeat, read_heartbeat
from flavorwatch.ledger.layout import FORMAT, Layout

if TYPE_CHECKING:
    from flavorwatch.chromatography.excerpts import IonTrace, Spectrum
    from flavorwatch.chromatography.run import Run
    from flavorwatch.interface.evidence import CompoundEvidence, RunEvidence
    from flavorwatch.ledger.state import LedgerState
    from flavorwatch.ledger.store import Store
    from flavorwatch.ledger.verification import Verification
    from flavorwatch.processing.explaining import Explanation
    from flavorwatch.processing.training import LedgerRun
    from flavorwatch.settings import Settings

PathText = str | PathLike[str]


class LedgerReader:
    """Nothing is opened or made until it is needed."""

    def __init__(self, folder: PathText | None, config: PathText | None, *, create: bool) -> None:
        self._folder = Path(folder) if folder else None
        self._config = Path(config) if config else None
        self._create, self._is_prepared = create, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the ledger. A relation that `sql` gave can still be read."""
        vars(self).pop("_views", None)
        if store := vars(self).get("_store"):
            store.close()

    @cached_property
    def settings(self) -> Settings:
        """The configuration file's settings, or the defaults."""
        from flavorwatch.settings import resolve

        return resolve(self._config, ledger=self._folder)

    @cached_property
    def layout(self) -> Layout:
        """The paths of the ledger's files."""
        return Layout(self._folder or (self.settings.ledger if self._config else Path("ledger")))

    def sql(self, query: str, parameters: Sequence[Any] = ()) -> duckdb.DuckDBPyRelation:
        """Query the views. The result is a DuckDB relation, so `.df()` and `.pl()` work."""
        if not query.strip(" \n;"):
            raise UserError('The query is empty. Try "select * from runs".')
        # Asking leaves word of a rollback where the views will find it.
        gap = self.gap()
        try:
            return self._views.sql(query, params=list(parameters) or None)
        except duckdb.Error as error:
            raise UserError(gap or one_line(error)) from error

    def gap(self) -> str | None:
        """Return a sentence if the ledger has lost records, and so releases nothing."""
        layout = self._prepared()
        try:
            if layout.version() == FORMAT:
                whole_log(layout, state_head(layout))
        except DamagedLedgerError as error:
            return str(error)
        return None

    def heartbeat(self) -> Heartbeat | None:
        """Return what the daemon last said of itself, if one has run on this ledger."""
        return read_heartbeat(self.layout)

    def status(self) -> Status:
        """Say what the daemon is doing, and what the ledger holds."""
        gap = self.gap()
        return Status(self.heartbeat(), None if gap else holdings(self._views), gap)

    @contextmanager
    def current(self) -> Iterator[LedgerState]:
        """Yield the current records as Python objects. No other writer's work shows meanwhile."""
        with self._store.reading() as state:
            yield state

    def read_run(self, name: str) -> Run:
        """Return a run's scans, by its file name, sample id or run id. Its file may be gone."""
        from flavorwatch.processing.explaining import scans_of

        with self.current() as state:
            return scans_of(self.layout, state, name)

    def evidence(self, run: str, compound: str) -> CompoundEvidence:
        """Return a compound's traces, limits, spectrum and place on its calibration curve."""
        with self._evidence(run) as evidence:
            return evidence.compound(compound)

    def ion_trace(self, run: str, mz: float | None = None) -> IonTrace:
        """Return any ion's trace in a run, or its total ion trace."""
        with self._evidence(run) as evidence:
            return evidence.ion_trace(mz)

    def spectrum(self, run: str, at_s: float, background_s: Sequence[float] = ()) -> Spectrum:
        """Return a run's scan nearest to a time, less the mean of those at some other times."""
        with self._evidence(run) as evidence:
            return evidence.spectrum(at_s, tuple(background_s))

    def explain(self, name: str) -> Explanation:
        """Return everything behind a sample's results, and work them out again as a check."""
        from flavorwatch.processing.explaining import explain

        with self.current() as state:
            return explain(self.layout, state, name)

    def training_runs(self) -> list[LedgerRun]:
        """Return every injection with the very features that the daemon scores, oldest first."""
        from flavorwatch.processing.training import ledger_runs

        with self.current() as state:
            return ledger_runs(state)

    def export(
        self,
        file: PathText,
        *,
        views: Sequence[str] = (),
        query: str | None = None,
        since: datetime | None = None,
        force: bool = False,
    ) -> str:
        """Write a .csv, .xlsx, .parquet, .duckdb or .mzQC file, and say what went into it."""
        from flavorwatch.export import export as exporting

        if gap := self.gap():
            raise UserError(gap)
        path, start = Path(file), since and clock.to_utc(since, self.settings.timezone)
        exporting.check_request(self.layout, path, views, query, start, force=force)
        if path.suffix.lower() == ".mzqc":
            from flavorwatch.export.mzqc import write_mzqc

            with self.current() as state:
                return f"the metrics of {write_mzqc(state, path, start)} runs"
        tables = exporting.queries_for(self._views, path, views, query, start)
        exporting.export(self._views, tables, path)
        return ", ".join(tables)

    def drop_for_lims(self, folder: PathText, *, look_only_if_due: bool = False) -> Path | None:
        """Write a CSV file of the samples that changed since the last drop, if any did.

        The folder must exist. `look_only_if_due` spares its share a caller that asks all day.
        """
        from flavorwatch.export.lims import drop_for_lims, require_folder

        if not look_only_if_due:
            require_folder(Path(folder))
        with self.current() as state:
            revision = state.revision
        return drop_for_lims(self.layout, Path(folder), revision)

    def verify(self) -> Verification:
        """Look for altered, missing and extra records, and for damaged files."""
        from flavorwatch.ledger.verification import verify

        return verify(self._of_this_format())

    def back_up(self, destination: PathText) -> Verification:
        """Copy the ledger, even while it is live, and verify the copy."""
        from flavorwatch.ledger.backup import back_up

        return back_up(self._of_this_format(), Path(destination))

    @contextmanager
    def _evidence(self, run: str) -> Iterator[RunEvidence]:
        from flavorwatch.interface.evidence import RunEvidence
        from flavorwatch.processing.lookup import one_run

        with self.current() as state:
            yield RunEvidence(self.layout, state, one_run(state, run).run_id)

    @cached_property
    def _views(self) -> Connection:
        return open_views(self._prepared())

    @cached_property
    def _store(self) -> Store:
        from flavorwatch.ledger.store import Store

        return Store(self._of_this_format())

    def _prepared(self) -> Layout:
        if not self._is_prepared:
            prepare(self.layout, create=self._create, relink=self._create)
            self._is_prepared = True
            self._finish_upgrade()
        return self.layout

    def _finish_upgrade(self) -> None:
        """Do whatever of an upgrade needs the workers."""

    def _of_this_format(self) -> Layout:
        if self._prepared().version() < FORMAT:
            raise UserError(
                f"The ledger in {self.layout.folder} must be upgraded, and this user cannot write "
                "to it. Run `flavorwatch ledger relink` as its owner."
            )
        return self.layout
