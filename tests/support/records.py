"""Filling a ledger with cheap records, and compacting it without the waits."""

import json
import time
from datetime import datetime

from support.lab import query

from flavorwatch import Ledger
from flavorwatch.ledger.compaction import DELETE_AFTER_S, compact
from flavorwatch.ledger.records import MaintenanceRecord
from flavorwatch.ledger.state import Author

WHEN = datetime(2027, 1, 1)


def open_store(folder):
    return Ledger(folder).writer.store


def append(store, bodies, at=WHEN, who="test", why="why"):
    """Commit some keyed records as they are, with nothing that would follow from them."""
    with store.writing() as state:
        for key, body in bodies:
            state.stage(key, body, Author(at, who, why))
        store.commit(state)


def note(store, key, work=None):
    append(store, [(str(key), MaintenanceRecord(WHEN, work or str(key)))])


def compact_fully(layout):
    for _ in range(3):
        compact(layout, time.time() + 2 * DELETE_AFTER_S)


def current_rows(ledger):
    """Return each view's rows as plain data. The history only repeats them."""
    return {
        view: [json.loads(row) for (row,) in query(ledger, f"SELECT to_json(v) FROM {view} AS v")]
        for (view,) in query(ledger, "SHOW TABLES")
        if view != "history"
    }
