"""The pages on disk, each from its context and its template."""

from datetime import date, datetime

from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.records import SampleRecord
from flavorwatch.ledger.state import LedgerState
from flavorwatch.web.addresses import Links, Page
from flavorwatch.web.attention import topics
from flavorwatch.web.board import board_page
from flavorwatch.web.certificate import certificate
from flavorwatch.web.days import day_page, year_page
from flavorwatch.web.queue import PageQueue
from flavorwatch.web.rendering import Renderer
from flavorwatch.web.runs import run_page
from flavorwatch.web.view import View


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
        self._renderer, self._now = renderer, now

    def make(self, page: Page, key: str) -> str | None:
        """Return a file's text, unless there is nothing for it to show."""
        view = self._view(page)
        match page:
            case Page.SAMPLE:
                entry = self._state.record(SampleRecord, key)
                return certificate(self._renderer, self._state, entry, self._now) if entry else None
            case Page.INDEX:
                entries = self._queue.entries(key)
                return f"indexed([\n{','.join(entries)}]);\n" if entries else None
            case Page.RUN:
                context = run_page(view, key)
            case Page.DAY:
                context = day_page(view, date.fromisoformat(key))
            case Page.YEAR:
                context = year_page(view, int(key))
        return self._renderer.render(page, **context) if context else None

    def front_pages(self, revision: str) -> dict[str, str]:
        """Return, by path, the pages that are written at every update. The board is the last."""
        view, render = self._view("board"), self._renderer.render
        troubles, links = topics(view), view.links
        months = [Page.INDEX.address(month) for month in self._queue.months()]
        return {
            links.search(): render("search", months=months),
            links.attention(): render("attention", topics=troubles),
            links.board(): render("board", revision=revision, **board_page(view, troubles)),
        }

    def _view(self, template: str) -> View:
        links = Links.on_disk(template)
        return View(self._layout, self._state, self._renderer.local, links, self._now)
