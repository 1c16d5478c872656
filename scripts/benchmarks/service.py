"""The service through the commands that users call, on real runs, against its peers.

A backlog against a plain script, the wait from a file's close to its row, and start-up.
"""

import gzip
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from contextlib import contextmanager
from itertools import count, cycle, islice
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"

import duckdb
import psutil
import pyopenms
import tomlkit
from timing import DATA, command_cost, median_seconds, print_table

from flavorwatch import Ledger
from flavorwatch.method.loading import load_method
from flavorwatch.processing.arrival import Arrival
from flavorwatch.processing.measuring import measure
from flavorwatch.processing.processing_method import ProcessingMethod
from flavorwatch.readers.formats import content_hash
from flavorwatch.readers.paths import stamp_of

FLAVORWATCH = Path(sys.executable).with_name("flavorwatch")
PIPER = sorted((DATA / "runs" / "piper").glob("T*.mzML.gz"))
_LOST = count()


def seconds(*arguments, program="flavorwatch"):
    return command_cost(program, *arguments)[0]


def distinct_runs(many, tag):
    """Yield the names and contents of real runs, each made distinct by losing two scans."""
    for number, path in enumerate(islice(cycle(PIPER), many)):
        text = gzip.decompress(path.read_bytes())
        starts = [match.start() for match in re.finditer(b"<spectrum ", text)]
        lost = -10 - 2 * next(_LOST)
        yield f"{tag}{number:03}.mzML", text[: starts[lost]] + text[starts[lost + 2] :]


