"""Loading the screen and its kernels before the first lot needs them."""

from flavorwatch.ledger.screens import gold_standards
from flavorwatch.ledger.state import LedgerState


def warm_screen(state: LedgerState | None = None) -> None:
    """Screen a made-up lot, and learn from a ledger's good lots."""
    from flavorwatch.processing.screening.examining import learnt
    from flavorwatch.screening.composition import Composition, PureComponent
    from flavorwatch.screening.gold_standard import learn
    from flavorwatch.screening.screen import screen

    def lot(*times_s: int) -> Composition:
        peaks = (
            PureComponent(float(t), 2e5, 6e5, 3.0, 500.0, (t, t + 15), (1e5, 1e5)) for t in times_s
        )
        return Composition(tuple(peaks), (40.0, 160.0), (35.0, 300.0), 100.0)

    screen(lot(50, 70, 90, 150), learn([lot(50, 70, 90), lot(50, 70, 90, 110)]), blanks=[lot(150)])
    for gold in gold_standards(state).values() if state else ():
        if state and gold.run_ids:
            learnt(state, gold)
