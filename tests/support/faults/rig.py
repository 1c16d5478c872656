"""A daemon under an open reader, the means to do it harm, and the audit that follows."""

import hashlib
import os
import subprocess
from itertools import count
from pathlib import Path

from support.daemon import FLAVORWATCH, RunningDaemon
from support.faults.reader import OpenReader
from support.faults.runs import run_content
from support.lab import METHOD

from flavorwatch import Ledger

SETTINGS = """
method = "method.toml"
sheets = "sheets"
timezone = "Europe/Madrid"
workers = 2
scan_interval_s = 0.2
unfinished_after_s = 1
"""
ONE_HURRIED_WORKER = SETTINGS.replace("workers = 2", "workers = 1\nfile_timeout_s = 1")

# Root ignores a file's permissions, unless it gives up these.
_OBEYING = "setpriv", "--bounding-set", "-dac_override,-dac_read_search", "--inh-caps", "-all"


def hooked(switches, *, hurry):
    """Return the environment in which a daemon obeys hooks/sitecustomize.py."""
    switches.mkdir(parents=True, exist_ok=True)
    if hurry:
        (switches / "hurry").touch()
    paths = [str(Path(__file__).with_name("hooks")), os.environ.get("PYTHONPATH")]
    return {"FAULTS": str(switches), "PYTHONPATH": os.pathsep.join(filter(None, paths))}


def succeeds(*command):
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


class UnavailableError(Exception):
    """A fault cannot be made here, for want of a privilege or a tool."""


class Rig(RunningDaemon):
    """A `thorough` rig leaves the daemon its usual waits, and makes each fault at full length."""

    def __init__(self, folder, settings=SETTINGS, *, thorough=False):
        self.switches, self.sheets = folder / "switches", folder / "sheets"
        self.thorough, self.method = thorough, folder / "method.toml"
        wrapper = _OBEYING if os.geteuid() == 0 and succeeds(*_OBEYING, "true") else ()
        self.obeys_permissions = bool(wrapper or os.geteuid())
        super().__init__(
            folder, settings, wrapper=wrapper, environment=hooked(self.switches, hurry=not thorough)
        )
        self.sheets.mkdir(exist_ok=True)
        self.method.write_text(METHOD)
        self._numbers = count(1)
        self.reader = OpenReader(self.ledger, pause_s=1 if thorough else 3)

    def __enter__(self):
        super().__enter__()
        self.reader.__enter__()
        return self

    def __exit__(self, *_):
        super().__exit__()
        if self.systemd.heard["READY=1"]:
            self.reader.__exit__()

    def new_run(self):
        """Return an unused path in the instrument's folder, and content that no run has had."""
        number = next(self._numbers)
        return self.instrument / f"run-{number}.mzML", run_content(number)

    def acquire(self, fault=None):
        """Write a run. A `fault` befalls each worker that opens it: crash, memory or hang."""
        path, content = self.new_run()
        if fault:
            self.switch(f"{path.name}.fault", fault)
        path.write_bytes(content)
        return path

    def switch(self, name, value=""):
        """Set one of the switches of hooks/sitecustomize.py, or with None clear it."""
        if value is None:
            (self.switches / name).unlink()
        else:
            (self.switches / "next").write_text(str(value))
            (self.switches / "next").replace(self.switches / name)

    def await_hang(self, path):
        """Wait until a worker hangs on a run, and return its process id."""
        marker = self.switches / f"{path.name}.hanging"
        return int(self.wait_for(lambda: marker.exists() and marker.read_text()))

    def await_content(self, path, content=None):
        """Wait until a path is recorded with its present content, and that is processed."""
        sha256 = hashlib.sha256(content or path.read_bytes()).hexdigest()
        self.wait_for(lambda: self._recorded().get(str(path)) == (sha256, "processed"))

    def reason(self, path):
        self.await_run(path.name, "refused")
        return self.query("SELECT reason FROM runs WHERE file_name = ?", path.name)[0][0]

    def opened(self, by):
        log = self.switches / f"opened-by-{by}"
        return log.read_text().split() if log.exists() else []

    def command(self, *arguments):
        line = [*FLAVORWATCH, *arguments, "--config", self.config]
        return subprocess.run(line, capture_output=True, text=True, timeout=600)

    def audit(self):
        """Every file is in the ledger exactly once or has a reason, and the reader saw no fault."""
        hashes = {
            str(path): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in self.instrument.rglob("*.mzML")
        }

        def all_recorded():
            recorded = self._recorded()
            return all(recorded.get(path, [None])[0] == each for path, each in hashes.items())

        self.wait_for(all_recorded, 90 + len(hashes))
        assert not self.query(
            "SELECT key FROM history WHERE kind = 'signal' GROUP BY key HAVING count(*) > 1"
            " UNION ALL SELECT run_id FROM runs WHERE status = 'refused' AND reason IS NULL"
        )
        return self.reader.check()

    def assert_whole(self):
        assert Ledger(self.ledger).verify().faults == []

    def _recorded(self):
        rows = self.query("SELECT files.path, sha256, status FROM files JOIN runs USING (run_id)")
        return {path: (sha256, status) for path, sha256, status in rows}
