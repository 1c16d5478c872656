"""What every page is made from."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.state import LedgerState
from flavorwatch.web.addresses import Links
from flavorwatch.web.local_time import LocalTime

Context = dict[str, Any]


@dataclass(frozen=True)
class View:
    """A ledger as it stands at `now`, with the lab's clock and the links of the page at hand."""

    layout: Layout
    state: LedgerState
    local: LocalTime
    links: Links
    now: datetime
