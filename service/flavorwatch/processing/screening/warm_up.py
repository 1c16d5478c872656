"""Loading the screen and its kernels before the first lot needs them."""

from functools import cache

from flavorwatch.ledger.screens import gold_standards
from flavorwatch.ledger.state import LedgerState


def warm_screens(state: LedgerState) -> None:
    """Learn from a ledger's good lots, if it has any, unless that is done."""
    for gold in gold_standards(state).values():
        if gold.run_ids:
            from flavorwatch.processing.screening.against_references import learnt

            screen_a_lot()
            learnt(state, gold)


@cache
def screen_a_lot() -> None:
    """Screen a made-up lot, once."""
    from flavorwatch.screening.composition import Composition, PureComponent
    from flavorwatch.screening.gold_standard import learn
    from flavorwatch.screening.screen import screen

    def lot(*times_s: int) -> Composition:
        peaks = (
            PureComponent(float(t), 2e5, 6e5, 3.0, 500.0, (t, t + 15), (1e5, 1e5)) for t in times_s
        )
        return Composition(tuple(peaks), (40.0, 160.0), (35.0, 300.0), 100.0)

    screen(lot(50, 70, 90, 150), learn([lot(50, 70, 90), lot(50, 70, 90, 110)]), blanks=[lot(150)])
