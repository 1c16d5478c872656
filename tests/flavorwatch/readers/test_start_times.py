import os
import re
from datetime import datetime, timedelta

import pytest
from support.lab import START

from flavorwatch.processing.measuring import KeptScans, measure
from flavorwatch.readers.start_times import read_start


@pytest.fixture
def file(tmp_path):
    return written(tmp_path / "run", "2025-08-20")


def written(path, when):
    path.touch()
    os.utime(path, (datetime.fromisoformat(when).timestamp(),) * 2)
    return path


@pytest.mark.parametrize(
    ("stamp", "expected"),
    [
        ("2022-01-13T14:05:11.1234567+01:00", "2022-01-13T14:05:11.123456+01:00"),
        (" 2022-01-13T14:05:11Z\n", "2022-01-13T14:05:11+00:00"),
        ("2022/01/13 14:05:11", "2022-01-13T14:05:11"),
        ("20220113140511", "2022-01-13T14:05:11"),
        ("20220113140511-0330", "2022-01-13T14:05:11-03:30"),
        ("20220113140511-700", "2022-01-13T14:05:11-07:00"),
        ("20220113140511+0", "2022-01-13T14:05:11+00:00"),
        ("20220113140511+05", "2022-01-13T14:05:11+05:00"),
        ("01/13/22 2:05:11 PM", "2022-01-13T14:05:11"),
        ("13/01/2022 12:05:11 am", "2022-01-13T00:05:11"),
        ("13.01.2022 14:05", "2022-01-13T14:05:00"),
        ("03/03/22 12:05:11 PM", "2022-03-03T12:05:11"),
        ("13 Jan 22 14:05", "2022-01-13T14:05:00"),
        ("3 Jan 98  02:05 pm -0500", "1998-01-03T14:05:00-05:00"),
        ("13-Jan-22, 14:05:11", "2022-01-13T14:05:11"),
        ("13 JAN 104  14:05   ", "2004-01-13T14:05:00"),
    ],
)
def test_a_stamp_is_read(stamp, expected, file):
    assert read_start(stamp, file).isoformat() == expected


@pytest.mark.parametrize(
    "stamp",
    ["", "\0 ", "00000000000000+0000", "0001-01-01T00:00:00+01:00", "1970-01-01T00:00:00Z"],
)
def test_a_placeholder_is_no_time(stamp, file):
    assert read_start(stamp, file) is None


@pytest.mark.parametrize(
    "stamp",
    [
        "last Tuesday",
        "2022-01-13",
        "13/13/22 14:05",
        "20220113140511+9900",
        "202201131405113600000",
        "9999-12-31T23:59:59-05:00",
        "03/04/22 2:05:11 PM",
    ],
)
def test_any_other_stamp_is_handed_back(stamp, file):
    assert read_start(stamp, file) == stamp


@pytest.mark.parametrize("day", ["2022-03-04", "2022-04-03"])
def test_the_day_on_which_a_file_was_written_tells_day_from_month(day, file):
    found = read_start("03/04/22 2:05:11 PM", written(file, f"{day} 15:00"))
    assert found.isoformat() == f"{day}T14:05:11"


def test_a_run_with_an_unreadable_stamp_is_flagged_and_measured_but_does_not_ship(lab):
    lab.calibrate()
    lab.qc("before")
    lab.lot("sound")
    lab.sheet("file,sample_id\nodd,odd")
    path = lab.write("odd")
    path.write_bytes(re.sub(rb'(?<=startTimeStamp=")[^"]*', b"noon", path.read_bytes()))
    lab.add(written(path, (START + timedelta(minutes=110)).isoformat()))
    lab.qc("after")
    ((flags, dated, reason),) = lab.query(
        "SELECT flags, dated, reason FROM runs WHERE file_name = 'odd.mzML'"
    )
    assert (flags, dated) == (["unreadable_start_time"], False)
    assert "'noon'" in reason
    assert lab.query(
        "SELECT count(amount) > 0 FROM compounds JOIN runs USING (run_id) WHERE NOT dated"
    ) == [(True,)]
    assert lab.query("SELECT sample_id FROM gates WHERE gate = 'qc' AND NOT met") == [("odd",)]


def test_a_run_whose_stamp_was_not_understood_takes_its_time_when_read_again(lab, monkeypatch):
    path, start = lab.write("a"), START.replace(tzinfo=None)
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("flavorwatch.readers.mzml_header.read_start", lambda *_: None)
        lab.add(written(path, "2025-08-20"))
    lab.add(path, again=True)
    assert lab.query("SELECT acquired_at, dated FROM runs") == [(start, True)]
    kept = KeptScans(lab.arrival(path).outcome.scans, datetime(2025, 8, 20), dated=False)
    assert measure(kept, None, (), None).acquired_at == start
