import logging
import os
import subprocess
import sys

import pytest

from flavorwatch.daemon.logbook import log_changes
from flavorwatch.daemon.systemd import start_logging
from flavorwatch.processing.arrival import Arrival, Refusal

NAME, SPELT_OUT = "a\x1b[2J\x9b\x08b", r"a\x1b[2J\x9b\x08b"
COMMAND = sys.executable, "-m", "flavorwatch"


def test_the_log_spells_out_codes_in_a_name(lab, capsys, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "flavorwatch")
    monkeypatch.setattr(logging.getLogger("flavorwatch"), "handlers", [])
    start_logging()
    arrival = Arrival(lab.write(f"{NAME}\n"), None, None, lab.processing, Refusal("locked", True))
    changes = lab.writer.record([arrival], "test", "")
    log_changes(lab.writer.store.glance(), changes)
    (line,) = capsys.readouterr().err.splitlines()
    assert f"{SPELT_OUT}\\n.mzML" in line


def test_an_error_spells_them_out(tmp_path):
    done = subprocess.run([*COMMAND, "status", "--ledger", tmp_path / NAME], capture_output=True)
    assert SPELT_OUT.encode() in done.stderr


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_terminal_gets_them_spelt_out_and_a_pipe_gets_the_exact_name(lab):
    lab.inject(NAME)
    query = [
        *COMMAND,
        "sql",
        "SELECT file_name FROM runs",
        "--format",
        "csv",
        "--ledger",
        lab.ledger,
    ]
    assert NAME.encode() in subprocess.check_output(query)
    screen, terminal = os.openpty()
    subprocess.run(query, stdout=terminal, check=True)
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert SPELT_OUT.encode() in shown
