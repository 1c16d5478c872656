"""The lots that may not ship, by what each of them waits for."""

import sqlite3
from enum import StrEnum

from flavorwatch.clock import micros
from flavorwatch.ledger.outcomes import GateName, Release, Verdict
from flavorwatch.ledger.records import SampleRecord


class Need(StrEnum):
    """What would move a lot on, in the order in which a reviewer attends to them."""

    DECISION = "decision"
    SIGNATURE = "signature"
    RUN = "run"
    NOTHING = "nothing"


def need_of(sample: SampleRecord) -> Need | None:
    """Return what a lot waits for, unless it may ship. One that a person holds is dealt with."""
    if sample.may_ship or sample.release is None:
        return None
    unmet = {gate.name for gate in sample.gates if not gate.met}
    if GateName.HOLD in unmet:
        return Need.NOTHING
    if unmet == {GateName.SIGN_OFF}:
        return Need.SIGNATURE
    can_clear = unmet <= {GateName.COMPLETE, GateName.QC, GateName.SIGN_OFF}
    is_early = sample.release is Release.PROVISIONAL and sample.specification is not Verdict.FAIL
    return Need.RUN if can_clear and is_early else Need.DECISION


class ReviewQueue:
    """The ids of those lots."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def note(self, sample_id: str, sample: SampleRecord) -> None:
        """Put a lot in its place, or take it out."""
        self._connection.execute("DELETE FROM queue WHERE sample_id = ?", [sample_id])
        if need := need_of(sample):
            row = sample_id, need, micros(sample.acquired_at) if sample.acquired_at else 0
            self._connection.execute("INSERT INTO queue VALUES (?, ?, ?)", row)

    def lots(self, need: Need, most: int, skipped: int = 0) -> list[str]:
        """Return the lots with a need, the newest first."""
        rows = self._connection.execute(
            "SELECT sample_id FROM queue WHERE need = ? ORDER BY at DESC, sample_id DESC"
            " LIMIT ? OFFSET ?",
            [need, most, skipped],
        )
        return [sample_id for (sample_id,) in rows]

    def after(self, sample_id: str) -> str | None:
        """Return the next lot that needs a person. After the last comes the first."""
        lots = [lot for need in (Need.DECISION, Need.SIGNATURE) for lot in self.lots(need, 500)]
        place = lots.index(sample_id) if sample_id in lots else -1
        return next((lot for lot in lots[place + 1 :] + lots if lot != sample_id), None)
