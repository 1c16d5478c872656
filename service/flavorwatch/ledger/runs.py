"""Finding runs in the current state: by id, name, sample, injection and time."""

import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Self

from flavorwatch.chromatography.signature import Signature, same_injection
from flavorwatch.clock import micros
from flavorwatch.ledger.choices import Choice, MethodWait
from flavorwatch.ledger.encoding import adapter
from flavorwatch.ledger.grounds import Grounds
from flavorwatch.ledger.records import RunRecord, RunStatus, Source
from flavorwatch.samples.keys import file_key
from flavorwatch.samples.sheet import Role

_NEWEST_FIRST = "ORDER BY at DESC, file_name DESC, run_id DESC LIMIT ?"


class Place(NamedTuple):
    """A run's place in time, in microseconds. Names order the runs that share a start time."""

    at: int
    file_name: str = ""
    run_id: str = ""


@dataclass(frozen=True, slots=True)
class RunSummary:
    """A run without its results, which is quick to load. The fields are those of `RunRecord`."""

    run_id: str
    source: Source
    sample_id: str
    role: Role
    values: dict[str, str]
    excluded: bool
    export_of: str | None
    listed: bool
    doubt: str | None
    level: str | None
    method: str | None
    method_name: str | None
    models: tuple[str, ...]
    signal: str | None
    calibration: str | None
    identified_by: str | None
    basis: str
    corrections: str | None
    choices: tuple[Choice, ...]
    wait: MethodWait | None

    @classmethod
    def of(cls, run_id: str, run: RunRecord) -> Self:
        return cls(run_id, *(getattr(run, name) for name in cls.__slots__[1:]))

    @property
    def at(self) -> datetime:
        return self.source.acquired_at

    @property
    def place(self) -> Place:
        return Place(micros(self.at), self.source.file_name, self.run_id)

    @property
    def was_read(self) -> bool:
        return self.source.status is RunStatus.PROCESSED

    @property
    def is_refused(self) -> bool:
        return self.source.status is RunStatus.REFUSED

    @property
    def counts(self) -> bool:
        """Whether it takes part in calibration and release."""
        # A ladder with no method serves every method, so one that waits for its own must not.
        is_strange = self.wait and self.role is Role.LADDER
        return self.was_read and not (self.excluded or self.export_of or is_strange)

    @property
    def versions(self) -> list[str]:
        """Those of the methods that it may go to, with its present one last."""
        return [*(each.method for each in self.choices), *filter(None, [self.method])]

    @property
    def title(self) -> str:
        """Its name in a sentence."""
        return f"{self.sample_id} ({self.source.file_name})"


