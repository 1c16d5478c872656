"""Install, use, upgrade and uninstall under a root prefix, and install from a local git URL.

It needs root and pip's index, and changes nothing outside a temporary folder.
"""

import hashlib
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from html import unescape
from urllib.parse import urldefrag, urlencode, urljoin, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import harness
from support.daemon import Systemd
from support.faults.runs import run_content
from support.lab import query, wait_for
from timing import print_table

OFFLINE = "unshare", "--net"
STAFF_ID = 4242
PASSWORD = "four unrelated words here"
CLEAN = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}


def run(*command, status=0, **options):
    options = {"env": CLEAN, "cwd": "/", **options}
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == status, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout + done.stderr


def contents(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {path: (hashlib.sha256(path.read_bytes()).digest(), path.stat()[:6]) for path in files}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class Visitor:
    """A browser with no scripts. Any answer but a success raises."""

    def __init__(self, port):
        self.home = f"http://127.0.0.1:{port}/"
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def get(self, address, form=None):
        sent = urlencode(form).encode() if form else None
        with self.opener.open(urljoin(self.home, address), sent) as answer:
            return answer.read().decode(errors="replace")

    def log_in(self, name):
        token = re.search(r'name="csrf_token"[^>]*value="([^"]*)', self.get("/login"))[1]
        self.get("/login", {"csrf_token": token, "name": name, "password": PASSWORD})

    def tour(self):
        """Follow links to one page of each kind and to every static file, and return the kinds."""
        due, seen = [self.home], set()
        for address in due:
            path = urlsplit(address).path
            kind = path if path.startswith("/static/") else "/" + path[1:].partition("/")[0]
            if address.startswith(self.home) and kind not in seen:
                seen.add(kind)
                page = self.get(address)
                links = re.findall(r'(?:href|src)="([^"]*)', page) * ("/static/" not in path)
                due += [urldefrag(urljoin(address, unescape(link))).url for link in links]
        return seen


class Machine:
    def __init__(self, folder):
        self.folder, self.root, self.wheels = folder, folder / "root", folder / "wheels"
        self.instrument, self.state = folder / "instrument", self.root / "var/lib/flavorwatch"
        self.config = self.root / "etc/flavorwatch/flavorwatch.toml"
        self.unit = self.root / "etc/systemd/system/flavorwatch.service"
        self.command = self.root / "usr/local/bin/flavorwatch"
        self.ledger = self.state / "ledger"
        self.instrument.mkdir()

    def install(self, *options, **expected):
        return run(*OFFLINE, self.wheels / "install", "--root", self.root, *options, **expected)

    def unit_text(self, name="flavorwatch"):
        """Return an installed unit, with its paths moved under the prefix."""
        return re.sub(r"(?<=[ =])/", f"{self.root}/", self.unit.with_stem(name).read_text())

    @contextmanager
    def service(self, name="flavorwatch"):
        """Run the unit's command as the unit's user."""
        settings = dict(re.findall(r"^(\w+)=(.*)", self.unit_text(name), re.M))
        environment = dict(pair.split("=") for pair in settings["Environment"].split())
        owner = self.state.stat()
        with Systemd() as systemd:
            for path in systemd.address, os.path.dirname(systemd.address):  # noqa: PTH120
                os.chown(path, owner.st_uid, owner.st_gid)
            daemon = subprocess.Popen(
                settings["ExecStart"].split(),
                env=environment | {"NOTIFY_SOCKET": systemd.address},
                user=owner.st_uid,
                group=owner.st_gid,
                extra_groups=[],
                umask=int(settings["UMask"], 8),
                cwd="/",
            )
            try:
                wait_for(lambda: systemd.heard["READY=1"] or daemon.poll() is not None, 900)
                yield
            finally:
                daemon.terminate()
            assert daemon.wait(60) == 0

    def acquire(self, number):
        (self.instrument / f"run-{number}.mzML").write_bytes(run_content(number))
        wait_for(lambda: len(query(self.ledger, "FROM runs")) == number)


def check_unit(machine):
    unit = machine.folder / machine.unit.name
    unit.write_text(machine.unit_text())
    shutil.copy(machine.unit.with_stem("flavorwatch-retry@"), machine.folder)
    retry = unit.with_stem("flavorwatch-retry@flavorwatch")
    assert run("systemd-analyze", "verify", "--recursive-errors=no", unit, retry) == ""
    report = run("systemd-analyze", "security", "--offline=true", unit)
    score = re.search(r"level for .*: ([\d.]+)", report)
    return f"verify is clean; the security score is {score[1]}"


def check_people(machine):
    (home := machine.folder / "home").mkdir(mode=0o700)
    (home / "week.csv").write_text("file,sample_id\nrun-1,S1\n")
    sudo = {"env": CLEAN | {"SUDO_USER": "admin"}, "cwd": home}
    run(machine.command, "samples", "import", "week.csv", **sudo)
    run(machine.command, "amend", "run-1.mzML", "--exclude", "--reason", "a leak", **sudo)
    machine.acquire(2)
    assert query(machine.ledger, "SELECT DISTINCT who FROM history ORDER BY 1") == [
        ("admin",),
        ("daemon",),
    ]
    assert {path.stat().st_uid for path in machine.state.rglob("*")} == {
        machine.state.stat().st_uid
    }
    asking = machine.command, "sql", "SELECT sample_id FROM runs", "--ledger", machine.ledger
    outsider = {"user": STAFF_ID, "group": STAFF_ID, "extra_groups": []}
    staff = outsider | {"extra_groups": [machine.state.stat().st_gid]}
    assert "S1" in run(*asking, **staff)
    assert "Daemon" in run(machine.command, "status", "--ledger", machine.ledger, **staff)
    run(*asking, status=2, **outsider)
    run("cat", machine.config, status=1, **staff)
    run("touch", machine.ledger / "log" / "x", status=1, **staff)
    (machine.instrument / "run-1.mzML").chmod(0o600)
    assert "cannot read" in run(machine.command, "doctor", status=1, **sudo)
    (machine.instrument / "run-1.mzML").chmod(0o644)
    return "sudo leaves only the service's files; staff read but cannot write; others cannot read"


def check_review(machine):
    adding = machine.command, "accounts", "add", "analyst", "--role", "analyst"
    run(*adding, input=f"{PASSWORD}\n")
    staff = {"user": STAFF_ID, "group": STAFF_ID, "extra_groups": [machine.state.stat().st_gid]}
    assert "denied" in run("ls", machine.state / "ledger-accounts", status=2, **staff)
    port = free_port()
    machine.config.write_text(f"serve_port = {port}\n{machine.config.read_text()}")
    with machine.service("flavorwatch-serve"):
        assert "Password" in Visitor(port).get("/login")
    return "they are served with the daemon stopped; staff cannot read the accounts"


def check_package(programs, folder):
    assert "tomato" in run(programs / "flavorwatch", "models")
    run(programs / "python", "-c", "import sklearn", status=1)
    assert "simulated" in run(programs / "flavorwatch", "demo", "--dir", folder).lower()
    assert query(folder / "ledger", "FROM predictions WHERE status = 'ok'")
    ledger, port = ("--ledger", folder / "ledger"), free_port()
    adding = "accounts", "add", "reviewer", "--role", "reviewer", *ledger
    run(programs / "flavorwatch", *adding, input=f"{PASSWORD}\n")
    serving = programs / "flavorwatch", "serve", "--port", str(port), *ledger
    with subprocess.Popen(serving, env=CLEAN, cwd="/", stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout.readline().startswith("Serving")
            (visitor := Visitor(port)).log_in("reviewer")
            kinds = visitor.tour()
        finally:
            server.terminate()
    assert kinds >= {"/lot", "/runs", "/trends", "/certificate", "/static/review.css"}, kinds
    static = sum(kind.startswith("/static/") for kind in kinds)
    return (
        "without scikit-learn, the demo runs and `serve` gives "
        f"{len(kinds) - static} kinds of page and {static} static files"
    )


def steps(machine):
    run(harness.PROJECT / "deploy" / "install", "--make-wheelhouse", machine.wheels)
    yield (
        "Wheelhouse",
        f"{sum(path.stat().st_size for path in machine.wheels.iterdir()) / 1e6:.0f} MB",
    )
    machine.install("--folder", machine.instrument)
    yield "Installation, with no network", "done"
    yield "Unit", check_unit(machine)
    with machine.service():
        machine.acquire(1)
        yield "First start and run", "done"
        yield "Access", check_people(machine)
    yield "Review pages", check_review(machine)
    programs = machine.root / "opt/flavorwatch/current"
    yield "Wheel", check_package(programs / "bin", machine.folder / "demo")
    data, release = contents(machine.state, machine.config.parent), programs.resolve()
    machine.install("--wheelhouse", machine.instrument, status=2)
    assert sorted(programs.parent.iterdir()) == [programs, release]
    yield "An upgrade that fails", "the old release stays"
    machine.install()
    assert not release.exists()
    assert contents(machine.state, machine.config.parent) == data
    with machine.service():
        machine.acquire(3)
    yield "Upgrade", "the data are untouched, and the service carries on"
    data = contents(machine.state, machine.config.parent)
    machine.install("--uninstall")
    assert contents(machine.state, machine.config.parent) == data
    assert not any(path.exists() for path in (programs.parent, machine.command))
    assert list(machine.unit.parent.iterdir()) == []
    yield "Uninstallation", "the data are untouched"
    run(sys.executable, "-m", "venv", environment := machine.folder / "from-git")
    pins = "--constraint", harness.PROJECT / "constraints.txt"
    # With core.symlinks off, git checks out as it does on Windows.
    no_links = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "core.symlinks",
        "GIT_CONFIG_VALUE_0": "false",
    }
    url = f"git+{harness.PROJECT.as_uri()}"
    run(environment / "bin/pip", "install", "--no-compile", *pins, url, env=CLEAN | no_links)
    yield "Local git URL", check_package(environment / "bin", machine.folder / "demo-from-git")


if __name__ == "__main__":
    if os.geteuid():
        sys.exit("This needs root, in order to act as several users.")
    with harness.workspace() as workspace:
        workspace.chmod(0o755)
        rows, last_s = [], time.monotonic()
        for step in steps(Machine(workspace)):
            rows.append((*step, round(time.monotonic() - last_s)))
            last_s = time.monotonic()
    print_table(["Step", "Outcome", "Seconds"], rows)
