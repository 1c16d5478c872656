"""Checking what the daemon needs, as the user who asks. Nothing is written."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import duckdb

from flavorwatch import clock
from flavorwatch.daemon.alerts import open_apprise, send_test
from flavorwatch.daemon.health import disk_problem
from flavorwatch.daemon.startup import share_to_watch
from flavorwatch.errors import DamagedLedgerError, UserError
from flavorwatch.ledger.connection import open_views
from flavorwatch.ledger.gaps import state_head, whole_log
from flavorwatch.ledger.layout import FORMAT, Layout
from flavorwatch.processing.processing_method import load_processing_method
from flavorwatch.readers.paths import Stamp
from flavorwatch.settings import Settings
from flavorwatch.wording import counted, listing

_CLOCKS_MAY_DIFFER = timedelta(minutes=5)


@dataclass(frozen=True)
class Diagnosis:
    """One check's outcome. If it failed, the text gives the remedy."""

    subject: str
    passed: bool
    text: str


def diagnose(settings: Settings, *, test_alert: bool = False) -> Iterator[Diagnosis]:
    """Make every check, whichever of them fail. Nothing is sent, unless `test_alert` asks."""
    runs: dict[str, Stamp] = {}
    checks: dict[str, Callable[[], str]] = {
        "folder": lambda: _folder(settings, runs),
        "ledger": lambda: _ledger(settings),
        "disk": lambda: _disk(settings.ledger),
        "clock": lambda: _clock(settings, runs),
        "method": lambda: _method(settings),
        "models": lambda: _models(settings),
    }
    if sheets := settings.sheets:
        checks["sheets"] = lambda: _usable(sheets, os.R_OK, "read")
    if lims := settings.lims:
        checks["lims"] = lambda: _usable(lims, os.W_OK, "written")
    if settings.alerts or test_alert:
        checks["alerts"] = lambda: _alerts(settings, send=test_alert)
    for subject, check in checks.items():
        try:
            yield Diagnosis(subject, True, check())
        except (UserError, OSError, duckdb.Error) as error:
            yield Diagnosis(subject, False, str(error))


def _folder(settings: Settings, runs: dict[str, Stamp]) -> str:
    share = share_to_watch(settings)
    with share.looking():
        runs.update(share.runs())
    if share.lost:
        raise UserError(f"{share.folder}: {share.lost}. Check the path, and mount its share.")
    if closed := [*share.unreadable, *(run for run in runs if not os.access(run, os.R_OK))]:
        raise UserError(f"This user cannot read {listing(closed, 3)}. Grant read access.")
    return f"{share.folder} holds {len(runs)} runs, all readable."


def _ledger(settings: Settings) -> str:
    layout = Layout(settings.ledger)
    if not layout.format.exists():
        _usable(_nearest(layout.folder), os.W_OK, "written")
        return f"{layout.folder} can be made."
    if layout.version() == FORMAT:
        for part in whole_log(layout, state_head(layout)):
            if not part.is_intact():
                raise DamagedLedgerError(f"{part.path.name} is damaged.")
    closed = []
    for path in layout.folder, *layout.folder.rglob("*"):
        # Other files are replaced, and never written to.
        written = path.is_dir() or path.parent in (layout.locks, layout.state)
        if not os.access(path, os.R_OK | (os.W_OK if written else 0)) and path.exists():
            closed.append(str(path))
    if closed:
        raise UserError(
            f"This user cannot use {listing(closed, 3)}. If it is the daemon's user, "
            f"give it all of {layout.folder} with `chown -R`."
        )
    return f"{layout.folder} can be read and written."


def _disk(ledger: Path) -> str:
    folder = _nearest(ledger)
    if problem := disk_problem(folder):
        raise UserError(f"{problem} Free some space.")
    return f"{shutil.disk_usage(folder).free / 1e9:.1f} GB are free for the ledger."


def _clock(settings: Settings, runs: dict[str, Stamp]) -> str:
    latest = clock.now() + _CLOCKS_MAY_DIFFER
    horizon_ns = (time.time() + _CLOCKS_MAY_DIFFER.total_seconds()) * 1e9
    if ahead := [run for run, stamp in runs.items() if stamp.mtime_ns > horizon_ns]:
        raise UserError(
            f"{listing(ahead, 1)} seems written in the future. "
            "Set this computer's clock, or the instrument PC's."
        )
    if (layout := Layout(settings.ledger)).catalog.exists():
        with open_views(layout) as views:
            if views.execute("FROM history WHERE recorded_at > ? LIMIT 1", [latest]).fetchall():
                raise UserError("The ledger has records from the future. Check this clock.")
            future = "SELECT file_name FROM runs WHERE acquired_at > ?"
            if names := [name for (name,) in views.execute(future, [latest]).fetchall()]:
                raise UserError(
                    f"{listing(names, 1)} seems acquired in the future. "
                    "Check timezone in the configuration, and the instrument PC's clock."
                )
    now = datetime.now().astimezone(settings.timezone)
    return f"It is {now:%Y-%m-%d %H:%M %Z}, and no file or record is later."


def _method(settings: Settings) -> str:
    if not settings.method:
        return "None is named."
    methods = load_processing_method(settings.model_copy(update={"models": ()})).named
    return " ".join(f"{each.name} has {len(each.compounds)} compounds." for each in methods)


def _models(settings: Settings) -> str:
    if not settings.models:
        return "None is named."
    names = load_processing_method(settings).model_names
    return f"Verified, and suited to the method: {', '.join(names)}."


def _alerts(settings: Settings, *, send: bool) -> str:
    if send:
        addresses = counted(send_test(settings.alerts), "address", "addresses")
        return f"A test was sent to {addresses}. See that it arrives."
    return f"{len(open_apprise(settings.alerts))} valid; none was tried. To try, add --test-alert."


def _usable(folder: Path, mode: int, verb: str) -> str:
    if not (folder.is_dir() and os.access(folder, mode | os.X_OK)):
        raise UserError(f"{folder} cannot be {verb} by this user. Make it, or grant access.")
    return f"{folder} can be {verb}."


def _nearest(path: Path) -> Path:
    """Return a path, or its nearest ancestor that exists."""
    return next(each for each in (path.absolute(), *path.absolute().parents) if each.exists())
