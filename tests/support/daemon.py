"""The real daemon as a process, with a socket that stands in for systemd."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
from support.lab import query, wait_for

from flavorwatch.ledger.heartbeat import read_heartbeat
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.parts import live_parts

FLAVORWATCH = [sys.executable, "-m", "flavorwatch"]


class Systemd:
    """Counts the notifications that are sent to `address`, within a `with` block."""

    def __enter__(self):
        # A socket's path must be short, which a test's own folder may not be.
        self._folder = tempfile.TemporaryDirectory()
        self.address, self.heard = str(Path(self._folder.name, "notify")), Counter()
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.bind(self.address)
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._socket.sendto(b"", self.address)
        self._thread.join()
        self._socket.close()
        self._folder.cleanup()

    def _listen(self):
        while message := self._socket.recv(4096):
            self.heard[message.decode()] += 1


class RunningDaemon:
    """Watches `folder/instrument`. `settings` are lines of its configuration file.

    `wrapper` is a command that runs it, and `environment` is added to this process's.
    """

    def __init__(self, folder, settings="", *, wrapper=(), environment=None):
        self.folder, self.wrapper, self.environment = folder, wrapper, environment or {}
        self.instrument, self.ledger = folder / "instrument", folder / "ledger"
        self.config, self.log = folder / "flavorwatch.toml", folder / "daemon.log"
        self.instrument.mkdir(parents=True, exist_ok=True)
        self.config.write_text(f'folder = "instrument"\n{settings}\n')
        self.systemd, self.process, self._answers = Systemd(), None, {}

    def __enter__(self):
        self.systemd.__enter__()
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            self.systemd.__exit__()

    def launch(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.wrapper, *FLAVORWATCH, "watch", "--config", self.config],
                env={**os.environ, **self.environment, "NOTIFY_SOCKET": self.systemd.address},
                stderr=log,
                process_group=0,
            )

    def start(self):
        before = self.systemd.heard["READY=1"]
        self.launch()
        self.wait_for(lambda: self.systemd.heard["READY=1"] > before, 600)

    def stop(self, number=signal.SIGTERM):
        """Signal the daemon's whole group, and return its exit status."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, number)
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()

    def wait_for(self, condition, timeout_s=90):
        """Wait for something that needs the daemon alive, and show its log if it does not come."""
        try:
            return wait_for(lambda: self._assert_alive() or condition(), timeout_s)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.log.read_text()[-3000:]}") from None

    def await_message(self, message):
        before = self.systemd.heard[message]
        self.wait_for(lambda: self.systemd.heard[message] > before)

    def query(self, sql, *parameters):
        """Ask a stock client, unless the same was asked since the last commit."""
        key = sql, parameters, *live_parts(Layout(self.ledger))[-1:]
        if key not in self._answers:
            self._answers = {key: query(self.ledger, sql, *parameters)}
        return self._answers[key]

    def await_run(self, name, status="processed"):
        found = "FROM runs WHERE file_name = ? AND status = ?"
        self.wait_for(lambda: self.query(found, name, status))

    def await_problem(self, name, words=""):
        self.wait_for(lambda: name in self.problems and words in self.problems[name])

    def await_no_problem(self, name):
        self.wait_for(lambda: self.heartbeat and name not in self.problems)

    @property
    def heartbeat(self):
        return read_heartbeat(Layout(self.ledger))

    @property
    def problems(self):
        return beat.problems if (beat := self.heartbeat) else {}

    @property
    def workers(self):
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(self.process.pid).children()
        return []

    @property
    def processes(self):
        return [psutil.Process(self.process.pid), *self.workers]

    def _assert_alive(self):
        assert self.process.poll() is None, f"the daemon ended with {self.process.returncode}"
