"""One file in, its measurement out. Nothing is written, and nothing but the file is read."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path

from flavorwatch import clock
from flavorwatch.analysis.result import Analysis
from flavorwatch.chromatography.signature import Signature, signature_of
from flavorwatch.ledger.records import ComponentsRecord
from flavorwatch.method.definition import Method
from flavorwatch.method.results import Alkane
from flavorwatch.readers.formats import read_run


@dataclass(frozen=True)
class Ladder:
    """A ladder run. It has no alkanes if they could not be numbered."""

    run_id: str
    acquired_at: datetime
    method_name: str | None
    alkanes: tuple[Alkane, ...]


@dataclass(frozen=True)
class KeptScans:
    """A run as the ledger keeps it, with the time that it has there: its own, if `dated`."""

    packed: bytes
    acquired_at: datetime
    dated: bool = True


@dataclass(frozen=True)
class Measurement:
    """What a run gives. `trace` is a NumPy file of times, counts and baseline, for display.

    `scans` are packed for keeping, unless the run was read from kept ones.
    """

    acquired_at: datetime
    dated: bool
    sample_name: str | None
    instrument: str | None
    simulated: bool
    identified_by: str | None
    analysis: Analysis
    trace: bytes
    signature: Signature | None
    scans: bytes | None
    acquisition_method: str | None = None
    components: ComponentsRecord | None = None


def ladder_in_force(ladders: Sequence[Ladder], method: Method, at: datetime) -> Ladder | None:
    """Return the last ladder acquired by a time, unless under another method's oven program."""
    usable = (each for each in reversed(ladders) if each.method_name in (None, method.name))
    return next((ladder for ladder in usable if ladder.acquired_at <= at), None)


def needs_ladder(method: Method) -> bool:
    """Return whether a method finds any compound by its retention index."""
    return any(compound.retention_index is not None for compound in method.compounds)


def measure(
    source: Path | KeptScans,
    method: Method | None,
    ladders: Sequence[Ladder],
    zone: tzinfo | None,
    resolve: bool = True,
) -> Measurement:
    """Find a run's peaks and compounds, and `resolve` its components. `ladders` are by time."""
    # Imported here, so that only the workers pay for Numba.
    import numpy as np

    from flavorwatch.analysis.analyse import analyse_survey
    from flavorwatch.chromatography.survey import survey_run
    from flavorwatch.processing.screening.compositions import record_of
    from flavorwatch.readers.packed import pack, unpack
    from flavorwatch.screening.composing import compose

    run = read_run(source) if isinstance(source, Path) else unpack(source.packed)
    if isinstance(source, KeptScans) and not (run.acquired_at and (zone or not source.dated)):
        acquired_at = source.acquired_at
    elif run.acquired_at:
        acquired_at = clock.to_utc(run.acquired_at, zone)
    elif isinstance(source, Path):
        acquired_at = clock.from_timestamp(source.stat().st_mtime)
    ladder = None
    if method and needs_ladder(method):
        ladder = ladder_in_force(ladders, method, acquired_at)
    survey = survey_run(run)
    analysis, chromatogram = analyse_survey(survey, method, ladder.alkanes if ladder else ())
    trace = io.BytesIO()
    rows = chromatogram.times_s, chromatogram.counts, chromatogram.baseline
    np.save(trace, np.array(rows, dtype=np.float32))
    return Measurement(
        acquired_at,
        run.acquired_at is not None,
        run.sample_name,
        run.instrument,
        run.simulated,
        ladder.run_id if ladder else None,
        analysis,
        trace.getvalue(),
        signature_of(run),
        pack(run) if isinstance(source, Path) else None,
        run.acquisition_method,
        record_of(compose(survey)) if resolve else None,
    )
