"""One spectrum of a library, and the kinds of column that its retention indices are for."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from enum import StrEnum

from flavorwatch.tables.names import compound_key

MASSES = 1000


class Phase(StrEnum):
    """NIST's three classes of stationary phase, each under the name of its best-known column."""

    DB_1 = "DB-1"
    DB_5 = "DB-5"
    WAX = "wax"


@dataclass(frozen=True)
class Entry:
    """`ions` has abundances by nominal mass. In `indices`, None stands for an unstated phase."""

    name: str
    ions: Mapping[int, float]
    cas: str | None = None
    indices: Mapping[Phase | None, float] = field(default_factory=dict)

    def index_on(self, phase: Phase) -> float | None:
        """Return its retention index on a kind of column. One of no stated phase serves any."""
        return self.indices.get(phase) or self.indices.get(None)


def entries_of(keys: Set[str], library: Sequence[Entry]) -> list[Entry]:
    """Return the entries of the compound with any of these `compound_key`s."""
    return [e for e in library if keys & {compound_key(e.name), compound_key(e.cas or e.name)}]
