"""The real msconvert writes into the watched folder, under stock clients opened beforehand.

It goes on until compaction has merged, sealed and deleted the first commits, with its usual waits.
"""

import argparse
import subprocess
import sys
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

import harness
from support.daemon import RunningDaemon
from support.faults.reader import OpenReader
from timing import DATA

from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.parts import parts_in

OPTIONS = [], ["--gzip"], ["--zlib", "--32"], ["--noindex"]


def main(sources, client):
    runs = sorted(sources.glob("*.mzML*"))
    with harness.workspace() as folder, ExitStack() as stack:
        daemon = stack.enter_context(RunningDaemon(folder))
        readers = [stack.enter_context(OpenReader(daemon.ledger, python)) for python in client]
        for done, (run, options) in enumerate(zip(runs, cycle(OPTIONS)), start=1):
            command = ["msconvert", run, "--mzML", *options, "--outdir", daemon.instrument]
            subprocess.run(command, check=True, capture_output=True)
            for reader in readers:
                daemon.wait_for(lambda reader=reader, done=done: reader.check()["runs"] == done)
        layout = Layout(daemon.ledger)
        daemon.wait_for(lambda: not any(part.first == 1 for part in parts_in(layout.hot)), 300)
        counts = dict(daemon.query("SELECT kind, count(*) FROM history GROUP BY kind"))
        assert counts["run"] == counts["signal"] == len(runs), counts
        print(f"{len(runs)} runs were each recorded once, and none was refused on the way.")
        for reader in readers:
            seen = reader.check()
            assert seen["runs"] == len(runs)
            harness.describe_reader(seen)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--sources", type=Path, default=DATA / "runs" / "piper", help="32 or more mzML files"
    )
    parser.add_argument(
        "--client", nargs="+", default=[sys.executable], help="Pythons that have DuckDB"
    )
    main(**vars(parser.parse_args()))
