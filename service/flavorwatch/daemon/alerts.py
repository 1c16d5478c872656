"""Alerts through Apprise: one as an incident begins, and one as it ends."""

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.resources import files
from typing import TYPE_CHECKING

from flavorwatch.errors import UserError
from flavorwatch.files import replacing
from flavorwatch.ledger.connection import open_views
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.parts import last_receipt

if TYPE_CHECKING:
    from apprise import Apprise

_RETRY_AFTER_S = 30.0
_MOST_LINES = 20
# How the names of incidents.sql begin.
_RECORDED = "run ", "agreement ", "screen "


def open_apprise(urls: Sequence[str]) -> "Apprise":
    """Return a sender for some addresses. Nothing is sent, and no name is looked up."""
    try:
        from apprise import Apprise
    except ImportError as error:
        raise UserError("Alerts need Apprise. In the checkout: pip install '.[alerts]'") from error
    sender = Apprise()
    for number, url in enumerate(urls, start=1):
        if not sender.add(url):
            # The address itself may hold a password.
            raise UserError(f"Address {number} of alerts is not one that Apprise understands.")
    return sender


class Alerts:
    """The incidents that have been announced, which are remembered across restarts.

    Incidents that begin or end together share a message, so that a backlog sends no flood.
    """

    def __init__(self, layout: Layout, urls: Sequence[str]) -> None:
        self._layout, self._apprise = layout, open_apprise(urls)
        self._seq = 0
        self._open: dict[str, str] = {}
        with suppress(UserError):
            self._seq = last_receipt(layout)
        with suppress(OSError, ValueError):
            self._seq, self._open = json.loads(layout.alerts.read_text())
        self._failed_s = -_RETRY_AFTER_S

    def update(self, problems: Mapping[str, str]) -> None:
        """Announce what has begun and ended, among the daemon's problems and in the ledger."""
        if time.monotonic() - self._failed_s < _RETRY_AFTER_S:
            raise OSError("no alert could be delivered; check the addresses and the network")
        # A ledger in trouble may not answer, and that trouble is what must be announced.
        seq = self._seq if "ledger" in problems else last_receipt(self._layout)
        recorded = {name: text for name, text in self._open.items() if name.startswith(_RECORDED)}
        incidents = self._in_ledger(recorded) if seq > self._seq else {}
        begun = {name: text for name, (text, _) in incidents.items()} | dict(problems)
        if new := {name: text for name, text in begun.items() if name not in self._open}:
            self._send("flavorwatch needs attention", list(new.values()), "failure")
            self._keep(self._seq, self._open | new)
        lasting = {name for name, (_, lasts) in incidents.items() if lasts}
        lasting |= {*problems, *(() if seq > self._seq else recorded)}
        if ended := [
            f"Resolved: {text}" for name, text in self._open.items() if name not in lasting
        ]:
            self._send("flavorwatch has recovered", ended, "success")
        if ended or seq > self._seq:
            self._keep(seq, {name: text for name, text in self._open.items() if name in lasting})

    def _in_ledger(self, announced: Mapping[str, str]) -> dict[str, tuple[str, bool]]:
        query = files(__package__).joinpath("incidents.sql").read_text()
        with open_views(self._layout, threads=1) as views:
            rows = views.execute(query, {"seq": self._seq, "announced": list(announced)}).fetchall()
        return {name: (text, lasts) for name, text, lasts in rows}

    def _send(self, title: str, lines: list[str], kind: str) -> None:
        more = [f"And {len(lines) - _MOST_LINES} more."] if len(lines) > _MOST_LINES else []
        body = "\n".join([*lines[:_MOST_LINES], *more, f"Ledger: {self._layout.folder}"])
        if not self._apprise.notify(body, title, notify_type=kind, body_format="text"):
            self._failed_s = time.monotonic()
            raise OSError("no alert could be delivered; check the addresses and the network")

    def _keep(self, seq: int, incidents: dict[str, str]) -> None:
        self._seq, self._open = seq, incidents
        # A full disk is among the things to announce.
        with suppress(OSError), replacing(self._layout.alerts) as temporary:
            temporary.write_text(json.dumps([seq, incidents]))
