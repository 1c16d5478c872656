"""A proposal as a commented method file."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import tomlkit

from flavorwatch.method.definition import Method
from flavorwatch.method.loading import parse_method
from flavorwatch.propose.draft import Draft
from flavorwatch.propose.recurrence import AlignedRun

_GUIDE = (
    "Check each compound on the overlay plot, give it its name, and delete those of no interest.",
    "qualifier_ratios are each qualifier's height over the quantifier's. typical_height says that "
    "nearly every sample has the compound: a run in which most such compounds are missing or faint "
    "is flagged. So is a run that ends before run_length_s, or whose baseline passes "
    "background_limit.",
    "spectrum, in percent of the base peak, tells a compound from its neighbours. A peak that is "
    "wider than width_s or foot_width_s gets no amount, unless it is above overload_height.",
)


@dataclass(frozen=True)
class Proposal:
    """The method's own keys, its compounds in elution order, and the runs that it rests on."""

    settings: Mapping[str, Any]
    drafts: Sequence[Draft]
    runs: Sequence[AlignedRun]

    def text(self) -> str:
        """Return the method file."""
        sources = ", ".join(run.reference.name for run in self.runs)
        heading = _comments((f"Proposed by flavorwatch from {sources}.", *_GUIDE))
        return f"{heading}\n{_toml(self.settings, self.drafts)}"


def as_method(settings: Mapping[str, Any], drafts: Sequence[Draft]) -> Method:
    """Return the method as its file would load, so that a faulty one is never written."""
    return parse_method(_toml(settings, drafts), "The proposed method")


def _toml(settings: Mapping[str, Any], drafts: Sequence[Draft]) -> str:
    tables = (f"{_comments(d.remarks)}[[compound]]\n{tomlkit.dumps(d.fields)}" for d in drafts)
    return "\n".join((tomlkit.dumps(settings), *tables))


def _comments(remarks: Iterable[str]) -> str:
    printable = ("".join(c if c.isprintable() else " " for c in remark) for remark in remarks)
    return "".join(f"# {line}\n" for remark in printable for line in textwrap.wrap(remark, 98))
