"""The lab's days and hours, from the ledger's UTC."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from flavorwatch.clock import to_utc

# A file can state any year, and no zone can be applied to the first and the last.
_EARLIEST, _LATEST = datetime(1000, 1, 2), datetime(9000, 1, 1)


@dataclass(frozen=True)
class LocalTime:
    """With no zone, this computer's applies."""

    zone: ZoneInfo | None

    def of(self, utc: datetime) -> datetime:
        """Return what the lab's clock showed."""
        return min(max(utc, _EARLIEST), _LATEST).replace(tzinfo=UTC).astimezone(self.zone)

    def day(self, utc: datetime) -> date:
        """Return the lab's date."""
        return self.of(utc).date()

    def span(self, day: date) -> tuple[datetime, datetime]:
        """Return the times in UTC at which a day starts and the next one does."""
        start = datetime.combine(day, time())
        return to_utc(start, self.zone), to_utc(start + timedelta(days=1), self.zone)