def thirty_compounds(folder):
    path = folder / "method.toml"
    seconds("method", "propose", *PIPER[::6], "--out", path)
    method = tomllib.loads(path.read_text())
    on_ions = [each for each in method["compound"] if "quantifier_mz" in each]
    method["compound"] = [on_ions[i * len(on_ions) // 30] for i in range(30)]
    path.write_text(tomlkit.dumps(method))
    return path


def backlog(folder, method):
    (runs := folder / "backlog").mkdir()
    for name, content in distinct_runs(200, "old"):
        (runs / name).write_bytes(content)
    ledger, script = ["--ledger", folder / "ledger"], Path(__file__).with_name("plain_script.py")
    ours = seconds("process", runs, "--method", method, *ledger)
    theirs = seconds(script, runs, method, folder / "plain.duckdb", program="python")
    yield "`process`, 200 runs with 30 compounds", ours, "a plain script", theirs, "faster"
    runs.rename(folder / "away")
    again = seconds("reprocess", *ledger)
    (folder / "away").rename(runs)
    yield (
        "`reprocess`, the same runs with their files gone",
        again,
        "a plain script",
        theirs,
        "faster",
    )


def after_the_read(folder, method):
    """Time all that is done to a run, in this one process, against pyopenms' read alone."""
    paths, processing = (
        sorted((folder / "backlog").iterdir())[:40],
        ProcessingMethod(load_method(method)),
    )
    books = iter([Ledger(folder / f"in-process-{number}").writer for number in range(4)])

    def whole():
        arrivals = [
            Arrival(
                path,
                stamp_of(path),
                content_hash(path),
                processing,
                measure(path, processing.method, (), None),
            )
            for path in paths
        ]
        next(books).record(arrivals, "benchmark", "")

    def read():
        for path in paths:
            pyopenms.MzMLFile().load(str(path), pyopenms.MSExperiment())

    ours, theirs = (total / len(paths) for total in median_seconds(whole, read, repeats=3))
    yield (
        "Hash, guards, analysis and record of a run",
        ours - theirs,
        "pyopenms' read",
        theirs,
        "as long",
    )


def close_to_visible(client, folder, tag, many=20):
    waits, reads = [], []
    for name, content in distinct_runs(many, tag):
        time.sleep(0.6)
        (folder / name).write_bytes(content)
        closed = time.perf_counter()
        while not client.execute("SELECT 1 FROM runs WHERE file_name = ?", [name]).fetchall():
            time.sleep(0.002)
        waits.append(time.perf_counter() - closed)
    yield statistics.median(waits)
    for name, _ in distinct_runs(many, tag):
        start = time.perf_counter()
        pyopenms.MzMLFile().load(str(folder / name), pyopenms.MSExperiment())
        reads.append(time.perf_counter() - start)
    yield statistics.median(reads)


@contextmanager
def daemon_on(watched, ledger, method):
    """Yield a daemon that is watching, and a stock client of its ledger."""
    command = [FLAVORWATCH, "watch", watched, "--ledger", ledger, "--method", method]
    log = ledger.with_suffix(".log")
    with log.open("w") as file, subprocess.Popen(command, stderr=file) as daemon:
        try:
            while "Watching" not in log.read_text():
                assert daemon.poll() is None
                time.sleep(0.02)
            yield daemon, duckdb.connect(ledger / "ledger.duckdb", read_only=True)
        finally:
            daemon.terminate()


def megabytes(pid):
    family = psutil.Process(pid), *psutil.Process(pid).children(recursive=True)
    return sum(each.memory_info().rss for each in family) / 1e6


def daemon_backlog(folder, method):
    runs, start = folder / "backlog", time.perf_counter()
    with daemon_on(runs, folder / "caught-up", method) as (daemon, client):
        while client.sql("SELECT count(*) FROM scans").fetchall()[0][0] < 200:
            busy = megabytes(daemon.pid)
            time.sleep(0.5)
        ours = time.perf_counter() - start
        time.sleep(3)
        print(
            f"The daemon took {busy:.0f} MB in a backlog, and {megabytes(daemon.pid):.0f} after.\n"
        )
    theirs = seconds("process", runs, "--method", method, "--ledger", folder / "again")
    yield "The daemon, started on the same backlog", ours, "`process`", theirs, "as long"


def latency(folder, method):
    (watched := folder / "watched").mkdir()
    with daemon_on(watched, folder / "live", method) as (_, client):
        wait, read = close_to_visible(client, watched, "idle")
        yield "File closed to row visible", wait, "pyopenms' read", read, "as long"
        shutil.move(folder / "backlog", watched)
        time.sleep(2)
        wait = next(close_to_visible(client, watched, "busy", 7))
        assert client.sql("SELECT count(*) FROM runs").fetchall()[0][0] < 227, "no backlog left"
        yield "The same, during a backlog", wait, "pyopenms' read", read, "as long"
    (screened := folder / "screened").mkdir()
    good = [f"old{number:03}" for number in range(30)]
    seconds("reference", "set", *good, "--ledger", folder / "again")
    with daemon_on(screened, folder / "again", method) as (_, client):
        wait, read = close_to_visible(client, screened, "lot")
        yield "The same, screened against 30 references", wait, "pyopenms' read", read, "as long"


def start_up(folder):
    ledger = ["--ledger", folder / "ledger"]
    commands = {
        "`--help`": ["--help"],
        "`status`": ["status", *ledger],
        "`sql`": ["sql", "select * from runs", *ledger],
        "`explain`": ["explain", "old007", *ledger],
        **{
            f"`export` to {kind}": ["export", folder / f"out.{kind}", "--force", *ledger]
            for kind in ("csv", "xlsx", "duckdb")
        },
        "`board --all`": ["board", "--all", *ledger],
        "`ledger verify`": ["ledger", "verify", *ledger],
    }
    for title, arguments in commands.items():
        ours, theirs = median_seconds(
            lambda arguments=arguments: seconds(*arguments),
            lambda: seconds("-c", "import duckdb", program="python"),
            repeats=5,
        )
        yield f"{title}, 200 runs", ours, "`import duckdb`", theirs, "as long"


def main(folder):
    method, rows = thirty_compounds(folder), []
    parts = [part(folder, method) for part in (backlog, daemon_backlog, after_the_read, latency)]
    for part in *parts, start_up(folder):
        for work, ours, peer, theirs, sense in part:
            ratio = theirs / ours if sense == "faster" else ours / theirs
            rows.append((work, f"{ours:.3f}", peer, f"{theirs:.3f}", f"{ratio:.2f}x {sense}"))
    print_table(("Work", "Seconds", "Against", "Seconds", "Ratio"), rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
