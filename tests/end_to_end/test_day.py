"""A simulated day of two methods, three products and two customers, from one worklist."""

import csv
import io
import re
from itertools import groupby
from operator import itemgetter

import pytest
from support.daemon import RunningDaemon
from support.faults.rig import hooked
from support.lab import METHOD, flavorwatch, write_run

from flavorwatch.simulate.peaks import TruePeak

SETTINGS = 'sheets = "sheets"\nlims = "lims"\nscan_interval_s = 0.5\n'
LEVELS = "[levels]\nlow = 10\nhigh = 100\ncheck = 50\n"
CUSTOMERS = 'customers = ["Baker", "Bottler"]\n'
LIMITS = '[[specification]]\ncompound = "{}"\nproduct = "{}"\n{}\n'
OILS = "".join(
    (
        CUSTOMERS,
        METHOD.replace("citrus", "oils"),
        LIMITS.format("linalool", "lemon", "max = 45"),
        LIMITS.format("linalool", "lemon", 'customer = "Bottler"\nmax = 25'),
        LIMITS.format("linalool", "lime", "min = 55"),
        LEVELS,
    )
)
JUICE = "".join(
    (
        CUSTOMERS,
        'acquisition_methods = ["SPME.M"]',
        METHOD.replace("citrus", "juice").replace("linalool", "decanal").replace("= 80", "= 95"),
        LIMITS.format("decanal", "orange", "max = 85"),
        LIMITS.format("decanal", "orange", 'customer = "Baker"\nmin = 15'),
        LEVELS,
    )
)
WORKLIST = """\
Name,Vial,Method,Data File,Type,Level,Dil.,Product,Customer
Tune,1,TUNE.M,01,TuneCheck,,1,,
Hexane,2,,02,Blank,,1,,
Oil low,3,OILS.M,03,Cal,low,1,,
Oil high,4,OILS.M,04,Cal,high,1,,
Juice low,5,SPME.M,05,Cal,low,1,,
Juice high,6,SPME.M,06,Cal,high,1,,
LE-1,7,OILS.M,07,Sample,,1,lemon,Baker
OR-1,8,SPME.M,08,Sample,,2,orange,Bottler
LE-2,9,OILS.M,09,Sample,,1,lemon,Bottler
LI-1,10,OILS.M,10,Sample,,1,lime,Bottler
OR-2,11,SPME.M,11,Sample,,1,orange,Baker
Oil check,12,OILS.M,12,QC,check,1,,
Juice check,13,SPME.M,13,QC,check,1,,
"""
IN_THE_VIALS = 0, 0, 10, 100, 10, 100, 35, 30, 35, 70, 20, 50, 50
# Each lot's method, compound, amount, product, customer, limits, and whether it may ship.
LOTS = {
    "LE-1": ("oils", "linalool", 35, "lemon", "Baker", {45}, True),
    "LE-2": ("oils", "linalool", 35, "lemon", "Bottler", {25}, False),
    "LI-1": ("oils", "linalool", 70, "lime", "Bottler", {55}, True),
    "OR-1": ("juice", "decanal", 60, "orange", "Bottler", {85}, True),
    "OR-2": ("juice", "decanal", 20, "orange", "Baker", {15, 85}, True),
}


def last_rows_for_the_lims(folder):
    last = {}
    for path in sorted(folder.glob("*.csv")):
        rows = csv.DictReader(io.StringIO(path.read_text("utf-8-sig")))
        last |= {key: list(own) for key, own in groupby(rows, itemgetter("sample_id"))}
    return {lot: last[lot] for lot in LOTS if lot in last}


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    """The worklist comes in the middle of the day, and the second method after all the runs."""
    folder = tmp_path_factory.mktemp("day")
    (folder / "oils.toml").write_text(OILS)
    (folder / "juice.toml").write_text(JUICE)
    for name in "sheets", "lims":
        (folder / name).mkdir()
    settings, hurry = f'{SETTINGS}method = "oils.toml"', hooked(folder / "switches", hurry=True)
    with RunningDaemon(folder, settings, environment=hurry) as running:
        for number, row in enumerate(csv.DictReader(io.StringIO(WORKLIST))):
            rt_s, name = 95 if row["Method"] == "SPME.M" else 80, f"{row['Data File']}.mzML"
            peaks = [
                TruePeak("analyte", rt_s, 2e4 * IN_THE_VIALS[number], spectrum={71: 100, 93: 60}),
                TruePeak("standard", 120, 1e6, spectrum={98: 100, 70: 80}),
            ]
            write_run(running.instrument / name, minute=20 * number, peaks=peaks)
            if row["Name"] == "OR-1":
                running.await_run(name)
                (folder / "sheets" / "worklist.csv").write_text(WORKLIST)
        shipping = "SELECT sample_id FROM samples WHERE may_ship ORDER BY 1"
        running.wait_for(lambda: running.query(shipping) == [("LE-1",), ("LI-1",)])
        waiting = "FROM samples WHERE sample_id ^@ 'OR' AND reason LIKE '%method of SPME.M%'"
        running.wait_for(lambda: len(running.query(waiting)) == 2)
        both = running.config.read_text().replace('"oils.toml"', '["oils.toml", "juice.toml"]')
        running.config.write_text(both)
        running.wait_for(lambda: len(running.query(shipping)) == 4)

        def is_all_sent():
            sent = last_rows_for_the_lims(folder / "lims").values()
            return [rows[0]["release"] for rows in sent] == ["released"] * len(LOTS)

        running.wait_for(is_all_sent)
        assert (running.heartbeat.method, running.problems) == ("juice, oils", {})
    assert "Traceback" not in running.log.read_text()
    return running


def test_only_the_lots_are_samples(daemon):
    assert {key for (key,) in daemon.query("SELECT sample_id FROM samples")} == LOTS.keys()


@pytest.mark.parametrize("lot", LOTS)
def test_each_lot_gets_its_own_limits_certificate_and_lims_rows(daemon, lot, tmp_path):
    method, compound, amount, product, customer, limits, may_ship = LOTS[lot]
    of_lot = "SELECT method, may_ship FROM samples JOIN runs USING (sample_id) WHERE sample_id = ?"
    assert daemon.query(of_lot, lot) == [(method, may_ship)]
    applied = daemon.query('SELECT "min", "max" FROM specifications WHERE sample_id = ?', lot)
    assert limits <= {limit for pair in applied for limit in pair} <= {*limits, None, 45}

    out = tmp_path / "certificate.html"
    flavorwatch("certificate", lot, "--out", out, "--ledger", daemon.ledger)
    text = re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", " ", out.read_text())
    words = set(re.findall(r"[\w.-]+", text))
    assert {lot, product, customer, compound, *map(str, limits)} <= words
    everyones = {word for each in LOTS.values() for word in (each[1], *each[3:5])}
    assert words & everyones == {compound, product, customer}

    rows = last_rows_for_the_lims(daemon.folder / "lims")[lot]
    (row,) = (each for each in rows if each["name"] == compound)
    assert float(row["value"]) == pytest.approx(amount, rel=0.03)
    assert (row["product"], row["customer"]) == (product, customer)
    assert row["may_ship"].lower() == str(may_ship).lower()
