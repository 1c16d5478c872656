"""Reading and analysing one run, with no ledger."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from flavorwatch.analysis.result import Analysis
from flavorwatch.chromatography.run import Run
from flavorwatch.method import loading
from flavorwatch.method.definition import Method
from flavorwatch.method.results import Alkane
from flavorwatch.readers import formats


def read_run(path: str | PathLike[str]) -> Run:
    """Read an mzML or ANDI file, or an Agilent folder. One that is no run raises `RefusedError`."""
    return formats.read_run(Path(path))


def load_method(path: str | PathLike[str]) -> Method:
    """Read a method file. A wrong one raises `UserError`, with the line and the remedy."""
    return loading.load_method(Path(path))


def analyse(run: Run, method: Method | None = None, ladder: Sequence[Alkane] = ()) -> Analysis:
    """Return a run's peaks, compounds and flags. Amounts need calibrants, and so a ledger.

    For a method that gives retention indices, pass the `alkanes` of a ladder run's analysis.
    """
    from flavorwatch.analysis.analyse import analyse as analyse_run

    analysis, _ = analyse_run(run, method, ladder)
    return replace(analysis, signals=tuple(each.reported() for each in analysis.signals))
