"""The first release, from the project's own history, as the peer of later ones."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

COMMIT = "69f23ef"


def unpack(folder):
    """Put the release's code in a folder, and return a function that runs Python with it."""
    if not folder.exists():
        command = ["git", "archive", COMMIT, "service", "models", "scripts"]
        archive = subprocess.check_output(command, cwd=Path(__file__).parents[2])
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="tar")
    paths = os.pathsep.join(str(folder / each) for each in ("service", "scripts/benchmarks"))

    def python(*arguments):
        command = [sys.executable, "-P", *map(str, arguments)]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": paths}, check=True)

    return python
