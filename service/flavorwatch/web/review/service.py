"""What the requests of one server share."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from flask import current_app, g, get_flashed_messages, request
from flask_wtf.csrf import generate_csrf
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from flavorwatch import clock
from flavorwatch.errors import DamagedLedgerError
from flavorwatch.interface.ledger import Ledger
from flavorwatch.web.local_time import LocalTime
from flavorwatch.web.rendering import Renderer
from flavorwatch.web.review.accounts import Accounts
from flavorwatch.web.review.corrections import CORRECTIONS
from flavorwatch.web.review.links import LINKS
from flavorwatch.web.site import Site
from flavorwatch.web.view import View

HERE = Path(__file__).parent


class Service:
    """All threads read the current state through `ledger`. A query or a change opens its own."""

    def __init__(self, folder: Path | None, config: Path | None) -> None:
        self.ledger = Ledger(folder, config=config, create=False)
        # An upgrade, or a state that must be built, is done before anyone is waiting for a page.
        with suppress(DamagedLedgerError), self.ledger.current():
            pass
        layout, settings = self.ledger.layout, self.ledger.settings
        self.accounts = Accounts(layout.folder)
        self.tries = MovingWindowRateLimiter(MemoryStorage())
        zone = settings.timezone if config else Site(layout.board).made_with()[1]
        self.renderer = Renderer(LocalTime(zone), LINKS, (HERE / "templates",))

    def opened(self, account: str | None = None) -> Ledger:
        """Return the ledger for one request, to act as an account."""
        ledger = Ledger(self.ledger.layout.folder, account=account, create=False)
        ledger.settings = self.ledger.settings
        return ledger


def service() -> Service:
    """Return the service that the present request is for."""
    found: Service = current_app.extensions["flavorwatch"]
    return found


@contextmanager
def viewing() -> Iterator[View]:
    """Yield the ledger as it stands, for a page to be made from."""
    ledger = service().ledger
    with ledger.current() as state:
        g.revision = str(state.head.seq)
        yield View(ledger.layout, state, service().renderer.local, LINKS, clock.now())


def page(template: str, **values: object) -> str:
    """Return a page. `may` tells its template whether to offer a correction."""
    return service().renderer.render(
        template,
        g=g,
        request=request,
        revision=g.get("revision", ""),
        csrf_token=generate_csrf,
        messages=partial(get_flashed_messages, with_categories=True),
        may=lambda kind: g.account.may(CORRECTIONS[kind].role),
        **values,
    )


def rows(ledger: Ledger, query: str, *parameters: object) -> list[dict[str, Any]]:
    """Run one of the queries in sql/ on the views of a ledger that this request has opened."""
    found = ledger.sql((HERE / "sql" / f"{query}.sql").read_text(encoding="utf-8"), parameters)
    return [dict(zip(found.columns, row, strict=True)) for row in found.fetchall()]
