import os

import pytest

from flavorwatch.daemon.sheet_drop import SheetDrop


@pytest.fixture
def sheet(lab):
    lab.inject("a")
    (lab.folder / "sheets").mkdir()
    return lab.folder / "sheets" / "week.csv"


def brix_after(lab, drop, *seconds):
    for now_s in seconds:
        drop.look(now_s)
        drop.import_ready("test")
    return lab.query("SELECT sheet['brix'] FROM runs")[0][0]


def test_a_sheet_must_lie_still_and_for_longer_if_it_stops_within_a_line(lab, sheet):
    drop = SheetDrop(sheet.parent, lab.writer)
    sheet.write_text("file,brix\na,1")
    assert brix_after(lab, drop, 0, 10) is None
    sheet.write_text("file,brix\na,12\n")
    assert brix_after(lab, drop, 11, 13) is None
    assert brix_after(lab, drop, 14) == "12"
    sheet.write_text("file,brix\na,9")
    assert brix_after(lab, drop, 20, 35) == "9"


def test_a_stalled_copy_does_not_outrank_the_whole_sheet_even_over_a_restart(lab, sheet):
    sheet.write_text("file,brix\na,1")
    assert brix_after(lab, SheetDrop(sheet.parent, lab.writer), 0, 60) == "1"
    sheet.write_text("file,brix\na,12\n")
    os.utime(sheet, (1e9, 1e9))
    assert brix_after(lab, SheetDrop(sheet.parent, lab.writer), 0, 60) == "12"


def test_a_restart_does_not_put_a_dropped_sheet_over_a_later_correction(lab, sheet):
    sheet.write_text("file,brix\na,1\n")
    os.utime(sheet, (1e9, 1e9))
    assert brix_after(lab, SheetDrop(sheet.parent, lab.writer), 0, 60) == "1"
    (correction := lab.folder / sheet.name).write_text("file,brix\na,2\n")
    lab.import_sheet(correction)
    assert brix_after(lab, SheetDrop(sheet.parent, lab.writer), 0, 60) == "2"


def test_problems_last_only_as_long_as_their_causes(lab, sheet):
    drop = SheetDrop(sheet.parent, lab.writer)
    sheet.write_text("file,role\na,nonsense\n")
    brix_after(lab, drop, 0, 60)
    assert list(drop.problems) == [str(sheet)]
    sheet.unlink()
    sheet.parent.rmdir()
    brix_after(lab, drop, 61)
    assert "cannot be read" in drop.problems[str(sheet.parent)]
    sheet.parent.mkdir()
    brix_after(lab, drop, 62)
    assert drop.problems == {}
