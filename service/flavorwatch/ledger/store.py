"""A ledger's log and its current state, kept in step. The only writer of records."""

import logging
import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock, Timeout

from flavorwatch import __version__
from flavorwatch.errors import DamagedLedgerError, UserError
from flavorwatch.files import sqlite_uri
from flavorwatch.ledger.encoding import chain
from flavorwatch.ledger.gaps import mark_damaged, whole_log
from flavorwatch.ledger.layout import STATE_SCHEMA, Layout
from flavorwatch.ledger.parts import Head, Part, commit_folder, write_part, write_receipt
from flavorwatch.ledger.record_files import read_records, write_records
from flavorwatch.ledger.records import Record
from flavorwatch.ledger.state import LedgerState

log = logging.getLogger(__name__)


class Store:
    """Any number of processes may read, and they append one at a time.

    A commit goes to the log first. If the state misses it, through a crash or a full disk, the
    next to come takes it in from the log. `patience_s` limits the wait for another writer.
    """

    def __init__(self, layout: Layout, patience_s: float = -1) -> None:
        self.layout, self.patience_s = layout, patience_s
        self._lock = FileLock(layout.locks / "write")
        self._own = threading.local()
        self._seen, self._repairing = Head(), False

    def close(self) -> None:
        """Let go of this thread's state."""
        if state := vars(self._own).pop("state", None):
            state.connection.close()
        self._own.path = None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the right to append, and say so if that means waiting."""
        self.layout.version()
        try:
            self._lock.acquire(timeout=1 if self.patience_s < 0 else self.patience_s)
        except Timeout:
            if self.patience_s >= 0:
                raise
            log.warning("Waiting for another flavorwatch command, which is writing to the ledger.")
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    @contextmanager
    def reading(self) -> Iterator[LedgerState]:
        """Yield the current state, which stays as it is meanwhile. A ledger with a gap raises."""
        with self._failures():
            state = self.glance()
            if state.connection.in_transaction:
                yield state
                return
            if self._unseen(state):
                state = self._caught_up()
            with _transaction(state, "BEGIN"):
                yield state

    @contextmanager
    def writing(self) -> Iterator[LedgerState]:
        """Yield the current state for staging. Whatever is not committed by the end is dropped."""
        with self.locked(), self._failures():
            state = self._caught_up()
            with _transaction(state, "BEGIN IMMEDIATE"):
                yield state

    @contextmanager
    def repairing(self) -> Iterator[None]:
        """Let this store alone work on a ledger that is marked as damaged."""
        self._seen, self._repairing = Head(), True
        try:
            yield
        finally:
            self._repairing = False

    def commit(self, state: LedgerState) -> None:
        """Append the staged records with one rename, so that all of them appear or none."""
        head = state.head
        if state.staged():
            first = head.seq + 1
            write = partial(write_records, _numbered(state))
            write_part(commit_folder(self.layout, first), first, write)
            self._seen = head = state.head
            with suppress(OSError):
                write_receipt(self.layout, first, head.seq)
        # The log has the change now, so a state that cannot take it is no failure of the change.
        with suppress(sqlite3.OperationalError):
            state.connection.commit()

    def glance(self) -> LedgerState:
        """Return this thread's state as it stands, with no look at the log. It may be behind."""
        path = self.layout.state_file()
        if getattr(self._own, "path", None) != path or not (self._own.private or path.exists()):
            self.close()
            self._own.private = not self.layout.is_writable()
            if not self._own.private and path.exists() and not _is_database(path):
                self.distrust_state()
                path = self.layout.state_file()
            self._own.state = LedgerState(
                _read_only(path) if self._own.private else self._open(path)
            )
            self._own.path = path
        state: LedgerState = self._own.state
        return state

    def distrust_state(self) -> None:
        """Have every process build the state anew from the log."""
        status = self.layout.format.stat()
        os.utime(self.layout.format, ns=(status.st_atime_ns, status.st_mtime_ns + 1_000_000))

    def _open(self, path: Path) -> sqlite3.Connection:
        if not path.exists():
            with self.locked():
                if not path.exists():
                    _start_state(path)
        return _connect(sqlite_uri(path))

    def _unseen(self, state: LedgerState) -> list[Part]:
        head = state.head
        try:
            parts = whole_log(self.layout, head, self._seen, repairing=self._repairing)
        except DamagedLedgerError:
            # Once it is written down, it no longer rests on this process's memory.
            if self.layout.damaged.exists():
                self._seen = Head()
            raise
        self._seen = head
        return [part for part in parts if part.last > head.seq]

    def _caught_up(self) -> LedgerState:
        if not self.layout.is_writable():
            private = _connect("")
            self.glance().connection.backup(private)
            self._own.state = state = LedgerState(private)
            return self._take_in(state, self._unseen(state))
        with self.locked():
            state = self.glance()
            return self._take_in(state, self._unseen(state))

    def _take_in(self, state: LedgerState, parts: Sequence[Part]) -> LedgerState:
        """Bring a state up to the end of some files of the log."""
        head = state.head
        for part in parts:
            with _transaction(state, "BEGIN IMMEDIATE"):
                try:
                    if not part.is_intact():
                        raise ValueError("it does not match its checksum")
                    for record, digest in read_records(part.path, after=head.seq):
                        state.take_in(record)
                        head = Head(record.seq, digest)
                except (duckdb.Error, ValueError) as error:
                    mark_damaged(self.layout, cause := f"{part.path.name} is damaged.")
                    raise DamagedLedgerError(cause) from error
                # A file that stands for lost records has fewer than its name says.
                state.advance(head := head._replace(seq=part.last))
                state.connection.commit()
        return state

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise OSError(
                f"Cannot use the ledger's state in {self.layout.state}: {error}"
            ) from error
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError or not self.layout.is_writable():
                raise
            self.distrust_state()
            raise UserError(
                "The ledger's state file was damaged, and will be built anew. Nothing was lost or "
                "changed. Give the command again."
            ) from error


