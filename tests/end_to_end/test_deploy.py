"""What can be checked of deploy/ in a moment. scripts/reliability/installation.py does the rest."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

DEPLOY = Path(__file__).parents[2] / "deploy"


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
@pytest.mark.parametrize("name", ["flavorwatch.service", "flavorwatch-serve.service"])
def test_the_unit_is_valid_and_hardened(tmp_path, name):
    text = (DEPLOY / name).read_text()
    unit = tmp_path / name
    unit.write_text(re.sub(r"(?<=^ExecStart=)\S+", sys.executable, text, flags=re.M))
    shutil.copy(DEPLOY / "flavorwatch-retry@.service", tmp_path)
    retry = tmp_path / f"flavorwatch-retry@{name}"
    verified = run("systemd-analyze", "verify", "--recursive-errors=no", unit, retry)
    assert verified.returncode == 0
    assert "flavorwatch" not in verified.stderr
    assert (
        run("systemd-analyze", "security", "--offline=true", "--threshold=20", unit).returncode == 0
    )


@pytest.mark.parametrize("name", ["flavorwatch.service", "flavorwatch-serve.service"])
def test_a_service_that_never_gets_ready_reaches_its_start_limit(name):
    unit = dict(re.findall(r"^(\w+)=(.*)", (DEPLOY / name).read_text(), re.M))
    each_s = 60 * int(unit["TimeoutStartSec"].removesuffix("min")) + int(unit["RestartSec"])
    interval_s = 3600 * int(unit["StartLimitIntervalSec"].removesuffix("h"))
    assert 0 < int(unit["StartLimitBurst"]) * each_s < interval_s


def find_python(folder, **scripts):
    """Run it on a system that has only these programs."""
    system = {
        "uname": '[ "$1" = -s ] && echo Linux || echo x86_64',
        "getconf": "echo glibc 2.34",
        "awk": f'exec {shutil.which("awk")} "$@"',
    }
    for name, script in (system | scripts).items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return run(DEPLOY / "find-python", env={"PATH": str(folder)})


def python_of(minor, setup="pass"):
    pose = f"import sys, platform, venv, sysconfig; sysconfig.get_config_vars(); {setup}"
    pose += f"; sys.version_info = (3, {minor}, 0); platform.python_version = lambda: '3.{minor}.0'"
    return f'exec {sys.executable} -c "{pose}; exec(sys.argv[1])" "$2"'


@pytest.mark.parametrize("minor", range(10, 16))
def test_the_pythons_that_are_picked_are_those_that_the_project_allows(tmp_path, minor):
    project = tomllib.loads((DEPLOY.parent / "pyproject.toml").read_text())["project"]
    is_allowed = f"3.{minor}" in SpecifierSet(project["requires-python"])
    found = find_python(tmp_path, python3=python_of(minor), **{"python3.12": python_of(12)})
    assert found.stdout == ("python3\n" if is_allowed else "python3.12\n")


@pytest.mark.parametrize(
    ("scripts", "words"),
    [
        ({}, "could not be run"),
        ({"python3": python_of(15)}, "python3 is CPython 3.15.0"),
        ({"python3": python_of(12, "sys.modules['ensurepip'] = None")}, "python3.12-venv"),
        ({"getconf": "echo glibc 2.4"}, "has glibc 2.4"),
        ({"getconf": "exit 1"}, "another C library"),
        ({"uname": '[ "$1" = -s ] && echo Darwin || echo x86_64'}, "Darwin on x86_64"),
        (
            {"uname": '[ "$1" = -s ] && echo Darwin || echo arm64', "sw_vers": "echo 14.7"},
            "macOS 15",
        ),
    ],
)
def test_what_is_missing_is_said_in_one_line(tmp_path, scripts, words):
    refused = find_python(tmp_path, **scripts)
    assert (refused.returncode, refused.stdout, refused.stderr.count("\n")) == (2, "", 1)
    assert words in refused.stderr


@pytest.mark.parametrize("options", [["--folder"], ["--purge"]])
def test_a_wrong_call_of_the_installer_gets_one_line(tmp_path, options):
    refused = run(DEPLOY / "install", "--root", tmp_path, *options)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert list(tmp_path.iterdir()) == []
