"""How a sample would change under another method or model."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from flavorwatch.ledger.records import SampleRecord

Value = str | float | None


class Difference(NamedTuple):
    """A state, result or amount of a sample, as it is and as it would be."""

    sample_id: str
    what: str
    now: Value
    would_be: Value


def differences(
    sample_id: str, before: SampleRecord, after: SampleRecord, least_percent: float
) -> Iterator[Difference]:
    """Yield all that differs between two records of a sample."""
    old, new = _outcomes(before), _outcomes(after)
    for name in old | new:
        first, second = old.get(name), new.get(name)
        if isinstance(first, float) and isinstance(second, float):
            if not math.isclose(first, second, rel_tol=least_percent / 100):
                yield Difference(sample_id, name, first, second)
        elif first != second:
            yield Difference(sample_id, name, first, second)


def _outcomes(sample: SampleRecord) -> dict[str, Value]:
    return {
        "release": sample.release,
        "may ship": "yes" if sample.may_ship else "no",
        "specification": sample.specification,
        **{f"{r.target} ({r.model})": r.label or r.value for r in sample.results},
        **{c.compound: c.status if c.amount is None else c.amount for c in sample.contents},
    }
