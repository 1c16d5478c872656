"""Where everything lies in a ledger's folder."""

import hashlib
import os
import re
from pathlib import Path

from flavorwatch import __version__
from flavorwatch.errors import UserError

FORMAT = 2
SQL = Path(__file__).with_name("sql")
STATE_SCHEMA = (SQL / "state.sql").read_text(encoding="utf-8")


class Layout:
    """The paths of one ledger."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.catalog = self.folder / "ledger.duckdb"
        self.views = self.folder / "views.sql"
        self.format = self.folder / "FORMAT"
        self.upgrading = self.folder / "UPGRADING"
        self.status = self.folder / "status.json"
        self.alerts = self.folder / "alerts.json"
        self.lims_cursor = self.folder / "lims-sent"
        self.log = self.folder / "log"
        self.hot, self.warm, self.cold = (self.log / tier for tier in ("hot", "warm", "cold"))
        self.sealed = self.log / "sealed"
        # Among the commits, so that the views meet it in the same listing.
        self.damaged = self.hot / "0" / "DAMAGED"
        self.tables = self.folder / "tables"
        self.state = self.folder / "state"
        self.bundles = self.folder / "bundles"
        self.board = self.folder / "board"
        self.set_aside = self.folder / "set-aside"
        self.locks = self.folder / "locks"

    def version(self) -> int:
        """Return the format of a ledger that exists and that this release can read."""
        if not self.format.is_file():
            raise UserError(
                f"There is no ledger in {self.folder}. Name one with --ledger, "
                "or start one with `flavorwatch process`."
            )
        version = self.format.read_text().strip()
        if version not in map(str, range(1, FORMAT + 1)):
            raise UserError(
                f"The ledger in {self.folder} has format {version!r}, and this release reads up "
                f"to format {FORMAT}. Upgrade flavorwatch."
            )
        return int(version)

    def is_writable(self) -> bool:
        """Tell whether this user may write here. Root would leave files the owner cannot use."""
        is_root = os.name == "posix" and os.geteuid() == 0
        return os.access(self.folder, os.W_OK) and not (is_root and self.folder.stat().st_uid)

    def state_file(self) -> Path:
        """Return the file of the current state.

        Its name follows the times of `FORMAT`. So a ledger that was copied, or had a copy laid
        over it, never trusts a state file that was caught in the middle of a write.
        """
        status = self.format.stat()
        facts = f"{status.st_mtime_ns} {status.st_ctime_ns} {__version__} {STATE_SCHEMA}"
        return self.state / f"{hashlib.sha256(facts.encode()).hexdigest()[:16]}.sqlite"

    def scans(self, run_id: str) -> Path:
        """Return the file that keeps a run's scans."""
        return self.folder / "scans" / run_id[:2] / f"{run_id}.scans"

    def library(self, sha256: str) -> Path:
        """Return the file that keeps a library of spectra."""
        return self.folder / "libraries" / sha256[:2] / f"{sha256}.msp"

    def trace(self, run_id: str) -> Path:
        """Return the file that keeps a run's chromatogram for display."""
        return self.folder / "traces" / run_id[:2] / f"{run_id}.npy"

    def certificate(self, sample_id: str) -> Path:
        """Return a sample's page on the board."""
        return self.board / certificate_address(sample_id)


def certificate_address(sample_id: str) -> str:
    """Return the path of a sample's page within the board."""
    stem = safe_name(sample_id)
    return f"samples/{stem[-2:]}/{stem}.html"


def safe_name(sample_id: str) -> str:
    """Return a file name that any share takes, and that ids differing only in case do not share."""
    readable = "-".join(re.findall("[a-z0-9]+", sample_id.lower()))[:40] or "sample"
    return f"{readable}-{hashlib.sha256(sample_id.encode()).hexdigest()[:16]}"
