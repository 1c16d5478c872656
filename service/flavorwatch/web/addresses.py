"""Where each page lies within the board's folder."""

from enum import StrEnum

from flavorwatch.ledger.layout import certificate_address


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
            return certificate_address(name)
        if self is Page.RUN:
            return f"{self.folder}/{name[:2]}/{name}.html"
        return f"{self.folder}/{name}.html"
