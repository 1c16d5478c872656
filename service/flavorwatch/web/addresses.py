"""Where each page lies. Every link on every page is made here."""

from dataclasses import dataclass
from enum import StrEnum

from flavorwatch.ledger.layout import certificate_address, safe_name


class Page(StrEnum):
    """The kinds of file of which the board has many. `INDEX` is a month's part of the search."""

    RUN = "run"
    SAMPLE = "sample"
    DAY = "day"
    YEAR = "year"
    INDEX = "month"

    @property
    def folder(self) -> str:
        return f"{self}s"

    def address(self, key: object) -> str:
        """Return the path of a run id's, a sample id's, a date's, a year's or a month's file."""
        name = str(key)
        if self is Page.SAMPLE:
            return certificate_address(name)
        if self is Page.RUN:
            return f"{self.folder}/{name[:2]}/{name}.html"
        return f"{self.folder}/{name}.{'js' if self is Page.INDEX else 'html'}"


def anchor_of(compound: str) -> str:
    """Return the id of a compound's evidence within a page."""
    return safe_name(compound)[:-10]


@dataclass(frozen=True)
class Links:
    """The links of a page on disk, from which `root` leads to the board's folder.

    A server overrides them with its own. What only a server can show has no link here.
    """

    root: str = ""

    @classmethod
    def on_disk(cls, template: str) -> "Links":
        """Return the links of the page that a template makes."""
        return cls("../" * {"run": 2, "certificate": 2, "day": 1, "year": 1}.get(template, 0))

    def static(self, name: str) -> str:
        return f"{self.root}static/{name}"

    def pulse(self) -> str | None:
        """The script by which an open page learns that it is out of date."""
        return f"{self.root}pulse.js"

    def board(self) -> str:
        return f"{self.root}index.html"

    def attention(self, topic: str = "") -> str:
        """The list of all that may not ship, at one topic's key."""
        return f"{self.root}attention.html{topic and f'#{topic}'}"

    def search(self) -> str:
        """Where the search box sends its `q`."""
        return f"{self.root}search.html"

    def year(self, year: object) -> str:
        return self.root + Page.YEAR.address(year)

    def day(self, day: object) -> str:
        return self.root + Page.DAY.address(day)

    def run(self, run_id: str) -> str:
        return self.root + Page.RUN.address(run_id)

    def certificate(self, sample_id: str) -> str:
        return self.root + Page.SAMPLE.address(sample_id)

    def sample(self, sample_id: str) -> str:
        """Where a sample's state leads."""
        return self.certificate(sample_id)

    def compound(self, run_id: str, compound: str) -> str | None:
        """The page of `compound_page`. With none, a run's page holds some evidence itself."""
        return None

    def across(self, run_id: str, compound: str) -> str | None:
        """The page of `across_page`."""
        return None

    def scans(self, run_id: str) -> str | None:
        """What answers the query `mz` or `at_s` with the JSON of `scan_data`."""
        return None
