"""Which calibrants make the calibration that is in force for a run."""

from typing import NamedTuple

from flavorwatch.ledger.grounds import HOUR
from flavorwatch.ledger.runs import Place, RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.method.definition import Method
from flavorwatch.release.sequence import InjectionSequence
from flavorwatch.samples.sheet import Role

# Calibrants further apart than a day belong to different calibrations.
_DAY = 24 * HOUR
_LONGEST_CALIBRATION = 3 * _DAY
ANY_TIME = 2**61


class _Calibration(NamedTuple):
    start: Place
    members: tuple[RunSummary, ...]


class Calibrants:
    """One method's calibrants. What it has worked out holds until a run changes."""

    def __init__(self, state: LedgerState, method_name: str | None) -> None:
        self._state, self._method_name = state, method_name
        self._sequence = InjectionSequence(state, method_name)
        self._around: dict[str, list[_Calibration]] = {}

    def in_force(self, place: Place) -> tuple[RunSummary, ...]:
        """Return the last set begun by a run or, before any, the first if it comes within a day."""
        # Just after its own place, so that a calibrant finds itself.
        here = place._replace(run_id=f"{place.run_id}~")
        nearest = self._nearest(here, -ANY_TIME) or self._nearest(here, _DAY)
        if nearest is None:
            return ()
        if nearest.run_id not in self._around:
            self._around[nearest.run_id] = self._calibrations(nearest.place.at)
        first, *later = self._around[nearest.run_id]
        return [first, *(each for each in later if each.start <= place)][-1].members

    def reach_of(self, run: RunSummary) -> int | None:
        """Return the time from which a run may bear on other runs' calibrations, if it may at all.

        It does if it is a calibrant, or stands between two that might belong together.
        """
        earlier = self._nearest(run.place, -_DAY)
        if run.role is not Role.CALIBRATION:
            later = earlier and run.role is not Role.BLANK and self._nearest(run.place, _DAY)
            if not later:
                return None
        return run.place.at - _DAY - _LONGEST_CALIBRATION * bool(earlier)

    def _nearest(self, place: Place, reach: int) -> RunSummary | None:
        return self._sequence.nearest(place, [Role.CALIBRATION], reach)

    def _calibrations(self, at: int) -> list[_Calibration]:
        """Gather the blocks of calibrants around a time into calibrations.

        Within a day, new levels complete the calibration before them. Repeated levels begin a new
        one, which keeps the earlier calibration's other levels if it repeats fewer than half.
        """
        sets: list[_Calibration] = []
        for block in self._blocks(at):
            start, members = block[0].place, tuple(block)
            if sets and start.at - sets[-1].members[-1].place.at <= _DAY:
                earlier = sets[-1].members
                new, old = ({run.level for run in each} for each in (block, earlier))
                if new.isdisjoint(old):
                    start, members = sets.pop().start, earlier + members
                elif 2 * len(new) < len(old):
                    members = tuple(run for run in earlier if run.level not in new) + members
            sets.append(_Calibration(start, members))
        return sets

    def _blocks(self, at: int) -> list[list[RunSummary]]:
        """Return the calibrants in groups with nothing but blanks between them."""
        blocks: list[list[RunSummary]] = []
        for run in self._state.runs.where(
            "role = 'calibration' AND at BETWEEN ? AND ? AND counts AND method_name IS ?"
            " ORDER BY at, file_name, run_id",
            *(at - _LONGEST_CALIBRATION, at + _LONGEST_CALIBRATION, self._method_name),
        ):
            last = blocks[-1][-1] if blocks else None
            is_near = last and run.place.at - last.place.at <= _DAY
            if is_near and last == self._sequence.previous(run.place):
                blocks[-1].append(run)
            else:
                blocks.append([run])
        return blocks


def measured_alike(one: Method, other: Method) -> set[str]:
    """Return the compounds that two methods measure on the same ion."""
    ions = [{(each.name, each.quantifier_mz) for each in m.compounds} for m in (one, other)]
    return {name for name, _ in ions[0] & ions[1]}
