"""A ledger that is open for changes. Each is committed whole, with all that follows from it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from flavorwatch import clock
from flavorwatch.errors import UserError, own_fault
from flavorwatch.ledger.records import SampleRecord, ScansRecord
from flavorwatch.ledger.state import Author
from flavorwatch.ledger.store import Store
from flavorwatch.processing.arrival import Arrival, Refusal
from flavorwatch.processing.change import Change
from flavorwatch.processing.kept_bundles import KeptBundles
from flavorwatch.processing.measuring import Measurement
from flavorwatch.processing.recording import add_arrival
from flavorwatch.settings import Settings

_DAY_US = 86_400_000_000


class LedgerWriter:
    """It works beside any other process that has the ledger open."""

    def __init__(self, store: Store) -> None:
        self.store, self.layout = store, store.layout
        self.bundles = KeptBundles(self.layout.bundles)

    @contextmanager
    def change(self, who: str, why: str) -> Iterator[Change]:
        """Make a change, and commit it unless the block raises."""
        with self.store.writing() as state:
            change = Change(
                state, self.bundles, Author(clock.now(), who, why), self.layout, saved=True
            )
            change.on_sample.append(self._withdraw_certificate)
            yield change
            change.settle()
            self.store.commit(state)

    @contextmanager
    def rehearsal(self, who: str = "", why: str = "") -> Iterator[Change]:
        """Make a change that can be looked at, and is never committed."""
        with self.store.writing() as state:
            yield Change(
                state, self.bundles, Author(clock.now(), who, why), self.layout, saved=False
            )

    def record(self, arrivals: Sequence[Arrival], who: str, why: str) -> list[Change]:
        """Record arrivals. A run whose results cannot be worked out is refused, by itself."""
        try:
            with self.change(who, why) as change:
                for arrival in arrivals:
                    add_arrival(change, arrival)
            return [change]
        except (OSError, UserError):
            raise
        except Exception as error:
            if len(arrivals) > 1:
                return [each for arrival in arrivals for each in self.record([arrival], who, why)]
            if not isinstance(arrivals[0].outcome, Measurement):
                raise
            return self.record([replace(arrivals[0], outcome=Refusal(own_fault(error)))], who, why)

    def drop_old_scans(self, settings: Settings, who: str) -> None:
        """Delete the oldest kept scans, until the rest are within the limits of age and size."""
        if settings.keep_scans_days is None and settings.keep_scans_gb is None:
            return
        days, gigabytes = settings.keep_scans_days, settings.keep_scans_gb
        with self.change(who, "kept scans passed their limit") as change:
            dropped = change.state.rows(
                "SELECT run_id FROM (SELECT run_id, kept_at, sum(size)"
                " OVER (ORDER BY kept_at DESC, rowid DESC) AS newer FROM scans WHERE size)"
                " WHERE kept_at < ? OR newer > ?",
                days and clock.micros(change.author.at) - days * _DAY_US,
                gigabytes and gigabytes * 1e9,
            )
            for (run_id,) in dropped:
                change.put(run_id, ScansRecord(change.state.get(ScansRecord, run_id).signature))
        for (run_id,) in dropped:
            self.layout.scans(run_id).unlink(missing_ok=True)

    def _withdraw_certificate(self, sample_id: str, earlier: SampleRecord, _: SampleRecord) -> None:
        """Take a certificate off the board at once. That needs no daemon, and no free space."""
        if earlier.may_ship or len(earlier.shipments) > 1:
            with suppress(OSError):
                self.layout.certificate(sample_id).unlink()