def _numbered(state: LedgerState) -> Iterator[tuple[Record[Any], str]]:
    """Yield the staged records as they are read back, which is what their digests must cover."""
    head = state.head
    for staged in filter(None, (state.record(kind, key) for kind, key in state.staged())):
        record = replace(staged, seq=head.seq + 1, software=__version__)
        head = Head(record.seq, chain(head.digest, record))
        state.number(record)
        yield record, head.digest
    state.advance(head)


@contextmanager
def _transaction(state: LedgerState, begin: str) -> Iterator[None]:
    state.connection.execute(begin)
    try:
        yield
    finally:
        state.connection.rollback()


def _connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, uri=True, timeout=60, isolation_level=None)
    connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8000000")
    return connection


def _is_database(path: Path) -> bool:
    try:
        with closing(_connect(sqlite_uri(path))) as connection:
            return bool(connection.execute("SELECT * FROM head").fetchall())
    except sqlite3.DatabaseError as error:
        # A full disk or a lock is no reason to throw the state away.
        return error.sqlite_errorname not in ("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_ERROR")


def _start_state(path: Path) -> None:
    """Write an empty state, and delete those that are no longer trusted."""
    path.parent.mkdir(exist_ok=True)
    for file in path.parent.iterdir():
        with suppress(OSError):
            file.unlink()
    # SQLite would make the file writable by its owner alone, whatever the umask allows.
    (temporary := path.with_suffix(".tmp")).touch()
    connection = _connect(sqlite_uri(temporary))
    connection.executescript(f"BEGIN; {STATE_SCHEMA}; COMMIT; PRAGMA journal_mode = WAL")
    connection.close()
    temporary.replace(path)


def _read_only(path: Path) -> sqlite3.Connection:
    """Open the state as a user who may not write beside it, or else start a private one."""
    # With no writer at work there is no write-ahead log, and a reader could not make one.
    mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    with suppress(sqlite3.Error):
        if path.exists():
            connection = _connect(f"{sqlite_uri(path)}?{mode}")
            connection.execute("SELECT * FROM head").fetchall()
            return connection
    connection = _connect("")
    connection.executescript(STATE_SCHEMA)
    return connection
