"""One method's runs in order of acquisition, and which of them bear on which."""

from collections.abc import Sequence

from flavorwatch.ledger.grounds import HOUR, REACH
from flavorwatch.ledger.outcomes import Verdict
from flavorwatch.ledger.records import CheckRecord
from flavorwatch.ledger.runs import Place, RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.samples.sheet import Role

# A longer pause between two QCs ends a bracket.
PAUSE = 6 * HOUR

_NEITHER_QC_NOR_BLANK = Role.SAMPLE, Role.CALIBRATION, Role.LADDER, Role.OTHER


class InjectionSequence:
    """Distances in time are microseconds, and negative ones look back."""

    def __init__(self, state: LedgerState, method_name: str | None) -> None:
        self._state, self._method_name = state, method_name

    def nearest(self, place: Place, roles: Sequence[Role], reach: int) -> RunSummary | None:
        """Return the nearest run that counts."""
        return self._state.runs.nearest(place, roles, reach, [self._method_name])

    def previous(self, place: Place) -> RunSummary | None:
        """Return the run before a place, blanks aside."""
        return self.nearest(place, (Role.QC, *_NEITHER_QC_NOR_BLANK), -REACH)

    def goes_on_after(self, place: Place) -> bool:
        """Tell whether anything but QCs and blanks was acquired after a place."""
        return self.nearest(place, _NEITHER_QC_NOR_BLANK, REACH) is not None

    def is_own(self, qc: RunSummary) -> bool:
        """Tell whether a QC counts, and is of this method."""
        return qc.counts and qc.method_name == self._method_name

    def failed(self, qc: RunSummary) -> bool:
        """Tell whether a QC failed, even if it has since been excluded."""
        check = self._state.find(CheckRecord, qc.run_id)
        return check is not None and check.verdict is Verdict.FAIL

    def opening_qcs(self, place: Place) -> list[RunSummary]:
        """Return the QCs before a sample, nearest first, back to the last one of its method."""
        qcs: list[RunSummary] = []
        start = place.at - REACH
        while place.at > start and (qc := self._state.runs.nearest_qc(place, start - place.at)):
            qcs.append(qc)
            if self.is_own(qc):
                break
            place = qc.place
        return qcs

    def closing_qcs(self, place: Place, within: int) -> list[RunSummary]:
        """Return the QCs from a sample to the end of its bracket, whatever their method and state.

        The bracket begins with the method's first QC after the sample. It ends at the next run
        that is no QC or blank, or at a pause. One that ends in an excluded failure runs on to the
        next QC.
        """
        qcs: list[RunSummary] = []
        last, is_closed = place, False
        while (reach := PAUSE if is_closed else place.at + within - last.at) > 0:
            qc = self._state.runs.nearest_qc(last, reach)
            if qc is None or (is_closed and self._is_parted(last, qc)):
                break
            qcs.append(qc)
            last = qc.place
            is_closed = (is_closed or self.is_own(qc)) and not (qc.excluded and self.failed(qc))
        return qcs

    def _is_parted(self, last: Place, qc: RunSummary) -> bool:
        methods = {self._method_name, qc.method_name}
        reach = qc.place.at - last.at + 1
        other = self._state.runs.nearest(last, _NEITHER_QC_NOR_BLANK, reach, methods)
        return other is not None and other.place < qc.place
