"""When a run began, from the many ways in which instruments write that."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))? *(?P<half>[ap]m)?"
    r" *(?P<offset>[-+]\d\d:?\d\d)?"
)
_FORMS = (
    # ANDI's own. Finnigan writes its offset as a number, such as -700.
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)"
    r" *(?P<offset>[-+] *\d{1,4}|[-+]\d\d:\d\d|z)?",
    rf"(?P<year>\d{{4}})[-/.,](?P<month>\d\d?)[-/.,](?P<day>\d\d?)[, ]+{_CLOCK}",
    rf"(?P<day>\d\d?)[- ]+(?P<month>{'|'.join(_MONTHS)})[- ]+(?P<year>\d{{2,4}})[, ]+{_CLOCK}",
    rf"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.](?P<year>\d{{2,4}})[, ]+{_CLOCK}",
    rf"(?P<month>\d\d?)[-/.](?P<day>\d\d?)[-/.](?P<year>\d{{2,4}})[, ]+{_CLOCK}",
)
# Software that has no time to give writes its calendar's first day: in 1, 1601, 1899 or 1970.
_LAST_EMPTY_YEAR, _LAST_YEAR = 1970, 2200
_NOTHING = re.compile(r"[-+:/.,0 TZ]*")
# Wide enough for any zone and any run, and far less than lies between 3 April and 4 March.
_WRITTEN_WITHIN = timedelta(hours=36)


def read_start(stamp: str, file: Path) -> datetime | str | None:
    """Return the time that a file's stamp gives, None if it gives none, or else the stamp.

    03/04/22 can be read in two ways. It is taken only if the file was last written on one of them.
    """
    stamp = stamp.strip("\0 \t\r\n")
    readings = _readings(stamp)
    if _NOTHING.fullmatch(stamp) or any(each.year <= _LAST_EMPTY_YEAR for each in readings):
        return None
    readings = {each for each in readings if each.year <= _LAST_YEAR}
    if len(readings) > 1:
        written_s, within_s = file.stat().st_mtime, _WRITTEN_WITHIN.total_seconds()
        readings = {each for each in readings if abs(each.timestamp() - written_s) < within_s}
    return readings.pop() if readings else stamp


def _readings(stamp: str) -> set[datetime]:
    readings = set()
    matches = [match for form in _FORMS if (match := re.fullmatch(form, stamp.lower()))]
    for match in matches:
        with suppress(ValueError):
            readings.add(_moment(match.groupdict("")))
    # ISO 8601 lets any character follow the date, even a digit, and lets the time be left out.
    if not matches and re.match(r"[-\d]{8,10}[T ]\d\d:?\d\d", stamp):
        with suppress(ValueError):
            readings.add(datetime.fromisoformat(stamp))
    return readings


def _moment(parts: dict[str, str]) -> datetime:
    year, month, hour = int(parts["year"]), parts["month"], int(parts["hour"])
    if len(parts["year"]) < 4:
        # Old ChemStations count from 1900, so 2004 is 104.
        year += 1900 if year >= _LAST_EMPTY_YEAR - 1900 else 2000
    if (half := parts.get("half")) and hour <= 12:
        hour = hour % 12 + 12 * (half == "pm")
    return datetime(
        year,
        _MONTHS.index(month) + 1 if month in _MONTHS else int(month),
        int(parts["day"]),
        hour,
        int(parts["minute"]),
        int(parts["second"] or 0),
        tzinfo=_zone(parts["offset"]) if parts["offset"] else None,
    )


def _zone(offset: str) -> timezone:
    digits = re.sub(r"\D", "", offset) or "0"
    hours, minutes = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
    return timezone(timedelta(hours=hours, minutes=minutes) * (-1 if offset[0] == "-" else 1))
