import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest
from support import orchard
from support.lab import SPECIFIED, Lab, write_run

from flavorwatch import Ledger
from flavorwatch.errors import UserError
from flavorwatch.processing.measuring import measure
from flavorwatch.processing.processing_method import load_processing_method
from flavorwatch.processing.worker import Worker
from flavorwatch.settings import resolve
from flavorwatch.simulate.peaks import alkane_ladder

DAY = """
file,sample_id,role,linalool,method
blank,,blank,,
l10,,calibration,10,lemon
l100,,calibration,100,lemon
o10,,calibration,10,orange
o100,,calibration,100,orange
a,A,sample,,lemon
b,B,sample,,orange
lqc,,qc,50,lemon
oqc,,qc,50,orange
"""
HOLDS = {"blank": 0, "l10": 10, "l100": 100, "o10": 10, "o100": 100, "a": 30, "b": 60}
VIEWS = (
    "SELECT file_name, sample_id, role, method, method_version, flags, reason FROM runs",
    "SELECT sample_id, release, may_ship, reason FROM samples",
    "SELECT run_id, compound, amount FROM compounds",
    "FROM gates",
)


@pytest.fixture(autouse=True)
def readings(monkeypatch):
    """The names of the methods under which runs were read, in this process."""
    names = []

    def read(_, source, method, *others):
        names.append(method and method.name)
        return measure(source, method, *others)

    monkeypatch.setattr(Worker, "start", lambda _: None)
    monkeypatch.setattr(Worker, "measure", read)
    return names


@pytest.fixture
def day(tmp_path):
    lab, paths = Lab(tmp_path), {name: tmp_path / f"{name}.toml" for name in ("lemon", "orange")}
    for name, path in paths.items():
        path.write_text(SPECIFIED.replace("citrus", name))
    for name in (*HOLDS, "lqc", "oqc"):
        lab.write(name, HOLDS.get(name, 50))
    with Ledger(lab.ledger) as ledger:
        yield SimpleNamespace(
            lab=lab, ledger=ledger, runs=tmp_path / "runs", both=list(paths.values()), **paths
        )


def methods(lab):
    return dict(lab.query("SELECT sample_id, method FROM runs WHERE role = 'sample'"))


def views(ledger):
    return [ledger.sql(f"{query} ORDER BY ALL").fetchall() for query in VIEWS]


def test_a_late_sheet_moves_runs_from_their_scans_to_where_an_early_one_puts_them(day, readings):
    sheet = day.lab.write_sheet(DAY)
    with Ledger(day.lab.folder / "early") as early:
        early.import_sheet(sheet)
        early.process(day.runs, method=day.both)
        assert len(readings) == 8 + 3
        done = day.lab.run("process", day.runs, "--method", day.orange, "--method", day.lemon)
        assert "a.mzML" in done.stderr
        assert "Nothing says which of lemon, orange is its method" in done.stderr
        assert day.lab.query("SELECT flags FROM runs WHERE sample_id = 'a'") == [(["no_method"],)]
        assert not day.lab.shipping()
        shutil.rmtree(day.runs)
        day.ledger.import_sheet(sheet)
        assert views(day.ledger) == views(early)
    assert methods(day.lab) == {"A": "lemon", "B": "orange"}
    assert day.lab.shipping() == {"A", "B"}


@pytest.mark.parametrize("is_late", [False, True])
def test_a_run_of_a_method_that_was_not_given_waits_for_it(day, is_late):
    for step in ("runs", "sheet") if is_late else ("sheet", "runs"):
        if step == "runs":
            day.ledger.process(day.runs, method=day.lemon)
        else:
            day.ledger.import_sheet(day.lab.write_sheet(DAY))
    assert methods(day.lab) == {"A": "lemon", "B": None}
    assert day.lab.shipping() == {"A"}
    ((reason,),) = day.lab.query("SELECT reason FROM samples WHERE sample_id = 'B'")
    assert "waits for the method orange, and only lemon was given" in reason
    day.ledger.process(day.runs, method=day.orange)
    assert methods(day.lab) == {"A": "lemon", "B": "orange"}
    assert day.lab.shipping() == {"A", "B"}


def test_an_amendment_moves_a_run_and_reprocessing_does_not_overrule_it(day):
    day.ledger.import_sheet(day.lab.write_sheet(DAY))
    day.ledger.process(day.runs, method=day.both)
    outcome = day.ledger.amend("A", values={"Method": "orange"}, reason="an orange oil")
    assert outcome.samples["A"][0] == "released"
    (reason,) = day.ledger.reprocess("A", method=day.lemon).refused.values()
    assert "gives it the method orange" in reason
    assert methods(day.lab) == {"A": "orange", "B": "orange"}


