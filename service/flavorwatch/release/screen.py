"""The gate of the screen: nothing is in a lot that is not in the good ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from flavorwatch.ledger.components import Deviation, ScreenStatus, Unnamed
from flavorwatch.ledger.outcomes import GateName, Release, SampleFlag
from flavorwatch.ledger.records import SampleRecord, ScreenRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.release.objections import Objection
from flavorwatch.release.requirements import Requirements
from flavorwatch.wording import listing, sentence

_UNSCREENED = ScreenRecord(status=ScreenStatus.NO_REFERENCES)
_UNKNOWN_PRODUCT = (
    "Correct the sheet, or set references for it. If it needs none, list it with the lab's other "
    "products under `products` in the method."
)


class Screening:
    """The screens of a sample's `sound` runs, of which some are `counted`.

    What one injection has shown is not unsaid by the next, so every sound run can object. With
    none, its flagged runs stand in, since an adulterant may be why they are flagged.
    Where other products have references, a lot goes without only if the method names its product.
    """

    def __init__(
        self,
        state: LedgerState,
        sound: Sequence[RunSummary],
        counted: Sequence[RunSummary],
        requirements: Requirements,
    ) -> None:
        self._requirements = requirements
        self._screens = [
            (run, state.find(ScreenRecord, run.run_id) or _UNSCREENED) for run in sound
        ]
        self._counted = [screen for run, screen in self._screens if run in counted]

    def objections(self) -> Iterator[Objection]:
        """Yield each unexpected component that nobody has accepted, and each screen left undone."""
        for run, screen in self._screens:
            name = run.source.file_name
            for each in (each for each in screen.unexpected if not each.accepted_by):
                reason = f"{name} holds {in_words(each, screen)}."
                flag = SampleFlag.UNEXPECTED_COMPONENT
                yield Objection(GateName.SCREEN, reason, Release.RELEASED, flag)
            if screen not in self._counted:
                continue
            if screen.status is ScreenStatus.NOT_SCREENED:
                reason = sentence(f"{name} has not been screened: {screen.reason}")
                yield Objection(GateName.SCREEN, reason, Release.RELEASED)
            elif is_of_another_product(screen) and not self._requirements.knows_product:
                reason = f"{name} has not been screened. {screen.reason} {_UNKNOWN_PRODUCT}"
                yield Objection(GateName.SCREEN, reason, Release.RELEASED)

    def met_in_words(self) -> str:
        """Say what the gate rests on, if nothing stands against it."""
        return " ".join([*dict.fromkeys(map(_outcome, self._counted)), *self._remarks()])

    def remarked(self, sample: SampleRecord) -> SampleRecord:
        """Add to a lot's reason what a person should know of it, though that does not stop it."""
        if any(self.objections()) or not sample.run_ids:
            return sample
        return (
            replace(sample, reason=" ".join([sentence(str(sample.reason)), *self._remarks()]))
            if self._remarks()
            else sample
        )

    def _remarks(self) -> list[str]:
        return list(dict.fromkeys(said for each in self._counted for said in _remarks(each)))


def is_of_another_product(screen: ScreenRecord) -> bool:
    """Tell whether a run's method has references, but none for the run's product."""
    return screen.status is ScreenStatus.NO_REFERENCES and bool(screen.reason)


def unnamed_in(state: LedgerState, runs: Sequence[RunSummary]) -> list[Unnamed | None]:
    """Return how much of each run its method leaves unnamed, where that is known."""
    return [(state.find(ScreenRecord, run.run_id) or _UNSCREENED).unnamed for run in runs]


def in_words(found: Deviation, screen: ScreenRecord) -> str:
    """Describe an unexpected component."""
    of = screen.internal_standard or "a good lot's whole signal"
    high = found.usual_percent[-1]
    usual = f"the references hold at most {_percent(high)}" if high else "the references lack it"
    size = f"{_percent(found.size_percent)} of {of}"
    return f"an unexpected component at {_title(found)}: it is {size}, and {usual}"


def excused_in_words(excused: Sequence[Deviation]) -> str | None:
    """Describe the small peaks that would be unexpected, but for a blank."""
    peaks = listing((f"{_percent(each.size_percent)} at {_title(each)}" for each in excused), 3)
    return f"These peaks are excused, since a blank holds them too: {peaks}" if excused else None


def _percent(size: float) -> str:
    return f"{float(f'{size:.3g}'):g}%"


def _title(found: Deviation) -> str:
    guess = found.library_name and f"perhaps {found.library_name}, match {found.match:.2f}"
    notes = filter(None, (f"m/z {found.base_mz}", found.compound or guess))
    return f"{found.rt_s:.1f} s ({'; '.join(notes)})"


def _outcome(screen: ScreenRecord) -> str:
    if screen.status is ScreenStatus.REFERENCE:
        return "It is itself a reference."
    if screen.status is not ScreenStatus.SCREENED:
        return "It was not screened against any references."
    other = "else " * bool(screen.unexpected)
    return f"Nothing {other}in it is unexpected, by its references ({screen.references})."


def _remarks(screen: ScreenRecord) -> Iterator[str]:
    if screen.reason and screen.status is not ScreenStatus.NOT_SCREENED:
        yield sentence(screen.reason[0].upper() + screen.reason[1:])
    for each in (each for each in screen.unexpected if each.accepted_by):
        yield f"The component at {_title(each)} was accepted by {each.accepted_by}."
    if screen.missing:
        yield f"Usual components are missing, at {listing(map(_title, screen.missing), 3)}."
    unnamed = screen.unnamed
    if unnamed and unnamed.is_large and screen.status is ScreenStatus.NO_REFERENCES:
        yield (
            f"{unnamed.sum_percent:.1f}% of its signal is unnamed by the method, with "
            f"{unnamed.largest_percent:.1f}% in one peak at {unnamed.largest_rt_s:.1f} s."
        )
