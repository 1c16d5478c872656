"""Times as the ledger keeps them: UTC with no zone, which every SQL client reads alike."""

from datetime import UTC, datetime, timedelta, tzinfo

_EPOCH, _MICROSECOND = datetime(1970, 1, 1), timedelta(microseconds=1)


def now() -> datetime:
    """Return the present time."""
    return to_utc(datetime.now(UTC))


def from_timestamp(seconds: float) -> datetime:
    """Return the time of a POSIX timestamp, such as a file's."""
    return to_utc(datetime.fromtimestamp(seconds, UTC))


def micros(moment: datetime) -> int:
    """Return a time as microseconds since 1970. Unlike a date, that can go past any year."""
    return (moment - _EPOCH) // _MICROSECOND


def to_utc(moment: datetime, zone: tzinfo | None = None) -> datetime:
    """Convert a time. One that names no zone is in `zone`, or else in this computer's."""
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)
