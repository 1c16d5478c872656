"""What can be checked of deploy/ in a moment. scripts/reliability/installation.py does the rest."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

DEPLOY = Path(__file__).parents[2] / "deploy"


def run(*command):
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
@pytest.mark.parametrize("name", ["flavorwatch.service", "flavorwatch-serve.service"])
def test_the_unit_is_valid_and_hardened(tmp_path, name):
    text = (DEPLOY / name).read_text()
    unit = tmp_path / name
    unit.write_text(re.sub(r"(?<=^ExecStart=)\S+", sys.executable, text, flags=re.M))
    verified = run("systemd-analyze", "verify", "--recursive-errors=no", unit)
    assert verified.returncode == 0
    assert unit.name not in verified.stderr
    assert (
        run("systemd-analyze", "security", "--offline=true", "--threshold=20", unit).returncode == 0
    )


@pytest.mark.parametrize("options", [["--folder"], ["--purge"]])
def test_a_wrong_call_of_the_installer_gets_one_line(tmp_path, options):
    refused = run(DEPLOY / "install", "--root", tmp_path, *options)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert list(tmp_path.iterdir()) == []
