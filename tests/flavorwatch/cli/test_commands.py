import csv
import io
import json
import subprocess
import sys

import pytest
from support.lab import METHOD, flavorwatch, query, write_run

from flavorwatch.errors import UserError
from flavorwatch.settings import Settings, resolve
from flavorwatch.wording import counted

pytestmark = pytest.mark.worker_processes


def test_process_records_good_and_bad_files_once_and_takes_up_a_method(tmp_path):
    runs, ledger = tmp_path / "runs", tmp_path / "ledger"
    whole = write_run(runs / "deep" / "a.mzML")
    (runs / "cut.mzML").write_bytes(whole.read_bytes()[:4000])
    (runs / "notes.txt").write_text("not a run")
    first = flavorwatch("process", runs, "--ledger", ledger)
    assert (first.exit_code, first.stderr.count("cut.mzML")) == (1, 1)
    states = "SELECT file_name, status FROM runs ORDER BY 1"
    assert query(ledger, states) == [("a.mzML", "processed"), ("cut.mzML", "refused")]
    assert query(ledger, "SELECT round(rt_s) FROM peaks WHERE height > 1e5") == [(80,), (120,)]

    (tmp_path / "method.toml").write_text(METHOD)
    assert (
        flavorwatch(
            "process", whole, "--ledger", ledger, "--method", tmp_path / "method.toml"
        ).exit_code
        == 0
    )
    records = query(ledger, "SELECT count(*) FROM history")
    assert "1 known already" in flavorwatch("process", whole, "--ledger", ledger).output
    assert query(ledger, "SELECT count(*) FROM history") == records
    assert query(ledger, "SELECT status FROM compounds") == [("found",)] * 2

    (runs / "cut.mzML").write_bytes(write_run(tmp_path / "b.mzML", minute=20).read_bytes())
    assert flavorwatch("retry", "--ledger", ledger).exit_code == 0
    assert query(ledger, states) == [("a.mzML", "processed"), ("cut.mzML", "processed")]


def test_preview_shows_what_reprocess_then_records(lab, tmp_path):
    lab.calibrate()
    lab.inject("weak", 20)
    lab.inject("good", 40)
    stricter = tmp_path / "stricter.toml"
    stricter.write_text(METHOD + '[[specification]]\ncompound = "linalool"\nmin = 30\n')
    records = lab.query("SELECT count(*) FROM history")
    shown = lab.run("preview", "weak", "--method", stricter).output
    assert ["weak", "specification", "fail"] in [line.split() for line in shown.splitlines()]
    assert lab.query("SELECT count(*) FROM history") == records

    (tmp_path / "runs" / "good.mzML").unlink()
    assert lab.run("reprocess", "--method", stricter, "--reason", "new limit").exit_code == 0
    verdicts = "SELECT sample_id, specification FROM samples ORDER BY 1"
    assert lab.query(verdicts) == [("good", "pass"), ("weak", "fail")]
    assert lab.amounts()["good"] == pytest.approx(40, rel=0.02)
    assert lab.query(
        "SELECT count(DISTINCT run.method) FROM history WHERE run.sample_id = 'weak'"
    ) == [(2,)]


def test_explain_names_the_evidence_and_replays_it(lab, tmp_path):
    lab.calibrate()
    lab.inject("a")
    lab.qc("close", 20)
    shown = lab.run("explain", "a")
    assert shown.exit_code == 0
    for evidence in (
        "held",
        "cal100.mzML",
        "close.mzML",
        "from its raw file: the results are the same",
    ):
        assert evidence in shown.output
    (tmp_path / "runs" / "a.mzML").unlink()
    assert (
        "kept scans (the file is gone): the results are the same" in lab.run("explain", "a").output
    )


def test_explain_says_so_when_a_replay_differs(lab, monkeypatch):
    lab.inject("a")
    monkeypatch.setattr("flavorwatch.processing.assessment.quantify", lambda *_: ((), ()))
    shown = lab.run("explain", "a")
    assert (shown.exit_code, "compounds DIFFER" in shown.output) == (1, True)


def test_sql_formats_keep_text_as_text(lab):
    lab.inject("=1+1")
    asked = "SELECT sample_id, acquired_at, 1.5 AS x, 2 AS x FROM runs"
    assert json.loads(lab.run("sql", asked, "--format", "json").output) == [
        {"sample_id": "=1+1", "acquired_at": "2027-03-01 08:00:00", "x": 1.5, "x_1": 2}
    ]
    assert (
        list(csv.reader(io.StringIO(lab.run("sql", asked, "--format", "csv").output)))[1][0]
        == "'=1+1"
    )
    assert "a\\x1b" in lab.run("sql", "SELECT 'a' || chr(27)").output


@pytest.mark.parametrize("statement", ["SELECT nothing FROM runs", "DROP VIEW runs", " ;"])
def test_a_wrong_query_is_one_line(lab, statement):
    with pytest.raises(UserError) as error:
        lab.run("sql", statement)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    "arguments",
    [["status"], ["sql", "select 1"], ["process", "nowhere"], ["watch", "nowhere"], ["retry"]],
)
def test_a_wrong_call_is_one_line_and_status_2_and_leaves_nothing(tmp_path, arguments):
    command = [sys.executable, "-m", "flavorwatch", *arguments]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (ended.returncode, ended.stderr.count("\n")) == (2, 1)
    assert list(tmp_path.iterdir()) == []


def test_the_command_line_starts_without_the_heavy_libraries():
    script = "import sys, flavorwatch.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pydantic", "duckdb", "rich"} & set(loaded)


def test_a_query_needs_no_numpy_and_a_ledger_with_no_references_no_numba(tmp_path):
    def loaded_by(*arguments):
        script = "import sys; from flavorwatch.cli import app; app(standalone_mode=False)"
        command = [sys.executable, "-c", f"{script}; print(*sys.modules)", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    (tmp_path / "method.toml").write_text(METHOD)
    assert "numba" not in loaded_by(
        "process", write_run(tmp_path / "a.mzML"), "--method=method.toml"
    )
    assert "numpy" not in loaded_by("status")


def test_init_writes_every_key_and_never_overwrites(tmp_path):
    file = tmp_path / "site" / "flavorwatch.toml"
    flavorwatch("init", file)
    assert resolve(file).ledger == tmp_path / "site" / "ledger"
    assert all(f"{key} = " in file.read_text() for key in Settings.model_fields)
    with pytest.raises(UserError, match="exists already"):
        flavorwatch("init", file)


def test_a_wrong_zone_or_date_is_answered_with_an_example(lab, tmp_path):
    (config := tmp_path / "flavorwatch.toml").write_text('timezone = "Madrid"')
    with pytest.raises(UserError, match=r"not a time zone.*Europe/Madrid"):
        resolve(config)
    ended = lab.run("export", tmp_path / "out.csv", "--since", "23/02/2027")
    assert (ended.exit_code, "year first" in ended.output) == (2, True)


def test_a_count_of_one_takes_the_singular():
    assert [counted(n, "sample") for n in (0, 1, 2)] == ["0 samples", "1 sample", "2 samples"]
    assert [counted(n, "spectrum", "spectra") for n in (1, 2)] == ["1 spectrum", "2 spectra"]


def test_times_without_a_zone_are_in_the_configured_one(lab, tmp_path):
    config = tmp_path / "flavorwatch.toml"
    config.write_text('timezone = "Europe/Madrid"')
    lab.run("maintenance", "column trim", "--at", "2027-07-01T12:00", "--config", config)
    assert lab.query("SELECT hour(done_at), work FROM maintenance") == [(10, "column trim")]
