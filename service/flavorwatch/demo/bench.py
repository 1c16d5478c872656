"""The demo's bench: a folder that a simulated instrument writes to, and the daemon beside it."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count
from pathlib import Path

import tomlkit

from flavorwatch.demo.sequences import Injection
from flavorwatch.errors import UserError
from flavorwatch.files import remove_folder, replacing
from flavorwatch.interface.ledger import Ledger
from flavorwatch.simulate.mzml import write_mzml
from flavorwatch.tables.writing import write_csv

_PATIENCE_S = 900.0
_HEADING = "# Written by `flavorwatch demo`, which replaces this file and the folders beside it.\n"


class Bench:
    """The folders of one demonstration. An earlier one's are replaced, and no others."""

    def __init__(self, folder: Path) -> None:
        self.config, self.log = folder / "demo.toml", folder / "demo.log"
        self.instrument, self.sheets, self.ledger, self.own = own = [
            folder / name for name in ("instrument", "sheets", "ledger", "lemon")
        ]
        if any(path.exists() for path in (*own, self.config)) and not self._is_earlier_demo():
            raise UserError(f"{folder} holds files that are not the demo's. Choose another --dir.")
        for path in own:
            remove_folder(path)
            path.mkdir(parents=True)
        start = datetime.now(UTC).replace(microsecond=0) - timedelta(minutes=30)
        self._times = (start + timedelta(minutes=minute) for minute in count())
        self._daemon: subprocess.Popen[bytes] | None = None

    def _is_earlier_demo(self) -> bool:
        if not self.config.is_file() or not self.config.read_bytes().startswith(_HEADING.encode()):
            return False
        with Ledger(self.ledger, create=False) as ledger:
            real = "FROM runs WHERE NOT simulated"
            return not (ledger.layout.format.exists() and ledger.sql(real).fetchall())

    def configure(self, model: str | None, method: Path | None = None) -> None:
        """Write the configuration, which a running daemon takes up by itself."""
        settings = {"folder": "instrument", "sheets": "sheets", "models": [model] if model else []}
        with replacing(self.config) as temporary:
            stated = settings | ({"method": str(method)} if method else {})
            temporary.write_text(_HEADING + tomlkit.dumps(stated), encoding="utf-8")

    @contextmanager
    def daemon(self) -> Iterator[None]:
        """Keep `flavorwatch watch` running."""
        command = [sys.executable, "-m", "flavorwatch", "watch", "--config", str(self.config)]
        with self.log.open("w") as log, subprocess.Popen(command, stderr=log) as self._daemon:
            try:
                yield
            finally:
                self._daemon.terminate()

    def await_applied(self, name: str) -> None:
        """Wait until the daemon is applying a model or a method."""

        def is_applied() -> bool:
            beat = Ledger(self.ledger).heartbeat()
            if beat and "recipe" in beat.problems:
                raise UserError(beat.problems["recipe"])
            return bool(beat and name in (*beat.models, beat.method))

        self._await(is_applied)

    def drop_sheet(self, name: str, rows: Sequence[dict[str, object]]) -> None:
        """Put a sample sheet in the daemon's folder of sheets, and wait for its import."""
        header = list({column: None for row in rows for column in row})
        write_csv(self.sheets / name, header, [map(row.get, header) for row in rows])
        self._await_row("FROM history WHERE sheet.name = ?", name)

    def write_own(self, name: str, text: str) -> Path:
        """Write one of the lab's own files, such as a method."""
        (self.own / name).write_text(text, encoding="utf-8")
        return (self.own / name).absolute()

    def run_sequence(self, sheet: str, injections: Sequence[Injection]) -> None:
        """Drop a sequence's sheet, and acquire its runs one by one."""
        self.drop_sheet(sheet, [{"file": i.name, "role": i.role, **i.values} for i in injections])
        for each in injections:
            print(f"  {each.name}.mzML is in SQL after {self.acquire(each):.2f} s", flush=True)

    def acquire(self, injection: Injection) -> float:
        """Write a run, and return the seconds from its file's close to its row."""
        path = self.instrument / f"{injection.name}.mzML"
        write_mzml(replace(injection.run, acquired_at=next(self._times)), path)
        closed_s = time.monotonic()
        self._await_row("FROM runs WHERE file_name = ?", path.name)
        return time.monotonic() - closed_s

    def _await_row(self, query: str, name: str) -> None:
        with Ledger(self.ledger, create=False) as ledger:
            # Asking on and on would take a core from the daemon, so it asks once for each commit.
            answer = cache(lambda _commits: ledger.sql(query, [name]).fetchall())
            self._await(lambda: answer(frozenset(ledger.layout.hot.glob("*/*.parquet"))))

    def _await(self, condition: Callable[[], object]) -> None:
        deadline_s = time.monotonic() + _PATIENCE_S
        while not condition():
            if not self._daemon or self._daemon.poll() is not None or time.monotonic() > deadline_s:
                raise UserError(f"The demo's daemon has stopped or is stuck. See {self.log}.")
            time.sleep(0.02)
