"""The rows of a certificate's table of compounds, and the notes under it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from flavorwatch.ledger.outcomes import Content
from flavorwatch.ledger.records import RunRecord, SampleRecord
from flavorwatch.method.amounts import AmountFlag
from flavorwatch.method.definition import Method
from flavorwatch.method.derived import compounds_in
from flavorwatch.method.results import CompoundResult, CompoundStatus
from flavorwatch.release.results import counted_results
from flavorwatch.release.specifications import rounded
from flavorwatch.release.values import Value, Values
from flavorwatch.web.rendering import number
from flavorwatch.wording import sentence

_DISAGREE = "The injections disagree, so each one's value is given."


@dataclass(frozen=True)
class Cell:
    """A number in words, with each injection's if they disagree, and the numbers of its notes.

    Those in `by_hand` are on a person's integrations.
    """

    text: str = ""
    is_number: bool = False
    unit: str = ""
    injections: tuple[str, ...] = ()
    notes: tuple[int, ...] = ()
    by_hand: tuple[int, ...] = ()


@dataclass(frozen=True)
class Row:
    """A compound, or with a `formula` a derived value. A cell that does not apply is empty."""

    name: str
    formula: str | None
    amount: Cell
    area_percent: Cell
    odor_activity: Cell


class Constituents:
    """A sample's own compounds and derived values. Standards and solvents are not among them.

    `integrations` says who integrated each compound that a person did, and why.
    """

    def __init__(
        self,
        sample: SampleRecord,
        runs: Sequence[RunRecord],
        methods: Sequence[Method],
        integrations: Mapping[str, Sequence[str]],
    ) -> None:
        self._sample, self._methods, self._integrations = sample, methods, integrations
        self._results = counted_results(runs)[0]
        self._values = Values(methods, self._results)
        self._disagreeing = {each.compound for each in sample.contents if each.disagree}
        self.notes: list[str] = []
        # Runs under different methods, or at different dilutions, are not averaged.
        self.averaged = max(map(len, self._results.values()), default=0)
        added = {c.name for m in methods for c in m.compounds if m.is_standard(c) or c.solvent}
        own = [each for each in sample.contents if each.compound not in added]
        self.has_amounts = any(map(self._is_quantified, own))
        # A run that was read by an earlier release has its internal standard in the total.
        self.is_profile = not any(c.area_percent for c in sample.contents if c.compound in added)
        self.has_odors = any(self._values.has_threshold(each.compound) for each in own)
        self.compounds = [self._row(each) for each in own if not each.formula]
        self.derived = [self._row(each) for each in own if each.formula]

    def by_hand(self, name: str | None, quantity: str | None) -> tuple[int, ...]:
        """Return the notes on each person's integration that a number rests on."""
        names = self._parts(name) if name else []
        if quantity in ("amount", "odor_activity"):
            found = (method.find(each) for method in self._methods for each in list(names))
            names += [c.internal_standard for c in found if c and c.internal_standard]
        return self._noted(said for each in names for said in self._integrations.get(each, ()))

    def _parts(self, name: str) -> list[str]:
        return compounds_in(name, list(self._values.derived.values()))

    def _results_of(self, name: str) -> list[CompoundResult]:
        return [each for part in self._parts(name) for each in self._results.get(part, {}).values()]

    def _is_quantified(self, content: Content) -> bool:
        """Tell whether a compound is meant to have an amount, even if it has none here."""
        if content.formula:
            return any(self._is_quantified(Content(p, "")) for p in self._parts(content.compound))
        found = ((method, method.find(content.compound)) for method in self._methods)
        return (
            content.amount is not None
            or any(c and (m.unit_of(c) or c.response_factor) for m, c in found)
            or any(
                each.status is CompoundStatus.FOUND and (each.number is not None or each.reason)
                for each in self._values.of(content.compound, "amount").values()
            )
        )

    def _disagrees(self, content: Content) -> bool:
        return not self._disagreeing.isdisjoint(self._parts(content.compound))

    def _row(self, content: Content) -> Row:
        name, derived = content.compound, self._values.derived.get(content.compound)
        percent_sign = "" if derived and derived.ratio else "%"
        unit = content.unit or ""
        amount, odor = Cell("–"), Cell()
        if self._is_quantified(content) or content.status != CompoundStatus.FOUND:
            amount = (
                self._cell(content, "amount", content.amount, unit) if self.has_amounts else odor
            )
        if content.status != CompoundStatus.FOUND and self.has_amounts and not content.area_percent:
            percent = Cell()
        else:
            percent = self._cell(content, "area_percent", content.area_percent, percent_sign)
        if content.odor_activity is not None or self._values.has_threshold(name):
            odor = self._cell(content, "odor_activity", content.odor_activity, "")
        return Row(name, content.formula, amount, percent, odor)

    def _cell(self, content: Content, quantity: str, mean: float | None, unit: str) -> Cell:
        name = content.compound
        values = list(self._values.of(name, quantity).values())
        words = [self._in_words(name, quantity, each) for each in values]
        kinds = {(each.status, each.number is None, each.unit) for each in values}
        is_split = len(kinds) > 1 or (
            self._disagrees(content) and len(set(words)) > 1 and bool(mean)
        )
        notes = [_DISAGREE] * is_split
        if mean is not None:
            text = self._number(name, quantity, mean)
            if quantity == "amount" and content.spread and not is_split:
                text += f" ± {number(content.spread, 2)}"
        elif is_split:
            text = f"no mean ({unit})" if unit else "no mean"
        else:
            text = _absence(content.status, quantity)
            if values:
                text = self._in_words(name, quantity, max(values, key=lambda each: each.most))
        if content.status != CompoundStatus.AMBIGUOUS or content.formula:
            notes += [each.reason for each in values if each.number is None and each.reason]
        if quantity == ("amount" if self.has_amounts else "area_percent"):
            flags = (flag for each in self._results_of(name) for flag in each.flags)
            notes += [
                flag.replace("_", " ").capitalize()
                for flag in flags
                if flag != AmountFlag.MANUAL_INTEGRATION
            ]
        marks = self._noted(notes), self.by_hand(name, quantity)
        return Cell(text, mean is not None, unit, tuple(words) if is_split else (), *marks)

    def _in_words(self, name: str, quantity: str, value: Value) -> str:
        if value.number is not None:
            return self._number(name, quantity, value.number)
        is_bounded = value.unit and 0 < value.most < math.inf
        under = f" (< {number(value.most, 2)} {value.unit})" if is_bounded else ""
        return _absence(value.status, quantity) + under

    def _number(self, name: str, quantity: str, value: float) -> str:
        """Return a number with as many digits as the table of specifications needs for it."""
        digits = 4 if quantity == "amount" else 3
        limits = (
            c for c in self._sample.conformities if (c.compound, c.quantity) == (name, quantity)
        )
        return max(
            (rounded(value, each) for each in limits), key=len, default=number(value, digits)
        )

    def _noted(self, notes: Iterable[str]) -> tuple[int, ...]:
        own = list(dict.fromkeys(map(sentence, notes)))
        self.notes += [note for note in own if note not in self.notes]
        return tuple(self.notes.index(note) + 1 for note in own)


def _absence(status: str, quantity: str) -> str:
    if status != CompoundStatus.FOUND:
        return status.replace("_", " ")
    return "not quantified" if quantity == "amount" else "–"
