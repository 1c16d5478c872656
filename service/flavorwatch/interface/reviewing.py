"""A person's corrections and decisions. Each needs a reason, and can be undone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from typing import TYPE_CHECKING

from flavorwatch.errors import UserError
from flavorwatch.interface.changes import LedgerChanges, Outcome, several

if TYPE_CHECKING:
    from flavorwatch.ledger.records import LetterheadRecord


class Reviewing(LedgerChanges):
    """The part of `Ledger` that records what people say."""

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

    def integrate(
        self,
        run: str,
        compound: str,
        *,
        reason: str,
        limits_s: tuple[float, float] | None = None,
        absent: bool = False,
        automatic: bool = False,
    ) -> Outcome:
        """Integrate a compound between two times, mark it `absent`, or undo that: `automatic`."""
        from flavorwatch.processing.integrating import integrate, undo_integration

        if (limits_s is not None) + absent + automatic != 1:
            raise UserError("Give either both --from and --to, or --absent, or --automatic.")
        with self._change(reason) as (change, outcome):
            if automatic:
                outcome.differences += undo_integration(change, run, compound)
            else:
                outcome.differences += integrate(change, self.layout, run, compound, limits_s)
        return outcome

    def drop_point(self, run: str, compound: str, *, reason: str, restore: bool = False) -> Outcome:
        """Leave one calibrant out of one compound's curve, or `restore` it."""
        from flavorwatch.processing.integrating import drop_point

        with self._change(reason) as (change, outcome):
            drop_point(change, run, compound, restore=restore)
        return outcome

    def hold(self, samples: str | Sequence[str], *, reason: str) -> Outcome:
        """Hold samples until a person says otherwise. The hold follows their injections."""
        return self._decide(samples, "held", reason)

    def release(self, samples: str | Sequence[str], *, reason: str) -> Outcome:
        """Override samples' unmet gates and sign, for as long as their numbers and gates last."""
        return self._decide(samples, "released", reason)

    def automatic(self, samples: str | Sequence[str], *, reason: str) -> Outcome:
        """Withdraw a hold, a release and any signatures, and leave samples to their gates."""
        return self._decide(samples, None, reason)

    def sign(self, samples: str | Sequence[str], *, reason: str = "reviewed") -> Outcome:
        """Sign samples that meet every other gate. A signature lapses if their numbers change."""
        from flavorwatch.processing.deciding import still_stopped
        from flavorwatch.processing.signing import sign

        with self._change(reason) as (change, outcome):
            for name in several(samples):
                sign(change, name, self._account)
            outcome.stopped = still_stopped(change, several(samples))
        return outcome

    def sign_off(self) -> str:
        """Return which lots must be signed: `exceptions`, `every_lot` or `two_people`."""
        from flavorwatch.release.sign_off import sign_off_in_force

        with self.current() as state:
            return sign_off_in_force(state).value

    def set_sign_off(self, rule: str, *, reason: str) -> Outcome:
        """Choose which lots must be signed. Those that may already ship are not called back."""
        from flavorwatch.processing.signing import set_sign_off

        with self._change(reason) as (change, outcome):
            set_sign_off(change, rule)
        return outcome

    def set_letterhead(
        self,
        *,
        name: str | None = None,
        address: str | None = None,
        logo: str | PathLike[str] | None = None,
        fields: str | Sequence[str] | None = None,
        reason: str,
    ) -> LetterheadRecord:
        """Say what certificates show of the lab and of the sheet. Whatever is None stays."""
        from flavorwatch.processing.letterhead import set_letterhead

        picture = None if logo is None else fspath(logo)
        columns = None if fields is None else several(fields)
        with self._change(reason) as (change, _):
            return set_letterhead(change, name, address, picture, columns)

    def _decide(self, samples: str | Sequence[str], state: str | None, reason: str) -> Outcome:
        from flavorwatch.ledger.outcomes import Release
        from flavorwatch.processing.deciding import decide, still_stopped

        with self._change(reason) as (change, outcome):
            for name in several(samples):
                decide(change, name, Release(state) if state else None, self._account)
            if state != Release.HELD:
                outcome.stopped = still_stopped(change, several(samples))
        return outcome
