"""What goes on each page."""

import calendar
from datetime import UTC, date, datetime

from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.records import RunRecord, SampleRecord, SignalRecord
from flavorwatch.ledger.state import LedgerState
from flavorwatch.samples.sheet import Role
from flavorwatch.web.addresses import Page
from flavorwatch.web.agreement import agreement_charts
from flavorwatch.web.attention import topics
from flavorwatch.web.certificate import certificate
from flavorwatch.web.charts import control_charts
from flavorwatch.web.queue import PageQueue
from flavorwatch.web.rendering import Renderer
from flavorwatch.web.sequence import line_of, sequence
from flavorwatch.web.trace import packed_trace

_RUNS_ON_THE_BOARD = 100
_TALLEST_PEAKS = 25


class Pages:
    """Makes pages from the current state, as things stand at `now`."""

    def __init__(
        self,
        layout: Layout,
        state: LedgerState,
        queue: PageQueue,
        renderer: Renderer,
        now: datetime,
    ) -> None:
        self._layout, self._state, self._queue = layout, state, queue
        self._renderer, self._local, self._now = renderer, renderer.local, now

    def make(self, page: Page, key: str) -> str | None:
        """Return a page, unless there is nothing for it to show."""
        makers = {
            Page.RUN: self._run,
            Page.SAMPLE: self._sample,
            Page.DAY: self._day,
            Page.YEAR: self._year,
        }
        return makers[page](key)

    def board(self, revision: str) -> str:
        """Return the page for the wall."""
        today = self._local.day(self._now)
        last = self._state.runs.last_read_before(self._local.span(today)[1])
        before, after = self._queue.neighbours(today)
        refused_today = self._state.runs.between(*self._local.span(today), 1)
        day = self._local.day(last.at) if last else today if refused_today else before or after
        span = self._local.span(day or today)
        lines = sequence(self._state, span, _RUNS_ON_THE_BOARD + 1)
        return self._renderer.render(
            "board",
            now=self._now,
            day=day,
            is_today=day == today,
            later=after if after != day else None,
            lines=lines[:_RUNS_ON_THE_BOARD],
            more=len(lines) > _RUNS_ON_THE_BOARD,
            topics=topics(self._state, self._now),
            charts=control_charts(self._state, self._local),
            agreements=agreement_charts(self._state),
            data={
                "revision": revision,
                "zone": self._local.zone and self._local.zone.key,
                "daySpanS": [moment.replace(tzinfo=UTC).timestamp() for moment in span],
            },
        )

    def _run(self, run_id: str) -> str | None:
        entry = self._state.record(RunRecord, run_id)
        if entry is None:
            return None
        line = line_of(self._state, run_id)
        sample = self._state.find(SampleRecord, line.run.sample_id)
        signal = self._state.find(SignalRecord, run_id)
        found = signal.analysis.peaks if signal else ()
        peaks = [(round(each.rt_s, 2), round(each.height), round(each.area)) for each in found]
        trace = packed_trace(self._layout.trace(run_id))
        return self._renderer.render(
            "run",
            entry=entry,
            line=line,
            has_certificate=sample is not None,
            gates=sample.gates if sample and line.run.role is Role.SAMPLE else (),
            tallest=sorted(sorted(peaks, key=lambda peak: -peak[1])[:_TALLEST_PEAKS]),
            peak_count=len(peaks),
            chromatogram=trace and trace | {"peaksS": [rt_s for rt_s, _, _ in peaks]},
        )

    def _sample(self, sample_id: str) -> str | None:
        entry = self._state.record(SampleRecord, sample_id)
        return certificate(self._renderer, self._state, entry, self._now) if entry else None

    def _day(self, key: str) -> str | None:
        day = date.fromisoformat(key)
        lines = sequence(self._state, self._local.span(day))[::-1]
        if not lines:
            return None
        before, after = self._queue.neighbours(day)
        return self._renderer.render("day", day=day, lines=lines, before=before, after=after)

    def _year(self, year: str) -> str | None:
        if not (busy := set(self._queue.days(year))):
            return None
        weeks = calendar.Calendar().monthdatescalendar
        return self._renderer.render(
            "year",
            year=year,
            years=self._queue.years(),
            months={date(int(year), month, 1): weeks(int(year), month) for month in range(1, 13)},
            busy=busy,
        )
