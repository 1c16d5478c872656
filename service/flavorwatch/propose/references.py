"""The reference runs that a method is proposed from, with the pure spectra of their components."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from flavorwatch.analysis.ladder import number_alkanes
from flavorwatch.analysis.run_checks import has_signal
from flavorwatch.arrays import Floats
from flavorwatch.chromatography.components import resolve_run
from flavorwatch.chromatography.run import Run
from flavorwatch.chromatography.survey import Survey, survey_run
from flavorwatch.chromatography.window import Noise
from flavorwatch.chromatography.windows import Windows
from flavorwatch.errors import RefusedError, UserError
from flavorwatch.method.results import Alkane
from flavorwatch.readers.formats import content_hash, read_run
from flavorwatch.readers.paths import find_runs

MASSES = 1000
MOST_RUNS = 100
_CLEAR_SIGNAL_TO_NOISE = 10.0
_PEAK_ROW = np.dtype([(name, np.float64) for name in ("rt_s", "height", "width_s")])
_MOST_PEAKS = 500
_BLANK = re.compile(r"blank|(?<![a-z])blk", re.IGNORECASE)


@dataclass(frozen=True)
class Reference:
    """A run's clear components: the time, height and width of each, and a row of `spectra`."""

    name: str
    survey: Survey
    noise: Noise
    peaks: NDArray[np.void]
    spectra: Floats


def as_reference(name: str, run: Run) -> Reference:
    """Resolve a run into components with pure spectra."""
    survey = survey_run(run)
    clear = [each for each in resolve_run(survey) if each.signal_to_noise >= _CLEAR_SIGNAL_TO_NOISE]
    tallest = sorted(clear, key=lambda each: -each.height)[:_MOST_PEAKS]
    tallest.sort(key=lambda each: each.rt_s)
    peaks = np.array([(each.rt_s, each.height, each.width_s) for each in tallest], _PEAK_ROW)
    spectra = np.reshape([each.spectrum(MASSES) for each in tallest], (-1, MASSES))
    has_ions = spectra[:, 1:].any(axis=1)
    return Reference(name, survey, Windows(survey).noise, peaks[has_ions], spectra[has_ions])


def reference_paths(paths: Iterable[Path]) -> list[Path]:
    """Return the runs that are named, or are in the named folders."""
    runs: set[Path] = set()
    for path in paths:
        if not path.exists():
            raise UserError(f"{path} does not exist. Check the path.")
        runs.update(Path(run) for run, _ in find_runs(path))
    if not runs:
        raise UserError("No runs were found. Give mzML or CDF files, .D folders, or their folder.")
    if len(runs) > MOST_RUNS:
        raise UserError(
            f"{len(runs)} runs are over the limit of {MOST_RUNS}. Choose about ten typical ones."
        )
    return sorted(runs)


def read_references(
    paths: Sequence[Path], note: Callable[[str], None]
) -> tuple[list[Reference], int]:
    """Return the runs but for copies, blanks and ladders, and how many could not be read."""
    refusals = 0
    references: dict[str, Reference] = {}
    for path in paths:
        try:
            reference, key = as_reference(path.name, read_run(path)), content_hash(path)
        except (RefusedError, OSError) as error:
            note(f"{path.name} was refused: {error}")
            refusals += 1
            continue
        if _BLANK.search(f"{path.name} {reference.survey.run.sample_name}"):
            note(f"{path.name} was left out: it is named as a blank.")
        elif not has_signal(reference.survey):
            note(f"{path.name} was left out: it is a blank or a failed injection.")
        elif not len(reference.peaks):
            note(f"{path.name} was left out: it has no mass spectra.")
        elif references.setdefault(key, reference) is not reference:
            note(f"{path.name} was left out: it is a copy of {references[key].name}.")
    ladders = [reference.name for reference in references.values() if _is_ladder(reference)]
    if 2 * len(ladders) > len(references):
        return list(references.values()), refusals
    for name in ladders:
        note(f"{name} was left out: it is an alkane ladder, which can be given as --ladder.")
    return [reference for reference in references.values() if not _is_ladder(reference)], refusals


def read_ladder(path: Path) -> tuple[Alkane, ...]:
    """Number the alkanes of a ladder run."""
    try:
        alkanes = number_alkanes(survey_run(read_run(path)))
    except RefusedError as error:
        raise UserError(f"The ladder {path} cannot be used: {error}") from error
    if not alkanes:
        raise UserError(
            f"{path} shows no series of n-alkanes with molecular ions. Give a full-scan ladder run."
        )
    return alkanes


def _is_ladder(reference: Reference) -> bool:
    heights = reference.peaks["height"]
    return len(number_alkanes(reference.survey)) > 0.7 * int(np.sum(heights > heights.max() / 20))
