"""The pages of a day and of a year, and the days that have runs."""

import calendar
from collections.abc import Iterator
from datetime import date, datetime

from flavorwatch.clock import micros
from flavorwatch.web.sequence import sequence
from flavorwatch.web.view import Context, View


def day_page(view: View, day: date) -> Context | None:
    """Return what `day.html` shows, unless the day has no runs."""
    if not (lines := sequence(view.state, view.local.span(day))[::-1]):
        return None
    return {
        "day": day,
        "lines": lines,
        "before": day_before(view, day),
        "after": day_after(view, day),
    }


def year_page(view: View, year: int) -> Context | None:
    """Return what `year.html` shows, unless the year has no runs."""
    busy, day = set(), day_after(view, date(year - 1, 12, 31))
    while day and day.year == year:
        busy.add(day)
        day = day_after(view, day)
    if not busy:
        return None
    weeks = calendar.Calendar().monthdatescalendar
    return {
        "year": year,
        "years": list(_years(view)),
        "months": {date(year, month, 1): weeks(year, month) for month in range(1, 13)},
        "busy": busy,
    }


def day_before(view: View, day: date) -> date | None:
    """Return the last earlier day with runs."""
    found = _nearest(view, "at < ? ORDER BY at DESC", view.local.span(day)[0])
    return found if found and found < day else None


def day_after(view: View, day: date) -> date | None:
    """Return the first later day with runs."""
    found = _nearest(view, "at >= ? ORDER BY at", view.local.span(day)[1])
    return found if found and found > day else None


def _years(view: View) -> Iterator[int]:
    day = _nearest(view, "at >= ? ORDER BY at", datetime.min)
    while day:
        yield day.year
        day = day_after(view, date(day.year, 12, 31))


def _nearest(view: View, condition: str, moment: datetime) -> date | None:
    runs = view.state.runs.where(f"status <> 'superseded' AND {condition} LIMIT 1", micros(moment))
    return view.local.day(runs[0].at) if runs else None
