"""Alerts through Apprise: to each address, one as an incident begins and one as it ends."""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from flavorwatch.errors import UserError
from flavorwatch.files import replacing
from flavorwatch.ledger.connection import open_views
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.parts import last_receipt
from flavorwatch.wording import listing, printable

if TYPE_CHECKING:
    from apprise import Apprise

_RETRY_AFTER_S = 30.0
_MOST_LINES = 20
# How the names of incidents.sql begin.
_RECORDED = "run ", "agreement ", "screen "

# By name, each incident's text and whether it lasts.
Incidents = dict[str, tuple[str, bool]]


def open_apprise(urls: Sequence[str]) -> list["Apprise"]:
    """Return a sender for each address. Nothing is sent, and no name is looked up."""
    try:
        from apprise import Apprise
    except ImportError as error:
        raise UserError("Alerts need Apprise. In the checkout: pip install '.[alerts]'") from error
    senders = [Apprise() for _ in urls]
    for number, (sender, url) in enumerate(zip(senders, urls, strict=True), start=1):
        if not sender.add(url):
            # The address itself may hold a password.
            raise UserError(f"Address {number} of alerts is not one that Apprise understands.")
    return senders


def send_test(urls: Sequence[str]) -> int:
    """Send each address a test message, and return how many there are."""
    if not urls:
        raise UserError("There is no address to test. Set alerts in the configuration.")
    body = "This is a test, sent by `flavorwatch doctor --test-alert`. You need do nothing."
    failing = [
        str(number)
        for number, sender in enumerate(open_apprise(urls), start=1)
        if not sender.notify(body, "flavorwatch test", notify_type="info", body_format="text")
    ]
    if failing:
        raise UserError(
            f"The test could not be delivered to address {listing(failing)} of alerts. "
            "Check the address and the network."
        )
    return len(urls)


@dataclass
class _Recipient:
    """One address. It has heard of the ledger up to record `seq`, and of the `open` incidents."""

    number: int
    sender: "Apprise"
    seq: int
    open: dict[str, str] = field(default_factory=dict)
    failed_s: float | None = None


class Alerts:
    """What each address has been told, which is remembered across restarts.

    Incidents that begin or end together share a message, so that a backlog sends no flood.
    """

    def __init__(self, layout: Layout, urls: Sequence[str]) -> None:
        self._layout, self._saved, seq = layout, "", 0
        with suppress(UserError):
            seq = last_receipt(layout)
        self._recipients: dict[str, _Recipient] = {}
        alike = Counter[str]()
        for number, sender in enumerate(open_apprise(urls), start=1):
            # Staff can read the ledger, so not even a digest of a password goes there.
            name = hashlib.sha256(repr(sender.urls(privacy=True)).encode()).hexdigest()[:16]
            alike[name] += 1
            self._recipients[f"{name}-{alike[name]}"] = _Recipient(number, sender, seq)
        with suppress(OSError, ValueError):
            told = json.loads(layout.alerts.read_bytes())
            for name, each in self._recipients.items():
                # Earlier releases kept one account for all addresses.
                each.seq, each.open = told.get(name, (seq, {})) if isinstance(told, dict) else told

    def update(self, problems: Mapping[str, str]) -> None:
        """Announce what has begun and ended, among the daemon's problems and in the ledger."""
        # A ledger in trouble may not answer, and that trouble is what must be announced.
        head = 0 if "ledger" in problems else last_receipt(self._layout)
        in_ledger = cache(self._in_ledger)
        for each in self._recipients.values():
            if each.failed_s is None or time.monotonic() - each.failed_s >= _RETRY_AFTER_S:
                is_told = self._tell(each, problems, head, in_ledger)
                each.failed_s = None if is_told else time.monotonic()
                self._save()
        recipients = self._recipients.values()
        if failing := [str(each.number) for each in recipients if each.failed_s is not None]:
            raise OSError(
                f"an alert could not be delivered to address {listing(failing)} of alerts; "
                "check the address and the network"
            )

    def _tell(
        self,
        to: _Recipient,
        problems: Mapping[str, str],
        head: int,
        in_ledger: Callable[[int, tuple[str, ...]], Incidents],
    ) -> bool:
        """Bring one address up to date, or return False."""
        recorded = tuple(name for name in to.open if name.startswith(_RECORDED))
        incidents = in_ledger(to.seq, recorded) if head > to.seq else {}
        begun = {name: text for name, (text, _) in incidents.items()} | dict(problems)
        if new := {name: text for name, text in begun.items() if name not in to.open}:
            if not self._send(to, "flavorwatch needs attention", list(new.values()), "failure"):
                return False
            to.open = to.open | new
        lasting = {name for name, (_, lasts) in incidents.items() if lasts}
        lasting |= {*problems, *(() if head > to.seq else recorded)}
        ended = [f"Resolved: {text}" for name, text in to.open.items() if name not in lasting]
        if ended and not self._send(to, "flavorwatch has recovered", ended, "success"):
            return False
        to.seq = max(head, to.seq)
        to.open = {name: text for name, text in to.open.items() if name in lasting}
        return True

    def _in_ledger(self, seq: int, announced: tuple[str, ...]) -> Incidents:
        query = files(__package__).joinpath("incidents.sql").read_text(encoding="utf-8")
        with open_views(self._layout, threads=1) as views:
            rows = views.execute(query, {"seq": seq, "announced": list(announced)}).fetchall()
        return {name: (text, lasts) for name, text, lasts in rows}

    def _send(self, to: _Recipient, title: str, lines: list[str], kind: str) -> bool:
        more = [f"And {len(lines) - _MOST_LINES} more."] if len(lines) > _MOST_LINES else []
        lines = [*lines[:_MOST_LINES], *more, f"Ledger: {self._layout.folder}"]
        body = "\n".join(map(printable, lines))
        return bool(to.sender.notify(body, title, notify_type=kind, body_format="text"))

    def _save(self) -> None:
        text = json.dumps({name: [each.seq, each.open] for name, each in self._recipients.items()})
        if text != self._saved:
            self._saved = text
            # A full disk is among the things to announce.
            with suppress(OSError), replacing(self._layout.alerts) as temporary:
                temporary.write_text(text, encoding="utf-8")
