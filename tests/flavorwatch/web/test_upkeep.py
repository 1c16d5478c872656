import re
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from datetime import timedelta

import pytest
from support.lab import flavorwatch, wait_for
from support.records import compact_fully, note
from support.wall import NOON, Wall, words

from flavorwatch.daemon.background import BackgroundTasks
from flavorwatch.errors import UserError
from flavorwatch.ledger.heartbeat import Heartbeat, write_heartbeat
from flavorwatch.ledger.outcomes import ControlPoint, Release
from flavorwatch.ledger.parts import live_parts
from flavorwatch.ledger.records import SampleRecord
from flavorwatch.ledger.runs import Runs
from flavorwatch.settings import Settings
from flavorwatch.web import upkeep


def pages(wall):
    return {
        path.relative_to(wall.folder): path.read_bytes() for path in wall.folder.rglob("*.html")
    }


def hold(wall, name, sample):
    wall.put((name, replace(sample, release=Release.HELD, may_ship=False)))


def test_updates_step_by_step_give_the_pages_that_a_fresh_start_gives(wall):
    run_id, sample = wall.sample("A", at=NOON - timedelta(days=400))
    for change in (
        lambda: wall.sample("B"),
        lambda: wall.sample("C", at=NOON - timedelta(days=3)),
        lambda: wall.qc(ControlPoint("background", 3.0, 3.0, 0.1)),
        lambda: hold(wall, "A", sample),
        lambda: wall.put((run_id, wall.run("A", NOON - timedelta(days=2))[1])),
    ):
        wall.board.update()
        change()
    wall.board.update()
    stepwise = pages(wall)
    wall.board.finish(print, afresh=True)
    assert pages(wall) == stepwise
    assert not wall.page("year", 2026).exists()


def test_every_link_leads_to_a_file(wall):
    for days in 0, 1, 400:
        wall.sample(f"A/{days}", Release.HELD, NOON - timedelta(days))
    wall.board.update()
    links = [
        (wall.folder / path).parent / link
        for path, text in pages(wall).items()
        for link in re.findall(r'(?:href|src)="(?!data:|#)([^"#]*)', text.decode())
    ]
    assert len(links) > 50
    assert [link for link in links if not link.is_file()] == []


def test_an_update_writes_only_what_changed(wall):
    for name in "ABC":
        wall.sample(name)
    wall.board.update()
    wall.sample("D")
    assert wall.reopen().update().written == 4


def test_with_nothing_new_nothing_is_opened_or_written(wall, monkeypatch):
    wall.sample("A")
    wall.board.update()
    stamps = [path.stat().st_mtime_ns for path in (wall.index, wall.board.site.pulse)]
    monkeypatch.delattr(upkeep, "PageQueue")
    wall.board.tend()
    assert [path.stat().st_mtime_ns for path in (wall.index, wall.board.site.pulse)] == stamps


def test_no_question_reads_all_the_runs(wall, monkeypatch):
    steps, where = [], Runs.where

    def spy(runs, condition, *values):
        plan = f"EXPLAIN QUERY PLAN SELECT summary FROM runs WHERE {condition}"
        steps.extend(row[-1] for row in runs._connection.execute(plan, values))
        return where(runs, condition, *values)

    wall.sample("A")
    wall.qc(ControlPoint("background", 3.0))
    monkeypatch.setattr(Runs, "where", spy)
    wall.board.update()
    assert len(steps) > 5
    assert [step for step in steps if "SCAN runs" in step] == []


def test_it_follows_the_ledger_through_compaction_and_never_shows_a_past_release(wall):
    wall.sample("first")
    wall.board.update()
    _, sample = wall.sample("A")
    for number in range(34):
        note(wall.store, number)
    hold(wall, "A", sample)
    compact_fully(wall.layout)
    assert not wall.board.update(0).done
    assert '"behind": true' in wall.board.site.pulse.read_text()
    assert "On hold" in wall.says("sample", "A")
    assert wall.page("sample", "first").exists()


def test_a_release_that_has_ended_is_rewritten_before_newer_pages(wall):
    run_id, sample = wall.sample("A")
    wall.board.update()
    hold(wall, "A", sample)
    wall.sample("B")
    assert [wall.board.update(0).written for _ in range(2)] == [1, 1]
    assert "On hold" in words(wall.page("sample", "A"))
    assert "On hold" in words(wall.page("run", run_id))
    assert not wall.page("sample", "B").exists()


def test_pages_that_a_failure_left_unwritten_are_written_later(wall, monkeypatch):
    def full_disk(*_, **__):
        raise OSError("No space left on device")

    _, sample = wall.sample("A")
    wall.board.update()
    hold(wall, "A", sample)
    with monkeypatch.context() as patch:
        patch.setattr(upkeep, "write_page", full_disk)
        with pytest.raises(OSError, match="No space"):
            wall.board.update()
    assert not any("Released" in words(page) for page in wall.folder.rglob("*.html"))
    wall.reopen()
    assert "On hold" in wall.says("sample", "A")


@pytest.mark.parametrize("mishap", ["deleted", "emptied", "spoilt"])
def test_a_lost_board_is_made_again(wall, mishap):
    wall.sample("A")
    wall.board.update()
    if mishap == "deleted":
        shutil.rmtree(wall.folder)
    else:
        wall.board.site.queue.write_text("" if mishap == "emptied" else "not a database" * 99)
        wall.reopen()
    assert "Released" in wall.says("sample", "A")


@pytest.mark.parametrize("commits", [0, 1, 3])
def test_no_page_outlives_its_record_when_other_records_are_restored(wall, tmp_path, commits):
    wall.sample("A")
    wall.sample("B")
    wall.board.update()
    other = Wall(tmp_path / "other")
    for number in range(commits):
        other.put((f"C{number}", SampleRecord(Release.HELD)))
    shutil.copytree(wall.folder, other.folder)
    other.board.update()
    assert len(list(other.folder.glob("samples/*/*"))) == commits
    assert not other.page("sample", "A").exists()


def test_a_damaged_ledger_is_named(wall):
    wall.sample("A")
    wall.board.update()
    live_parts(wall.layout)[0].path.write_text("spoilt")
    with pytest.raises(UserError, match="ledger repair"):
        wall.board.update()
    assert "Nothing may ship" in words(wall.index)
    assert not wall.page("sample", "A").exists()


def test_the_command_keeps_the_zone_that_the_daemon_used(wall):
    wall.sample("A", at=NOON)
    wall.reopen("Asia/Tokyo").update()
    assert "and 0 other pages" in flavorwatch("board", "--ledger", wall.layout.folder).output
    assert "and 5 other" in flavorwatch("board", "--all", "--ledger", wall.layout.folder).output
    assert "21:00 JST" in words(wall.page("sample", "A"))


def test_the_daemon_keeps_the_board_and_leaves_word_that_it_stopped(wall):
    wall.sample("A")
    with BackgroundTasks(wall.layout, Settings()):
        wait_for(wall.page("sample", "A").exists)
        write_heartbeat(wall.layout, Heartbeat(time.time(), False, 1, "/runs"))
    assert '"running": false' in wall.board.site.pulse.read_text()


def test_no_plotting_library_is_imported(wall):
    wall.sample("A")
    script = (
        "import sys; from flavorwatch.cli import app;"
        "app(['board', '--ledger', sys.argv[1]], standalone_mode=False);"
        "assert not {'plotly', 'matplotlib', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, wall.layout.folder], check=True)
    assert (wall.folder / "static" / "plotly.min.js").stat().st_size > 10**6
