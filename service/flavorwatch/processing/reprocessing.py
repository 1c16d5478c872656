"""Past runs under another method or other models, for the record or for a look."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from flavorwatch import clock
from flavorwatch.ledger.records import SampleRecord
from flavorwatch.parallel import workers
from flavorwatch.processing.arrival import path_on_disk
from flavorwatch.processing.batch import Batch, Tally, rescore
from flavorwatch.processing.change import Change
from flavorwatch.processing.cluster import read_in_parallel
from flavorwatch.processing.comparison import Difference, differences
from flavorwatch.processing.intake import Job
from flavorwatch.processing.lookup import chosen_runs
from flavorwatch.processing.processing_method import ProcessingMethod
from flavorwatch.processing.recording import add_arrival
from flavorwatch.processing.rereading import method_for, reread, why_left_out

_RESCORED_AT_ONCE = 500


class Reprocessing:
    """The chosen runs, parted into those that need only new scores and those to be read again."""

    def __init__(
        self,
        batch: Batch,
        names: Sequence[str],
        since: datetime | None,
        *,
        from_files: bool = False,
    ) -> None:
        self._batch, self._writer, wanted = batch, batch.writer, batch.processing
        self._rescored: list[tuple[str, ProcessingMethod]] = []
        self._jobs: list[Job] = []
        with self._writer.store.reading() as state:
            runs = chosen_runs(state, names, since and clock.to_utc(since, wanted.zone))
            meant = {method.name for method in wanted.named or filter(None, [wanted.method])}
            if not names and any(run.method_name in meant for run in runs):
                # A new version of one method is not meant for the runs of the lab's other methods.
                runs = [run for run in runs if run.method_name in (*meant, None)]
            for run in runs:
                given = method_for(state, self._writer.bundles, run, wanted)
                same_method = given.method == (run.method and state.method(run.method))
                if reason := why_left_out(wanted, given) or _why_kept(wanted, given):
                    batch.tally.refused[path_on_disk(run.source.path)] = reason
                elif same_method and tuple(each.version for each in given.bundles) != run.models:
                    self._rescored.append((run.run_id, given))
                else:
                    job = reread(state, run, given)
                    self._jobs.append(replace(job, from_scans=not from_files))

    def record(self, who: str, why: str, cluster: str | None = None) -> Tally:
        """Add the new results to the ledger, reading the runs here or on a Dask cluster."""
        for start in range(0, len(self._rescored), _RESCORED_AT_ONCE):
            with self._writer.change(who, why) as change:
                self._rescore(change, self._rescored[start : start + _RESCORED_AT_ONCE])
        if cluster is None:
            return self._batch.run(self._jobs, who, why)
        with workers(None, cluster):
            for arrivals in read_in_parallel(self._jobs, self._writer.store):
                self._batch.record(arrivals, who, why)
        return self._batch.run([], who, why)

    def preview(self, least_percent: float) -> list[Difference]:
        """Return what would change in the samples."""
        arrivals, found = self._batch.read(self._jobs), list[Difference]()

        def compare(sample_id: str, before: SampleRecord, after: SampleRecord) -> None:
            found.extend(differences(sample_id, before, after, least_percent))

        with self._writer.rehearsal() as change:
            change.on_sample.append(compare)
            self._batch.adopt(change)
            self._rescore(change, self._rescored)
            for arrival in arrivals:
                add_arrival(change, arrival)
            change.settle()
        return found

    def _rescore(self, change: Change, runs: Sequence[tuple[str, ProcessingMethod]]) -> None:
        for run_id, given in runs:
            rescore(change, run_id, given)
            self._batch.tally.processed.add(run_id)


def _why_kept(wanted: ProcessingMethod, given: ProcessingMethod) -> str | None:
    if not (wanted.named and given.method) or given.method in wanted.named:
        return None
    return (
        f"its sheet, name or file gives it the method {given.method.name}; "
        "move it with `flavorwatch amend --set method=NAME`"
    )
