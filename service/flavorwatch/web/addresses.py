"""Where each page lies within the board's folder."""

import hashlib
import re
from enum import StrEnum


class Page(StrEnum):
    """The kinds of page of which there are many."""

    RUN = "run"
    SAMPLE = "sample"
    DAY = "day"
    YEAR = "year"

    @property
    def folder(self) -> str:
        return f"{self}s"

    def address(self, key: object) -> str:
        """Return the path of a run id's, a sample id's, a date's or a year's page."""
        name = str(key)
        if self is Page.SAMPLE:
            stem = safe_name(name)
            return f"{self.folder}/{stem[-2:]}/{stem}.html"
        if self is Page.RUN:
            return f"{self.folder}/{name[:2]}/{name}.html"
        return f"{self.folder}/{name}.html"


def safe_name(sample_id: str) -> str:
    """Return a file name that any share takes, and that ids differing only in case do not share."""
    readable = "-".join(re.findall("[a-z0-9]+", sample_id.lower()))[:40] or "sample"
    return f"{readable}-{hashlib.sha256(sample_id.encode()).hexdigest()[:16]}"
