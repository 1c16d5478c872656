"""What is in a lot that should not be. Each method imports only what it needs."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from flavorwatch import clock
from flavorwatch.errors import UserError
from flavorwatch.interface.changes import LedgerChanges, Outcome, several
from flavorwatch.interface.reading import PathText

if TYPE_CHECKING:
    from flavorwatch.ledger.records import LibraryRecord, ScreenRecord
    from flavorwatch.processing.screening.looking_back import LookBack
    from flavorwatch.processing.screening.reports import ComponentReport, LotComparison


class Screening(LedgerChanges):
    """The part of `Ledger` that looks for taints and adulterants.

    A `name` is a run's or a sample's. A component is chosen by its time `rt_s`, and by its base ion
    `mz` where two share a time. With no `mz`, an unexpected one is taken before its neighbours.
    The views `components`, `screens`, `deviations`, `reference_lots` and `acceptances` hold the
    results.
    """

    def set_references(
        self,
        names: str | Sequence[str],
        *,
        product: str | None = None,
        reason: str = "these are good lots",
        limit_percent: float | None = None,
        since: datetime | None = None,
    ) -> Outcome:
        """Name the good lots of their method, or of one product, in place of any before them.

        New lots are screened against them, and so are recent ones, or all that were acquired
        `since` a time. Any other is screened when its verdict next changes. `limit_percent`
        replaces the learnt size from which a component is unexpected.
        The outcome's `notes` say how many count, and why any other is left out.
        """
        from flavorwatch.processing.screening.choosing import set_references

        start = since and clock.to_utc(since, self.settings.timezone)
        # A run that is still to be resolved could neither be a reference nor be screened.
        self._own_methods().run([], self.author, "runs were resolved into components")
        with self._change(reason) as (change, outcome):
            outcome.notes += set_references(change, several(names), product, limit_percent, start)
        return outcome

    def withdraw_references(
        self, *, reason: str, product: str | None = None, method_name: str | None = None
    ) -> Outcome:
        """Withdraw a product's references, or a method's. Name the method if several have some."""
        from flavorwatch.processing.screening.choosing import withdraw_references

        with self._change(reason) as (change, outcome):
            withdraw_references(change, product, method_name)
        return outcome

    def accept(
        self,
        name: str,
        rt_s: float,
        *,
        reason: str,
        mz: int | None = None,
        for_good: bool = False,
        up_to_percent: float | None = None,
        withdraw: bool = False,
    ) -> Outcome:
        """Accept an unexpected component in this lot, or `for_good` in all with its references.

        That holds up to three times its size here, or `up_to_percent`. `withdraw` undoes every
        acceptance that covers the component, whether for this lot or for good.
        """
        from flavorwatch.processing.screening.choosing import accept

        with self._change(reason) as (change, outcome):
            accept(
                change,
                name,
                rt_s,
                mz,
                for_good=for_good,
                most_percent=up_to_percent,
                withdraw=withdraw,
            )
        return outcome

    def components(
        self,
        name: str,
        rt_s: float | None = None,
        *,
        mz: int | None = None,
        unexpected: bool = False,
    ) -> list[ComponentReport]:
        """Return components with their library candidates: all, the `unexpected`, or one by time.

        Each report has `component`, `candidates` and `msp()`, its spectrum for NIST MS Search.
        """
        from flavorwatch.processing.screening.reports import components_of

        with self.current() as state:
            return components_of(self.layout, state, name, rt_s, mz, unexpected=unexpected)

    def screens(self, name: str) -> dict[str, ScreenRecord]:
        """Return, by run id, whether each run was screened, and what is unexpected or missing."""
        from flavorwatch.processing.screening.reports import screens_of

        with self.current() as state:
            return screens_of(state, name)

    def compare(self, name: str) -> list[LotComparison]:
        """Return each run's similarity to its references, and all that differs from them.

        Raises UserError if it has no references.
        """
        from flavorwatch.processing.screening.reports import comparisons_of

        with self.current() as state:
            return comparisons_of(self.layout, state, name)

    def look_back(
        self,
        name: str | None = None,
        rt_s: float | None = None,
        *,
        mz: int | None = None,
        compound: str | None = None,
    ) -> LookBack:
        """Return every lot that held a run's component, or a library's `compound`, oldest first."""
        from flavorwatch.processing.screening.looking_back import for_component, for_compound

        with self.current() as state:
            if compound and not name:
                return for_compound(self.layout, state, compound, rt_s)
            if name and rt_s is not None and not compound:
                return for_component(self.layout, state, name, rt_s, mz)
        raise UserError("Give either a run and --at, the time of its component, or --compound.")

    def add_library(self, file: PathText, *, indices: PathText | None = None) -> LibraryRecord:
        """Keep a copy of an MSP library, in place of any of its name, and name components by it.

        `indices` is a table of names and retention indices, for entries that have none.
        """
        from flavorwatch.libraries.indices import with_indices
        from flavorwatch.libraries.msp import read_library
        from flavorwatch.processing.arrival import path_text
        from flavorwatch.processing.screening.choosing import use_library
        from flavorwatch.processing.screening.kept_libraries import keep_library

        entries, name = read_library(Path(file)), path_text(Path(file).name)
        entries = with_indices(entries, Path(indices)) if indices else entries
        with self._change(f"library {name} was added") as (change, _):
            use_library(change, name, library := keep_library(self.layout, entries))
        return library

    def withdraw_library(self, name: str) -> Outcome:
        """Stop naming components by a library."""
        from flavorwatch.ledger.records import LibraryRecord
        from flavorwatch.processing.screening.choosing import use_library

        if name not in self.libraries():
            raise UserError(f"No library is called {name!r}. `flavorwatch library list` has them.")
        with self._change(f"library {name} was withdrawn") as (change, outcome):
            use_library(change, name, LibraryRecord())
        return outcome

    def libraries(self) -> dict[str, LibraryRecord]:
        """Return the libraries in use, by name."""
        from flavorwatch.processing.screening.kept_libraries import libraries_in

        with self.current() as state:
            return libraries_in(state)