class Runs:
    """The runs of the current state, as summaries."""

    def __init__(self, connection: sqlite3.Connection, grounds: Grounds) -> None:
        self._connection, self._grounds = connection, grounds

    def where(self, condition: str, *values: object) -> list[RunSummary]:
        """Return the runs that meet a condition on the table `runs`."""
        rows = self._connection.execute(f"SELECT summary FROM runs WHERE {condition}", values)
        parse = adapter(RunSummary).validate_json
        return [parse(summary) for (summary,) in rows]

    def find(self, run_id: str) -> RunSummary | None:
        """Return the run with an id, if there is one."""
        return next(iter(self.where("run_id = ?", run_id)), None)

    def get(self, run_id: str) -> RunSummary:
        """Return a run that is known to exist."""
        (run,) = self.where("run_id = ?", run_id)
        return run

    def since(self, at: int = -(2**62)) -> list[RunSummary]:
        """Return the runs from a time on, oldest first."""
        return self.where("at >= ? ORDER BY at, file_name, run_id", at)

    def between(self, start: datetime, end: datetime, most: int = -1) -> list[RunSummary]:
        """Return the runs of a period, newest first."""
        within = f"at >= ? AND at < ? AND status <> 'superseded' {_NEWEST_FIRST}"
        return self.where(within, micros(start), micros(end), most)

    def latest(self, role: Role, most: int) -> list[RunSummary]:
        """Return the newest injections of a role that were read."""
        return self.where(
            f"role = ? AND status = 'processed' AND counts NOT NULL {_NEWEST_FIRST}", role, most
        )

    def last_read_before(self, end: datetime) -> RunSummary | None:
        """Return the last run that could be read. A refused file's time says little."""
        found = self.where(f"at < ? AND status = 'processed' {_NEWEST_FIRST}", micros(end), 1)
        return next(iter(found), None)

    def refused(self, since: datetime = datetime.min, most: int = -1) -> list[RunSummary]:
        """Return the files that were refused since a time and are not excluded, the last first."""
        where = "status = 'refused' AND refused_at >= ? ORDER BY refused_at DESC LIMIT ?"
        return self.where(where, micros(since), most)

    def stale(self) -> list[RunSummary]:
        """Return the runs whose compounds await a reading by another ladder or method."""
        return self.where("stale")

    def without_method(self) -> set[str]:
        """Return the ids of the runs that wait to be given a method."""
        query = "SELECT run_id FROM runs WHERE waits AND NOT stale"
        return {run_id for (run_id,) in self._connection.execute(query)}

    def is_settled(self, path: str, size: int, mtime_ns: int) -> bool:
        """Tell whether a file of this size and time is recorded, and needs no further look."""
        query = (
            "SELECT 1 FROM files JOIN runs USING (run_id) WHERE files.path = ? AND size = ?"
            " AND mtime_ns = ? AND files.name NOT NULL AND NOT transient"
        )
        return bool(self._connection.execute(query, (path, size, mtime_ns)).fetchall())

    def of_sample(self, sample_id: str) -> list[RunSummary]:
        """Return the runs of any role that have a sample id, in any case, oldest first."""
        return self.where("sample_key = ? ORDER BY at, file_name, run_id", sample_id.casefold())

    def named(self, file: str) -> list[RunSummary]:
        """Return the runs that go by a file's name, in any folder and format."""
        named = "SELECT run_id FROM names WHERE name = ?"
        return self.where(f"run_id IN ({named}) ORDER BY at, file_name, run_id", file_key(file))

    def paths(self, run_id: str) -> list[str]:
        """Return the paths at which a run's content was last seen."""
        query = "SELECT path FROM files WHERE run_id = ? AND name IS NOT NULL ORDER BY path"
        return [path for (path,) in self._connection.execute(query, [run_id])]

    def exports(self, run: RunSummary) -> list[RunSummary]:
        """Return every export of a run's injection, with the one that stands for it first.

        That is the first file written, of those with a method and a start time. A run with no
        signature is known by its name and start time.
        """
        rows = self._connection.execute(
            "SELECT run_id, signature FROM scans JOIN runs USING (run_id)"
            " WHERE signature_key = (SELECT signature_key FROM scans WHERE run_id = ?)"
            " AND status = 'processed'",
            [run.run_id],
        )
        signatures = {key: adapter(Signature).validate_json(text) for key, text in rows}
        if own := signatures.pop(run.run_id, None):
            same = [self.get(key) for key in signatures if same_injection(own, signatures[key])]
        else:
            unsigned = "(SELECT signature_key FROM scans WHERE run_id = runs.run_id) IS NULL"
            same = self.where(
                f"at = ? AND +name = ? AND run_id <> ? AND status = 'processed' AND {unsigned}",
                *(run.place.at, file_key(run.source.path), run.run_id),
            )
        return sorted([run, *same], key=_precedence) if run.was_read else [run]

    def nearest(
        self, place: Place, roles: Sequence[Role], reach: int, method: Collection[str | None]
    ) -> RunSummary | None:
        """Return the nearest run that counts, under one of some method names.

        It lies within `reach` microseconds: later if that is positive, and else earlier.
        """
        names = " OR ".join(["method_name IS ?"] * len(method))
        return self._nearest(place, roles, reach, f"counts AND ({names})", *method)

    def nearest_qc(self, place: Place, reach: int) -> RunSummary | None:
        """Return the nearest QC under any method, even one that is excluded or was refused."""
        return self._nearest(place, [Role.QC], reach, "counts IS NOT NULL")

    def first_listed(self, since: int, until: int, roles: Sequence[Role]) -> RunSummary | None:
        """Return the first run within a span that has one of some roles, and that a sheet lists."""
        return self._nearest(Place(since), roles, until - since + 1, "listed AND counts")

    def _nearest(
        self, place: Place, roles: Sequence[Role], reach: int, condition: str, *values: object
    ) -> RunSummary | None:
        sign, order = (">", "") if reach > 0 else ("<", " DESC")
        # With several roles, the plus sends SQLite along the index that is in order of time.
        of_role = f"{'+' * (len(roles) > 1)}role IN ({', '.join('?' * len(roles))})"
        found = self.where(
            f"{of_role} AND (at, file_name, run_id) {sign} (?, ?, ?) AND ? {sign}= at"
            f" AND {condition} ORDER BY at{order}, file_name{order}, run_id{order} LIMIT 1",
            *(*roles, *place, place.at + reach, *values),
        )
        end = found[0].place.at if found else place.at + reach
        for role in roles:
            self._grounds.note(role, *sorted((place.at, end)))
        return next(iter(found), None)


def _precedence(run: RunSummary) -> tuple[object, ...]:
    source = run.source
    written = source.modified_at or datetime.min
    return source.renamed, run.method is None, not source.dated, written, run.place
