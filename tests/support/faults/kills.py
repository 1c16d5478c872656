"""Kill after kill on one ledger, within commits, imports and each step of compaction."""

import json
import os
import random
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from support.records import note, open_store

from flavorwatch.ledger.compaction import MOST_FILES, compact
from flavorwatch.ledger.parts import parts_in, read_seal
from flavorwatch.ledger.tables import write_tables

COMMITS = "commit of a run", "dropped sheet", "samples import"
STEPS = *COMMITS, "merge", "seal", "delete"
_MOST_AHEAD = 1


@contextmanager
def victim(log, random):
    """Yield a function that runs a command and kills it within a step. It says if that landed.

    A step's first time runs to its end, which tells how long it is.
    """
    command, lengths = [sys.executable, "-P", Path(__file__).with_name("victim.py")], {}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with log.open("a") as errors, subprocess.Popen(command, stderr=errors, **pipes) as process:

        def kill(step, *arguments):
            order = {"step": step, "arguments": list(map(str, arguments))}
            if length := lengths.get(step):
                by_calls = {"calls": random.randrange(length[0])}
                order |= random.choice([by_calls, {"delay_s": random.random() * length[1]}])
            print(json.dumps(order), file=process.stdin, flush=True)
            answer = process.stdout.readline()
            assert answer, log.read_text()[-3000:]
            if length := json.loads(answer):
                lengths[step] = length
            return not length

        yield kill


class Killer:
    """`landed` counts the kills within each step, and `littered` those that left a file half made.

    A kill that comes too late still ends the process, and is counted in `late`.
    """

    def __init__(self, rig, seed):
        self._rig, self._random, self._numbers = rig, random.Random(seed), count()
        self._store = open_store(rig.ledger)
        self._layout = self._store.layout
        self.landed, self.littered, self.late = Counter(), Counter(), 0
        self._listed = [rig.instrument / f"listed-{number}.mzML" for number in range(3)]
        self._dropped = None

    def kill(self, done):
        """Kill until `done(landed)`. Then the real daemon must find nothing lost or doubled."""
        for path in self._listed:
            path.write_bytes(self._rig.new_run()[1])
        self._rig.audit()
        self._rig.stop()
        with victim(self._rig.log, self._random) as kill:
            while not done(self.landed):
                self._kill_once(kill)
        self._rig.start()
        self._rig.audit()
        dropped = "SELECT sheet['dropped'] FROM runs WHERE file_name = 'listed-0.mzML'"
        self._rig.wait_for(lambda: self._rig.query(dropped) == [(self._dropped,)])
        self._rig.assert_whole()

    def _kill_once(self, kill):
        wanted = min(STEPS, key=lambda step: (self.landed[step], self._random.random()))
        step = self._compaction_due() or (wanted if wanted in COMMITS else self._fill_for_merging())
        if self.landed[step] > self.landed[wanted] + _MOST_AHEAD:
            # Or else deletion, which takes many kills to get through, would take most of them.
            compact(self._layout, time.time())
            return
        arguments, litter = self._work(step), self._litter()
        if kill(step, *arguments, "--config", self._rig.config):
            self.landed[step] += 1
            self.littered[step] += bool(self._litter() - litter)
        else:
            self.late += 1

    def _work(self, step):
        if step == "commit of a run":
            self._rig.acquire()
        elif step == "dropped sheet":
            self._dropped = self._write_sheet(self._rig.sheets, "dropped")
        elif step == "samples import":
            self._write_sheet(self._rig.folder, "imported")
            return "samples", "import", str(self._rig.folder / "imported.csv")
        return ("watch",)

    def _write_sheet(self, folder, column):
        value = str(next(self._numbers))
        rows = [f"file,{column}", *(f"{path.name},{value}" for path in self._listed)]
        (folder / f"{column}.csv").write_text("\n".join(rows) + "\n")
        return value

    def _compaction_due(self):
        """Return compaction's next step, with its wait cut short once the reader is past it."""
        layout, seal = self._layout, read_seal(self._layout)
        if len(markers := list(layout.sealed.glob("[0-9]*"))) > 1:
            return self._aged("delete", markers)
        if any(part.last > seal.warm for part in parts_in(layout.warm)):
            write_tables(layout, max([0, *(part.last for part in parts_in(layout.cold))]))
            merged = parts_in(layout.warm), parts_in(layout.cold), parts_in(layout.tables)
            return self._aged("seal", [part.path for parts in merged for part in parts])
        return "merge" if len(parts_in(layout.hot)) >= MOST_FILES else None

    def _fill_for_merging(self):
        while len(parts_in(self._layout.hot)) < MOST_FILES:
            note(self._store, next(self._numbers))
        return "merge"

    def _aged(self, step, files):
        young = [file for file in files if file.stat().st_mtime > time.time() - 1800]
        if young:
            self._rig.reader.check()
        for file in young:
            os.utime(file, (time.time() - 3600,) * 2)
        return step

    def _litter(self):
        """Return the temporary files, and the commits that deletion has left half gone."""
        layout = self._layout
        temporary = *layout.log.rglob(".*.tmp"), *layout.tables.rglob(".*.tmp")
        left = sum(part.last <= read_seal(layout).warm for part in parts_in(layout.hot))
        begun = {left} if 0 < left < MOST_FILES else set()
        return {(path, path.stat().st_mtime_ns) for path in temporary} | begun
