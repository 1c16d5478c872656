"""Reading known runs again through joblib, for an archive too large for one computer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path

from flavorwatch.errors import RefusedError
from flavorwatch.ledger.store import Store
from flavorwatch.method.definition import Method
from flavorwatch.processing.arrival import Arrival, Purpose, Refusal
from flavorwatch.processing.intake import Job, kept_scans
from flavorwatch.processing.measuring import KeptScans, Ladder, Measurement, measure
from flavorwatch.processing.references import References
from flavorwatch.readers.formats import content_hash

_AT_ONCE = 256


def read_in_parallel(jobs: Sequence[Job], store: Store) -> Iterator[list[Arrival]]:
    """Yield the arrivals of some jobs, a few hundred at a time, from joblib's current backend."""
    from joblib import Parallel, delayed

    for start in range(0, len(jobs), _AT_ONCE):
        references, arrivals, calls = References(store.glance()), [], []
        for job in jobs[start : start + _AT_ONCE]:
            assert job.known is not None and job.processing is not None  # noqa: PT018
            sha256, method = job.known.source.sha256, job.processing.method
            source, ladders = kept_scans(store, job) or job.path(), references.ladders_for(method)
            calls.append(delayed(_read)(source, sha256, method, ladders, job.processing.zone))
            # Whichever was read, nothing new was seen at its path.
            path, purpose = job.paths[0], Purpose.READ_AGAIN
            arrivals.append(Arrival(path, None, sha256, job.processing, None, purpose, True))
        outcomes = Parallel()(calls)
        yield [replace(a, outcome=outcome) for a, outcome in zip(arrivals, outcomes, strict=True)]


def _read(
    source: Path | KeptScans,
    sha256: str | None,
    method: Method | None,
    ladders: Sequence[Ladder],
    zone: tzinfo | None,
) -> Measurement | Refusal:
    try:
        measured = measure(source, method, ladders, zone)
        # The hash comes last, so that it also vouches for the file during the reading.
        if isinstance(source, Path) and content_hash(source) != sha256:
            return Refusal("other content has replaced it")
    except (OSError, RefusedError) as error:
        return Refusal(f"the cluster could not read it ({error})")
    return measured