def test_a_new_version_of_one_method_does_not_take_the_runs_that_wait(day):
    day.ledger.process(day.runs / "a.mzML", method=day.both)
    day.lemon.write_text(f"drift_limit_s = 20\n{day.lemon.read_text()}")
    assert day.ledger.reprocess(method=day.lemon).waiting
    day.ledger.amend("a", values={"method": "lemon"}, reason="a lemon oil")
    ((text,),) = day.lab.query("SELECT text FROM methods JOIN runs USING (method_version)")
    assert "drift_limit_s" in text


def test_a_dirty_blank_with_no_method_holds_the_lots_of_both(day):
    write_run(day.runs / "blank.mzML", 20, minute=0)
    day.ledger.import_sheet(day.lab.write_sheet(DAY))
    day.ledger.process(day.runs, method=day.both)
    assert day.lab.query("SELECT count(*) FROM samples WHERE reason LIKE '%is dirty%'") == [(2,)]
    assert not day.lab.shipping()


def test_a_late_ladder_serves_both_methods_and_the_blank_that_they_share(day):
    for path in day.both:
        path.write_text(path.read_text().replace("rt_s = 80", "retention_index = 1100"))
    write_run(day.runs / "blank.mzML", 20, minute=0)
    day.ledger.import_sheet(day.lab.write_sheet(f"{DAY}alkanes,,ladder,,"))
    day.ledger.process(day.runs, method=day.both)
    ladder = alkane_ladder(10, 15, start_s=60, step_s=20)
    day.ledger.process(day.lab.write("alkanes", minute=-20, peaks=ladder), method=day.both)
    assert day.lab.query("SELECT count(*) FROM samples WHERE reason LIKE '%is dirty%'") == [(2,)]


@pytest.mark.parametrize(("word", "shipping"), [("", set()), ("lemno", {"B"})])
def test_a_qc_with_no_method_keeps_back_the_lots_that_it_may_be_for(day, word, shipping):
    write_run(day.runs / "odd.mzML", 50, minute=130)
    day.ledger.import_sheet(day.lab.write_sheet(DAY.replace("lqc", f"odd,,qc,50,{word}\nlqc")))
    day.ledger.process(day.runs, method=day.both)
    assert day.lab.shipping() == shipping
    day.ledger.amend("odd", values={"method": "lemon"}, reason="the lemon QC")
    assert day.lab.shipping() == {"A", "B"}


def test_lots_do_not_wait_for_the_standards_of_another_method(day):
    day.ledger.import_sheet(day.lab.write_sheet(DAY))
    lemons = [path for path in day.runs.iterdir() if not path.name.startswith("o")]
    day.ledger.process(lemons, method=day.both)
    assert day.lab.shipping() == {"A"}


def test_a_name_or_the_file_itself_may_give_the_method(day, monkeypatch):
    read = Worker.measure
    acquired = lambda *given: replace(read(*given), acquisition_method="JUICE.M")  # noqa: E731
    monkeypatch.setattr(Worker, "measure", acquired)
    day.orange.write_text(f'acquisition_methods = ["juice"]\n{day.orange.read_text()}')
    config = day.lab.folder / "flavorwatch.toml"
    config.write_text(
        'method = ["lemon.toml", "orange.toml"]\nname_patterns = ["{method}_{sample_id}"]'
    )
    with Ledger(config=config) as ledger:
        ledger.process([day.lab.write("Lemon_7"), day.runs / "b.mzML"])
    assert methods(day.lab) == {"7": "lemon", "b": "orange"}


def test_each_method_has_its_own_models(day):
    orchard.bundle(day.lab.folder / "aroma")
    config = day.lab.folder / "flavorwatch.toml"
    config.write_text('method = ["lemon.toml", "orange.toml"]\nmodels = ["orange=aroma"]')
    with Ledger(config=config) as ledger:
        ledger.process(day.runs / "a.mzML")
    for name, count in ("orange", 1), ("lemon", 0), ("orange", 1):
        day.ledger.amend("a", values={"method": name}, reason="second thoughts")
        assert day.lab.query("SELECT count(*) FROM predictions") == [(count,)]
    with pytest.raises(UserError, match="for the method 'lime', which is not among those given"):
        load_processing_method(resolve(config, models=("lime=tomato",)))


def test_two_methods_of_one_name_are_refused(day):
    day.orange.write_text(f"drift_limit_s = 20\n{day.lemon.read_text()}")
    with pytest.raises(UserError, match="are both called 'lemon'"):
        day.ledger.process(day.runs, method=day.both)
