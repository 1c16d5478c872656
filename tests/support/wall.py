"""A ledger of made-up records with its board, for tests of what the pages show."""

import html
import json
import re
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count
from zoneinfo import ZoneInfo

import numpy as np
from support.ledgers import new_ledger
from support.records import append, open_store

from flavorwatch import Ledger
from flavorwatch.files import replacing
from flavorwatch.ledger.outcomes import Release, Verdict
from flavorwatch.ledger.records import CheckRecord, RunRecord, RunStatus, SampleRecord, Source
from flavorwatch.samples.sheet import Role
from flavorwatch.web.addresses import Page
from flavorwatch.web.upkeep import Board

NOON = datetime(2027, 3, 1, 12)
TIMES_S = np.arange(60, 600, 0.25)
COUNTS = 5000 + sum(
    height * np.exp(-(((TIMES_S - rt_s) / 2) ** 2)) for rt_s, height in ((200, 1e7), (400, 1e5))
)


def words(path):
    """Return what a page says, without its tags and scripts."""
    body = re.sub(r"(?s)<(script|style)\b.*?</\1>", "", path.read_text(encoding="utf-8"))
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def script_data(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text(encoding="utf-8"))[1])


class Wall:
    def __init__(self, folder, zone="UTC"):
        self.store = open_store(new_ledger(folder / "ledger"))
        self.now, self._numbers = NOON, count(1)
        self.layout, self.folder = self.store.layout, self.store.layout.board
        self.index = self.folder / "index.html"
        self.reopen(zone)

    def reopen(self, zone="UTC"):
        self.board = Board(Ledger(self.layout.folder), ZoneInfo(zone), lambda: self.now)
        return self.board

    def put(self, *bodies):
        append(self.store, bodies, self.now)

    def run(self, name, at=None, source=(), **fields):
        """Return a new run's id and record, with its chromatogram in the ledger."""
        number = next(self._numbers)
        run_id, at = f"{number:016x}", at or NOON - timedelta(hours=9, minutes=-number)
        read = Source(f"/runs/{name}", f"{name}.mzML", "ab" * 32, at, at, RunStatus.PROCESSED, True)
        with replacing(self.layout.trace(run_id)) as temporary, temporary.open("wb") as file:
            np.save(file, np.float32([TIMES_S, COUNTS, np.full_like(COUNTS, 5000)]))
        return run_id, RunRecord(replace(read, **dict(source)), name, **fields)

    def sample(self, name, release=Release.RELEASED, at=None, run=(), **fields):
        """Record a sample of one run, and return the run's id and the sample's record."""
        run_id, record = self.run(name, at, **dict(run))
        fields = {"may_ship": release is Release.RELEASED, "reason": "Because.", **fields}
        sample = SampleRecord(
            release, acquired_at=record.source.acquired_at, run_ids=(run_id,), **fields
        )
        self.put((run_id, record), (name, sample))
        return run_id, sample

    def qc(self, *points, at=None, method="citrus"):
        run_id, run = self.run("control", at, role=Role.QC, method_name=method)
        verdict = Verdict.FAIL if any(point.rule for point in points) else Verdict.PASS
        self.put((run_id, run), (run_id, CheckRecord(verdict, points=points)))
        return run_id

    def page(self, kind, key):
        return self.folder / Page(kind).address(key)

    def says(self, kind=None, key=None):
        """Bring the board up to date, and return the words of it or of one of its pages."""
        self.board.update()
        return words(self.page(kind, key) if kind else self.index)
