"""Loading the screen and its kernels before the first lot needs them."""

from functools import cache

from flavorwatch.ledger.screens import gold_standards
from flavorwatch.ledger.state import LedgerState


def warm_screens(state: LedgerState, warmed: set[str]) -> None:
    """Learn from each set of good lots that is not yet among the `warmed`, and add it to them.

    Only a few sets are remembered, so in a lab with more, a second round would learn them all anew.
    """
    for gold in gold_standards(state).values():
        if gold.run_ids and gold.basis not in warmed:
            from flavorwatch.processing.screening.against_references import learnt

            screen_a_lot()
            learnt(state, gold)
            warmed.add(gold.basis)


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
