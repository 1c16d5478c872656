"""A lab where anything may happen, as a Hypothesis state machine. Its runs are made-up signals."""

import hashlib
import os
import random
import shutil
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from support.checklist import Injection, Notes, Row
from support.lab import SPECIFIED

from flavorwatch import Ledger, UserError
from flavorwatch.analysis.result import Analysis
from flavorwatch.chromatography.signature import Signature
from flavorwatch.flags import Finding, Flag
from flavorwatch.ledger.compaction import compact
from flavorwatch.ledger.components import Component
from flavorwatch.ledger.parts import live_parts
from flavorwatch.ledger.records import AmendmentRecord, ComponentsRecord, CorrectionRecord
from flavorwatch.method.corrections import Integration
from flavorwatch.method.loading import parse_method
from flavorwatch.method.results import CompoundSignal, CompoundStatus
from flavorwatch.processing.arrival import Arrival, Purpose
from flavorwatch.processing.importing import add_sheet, load_sheet
from flavorwatch.processing.measuring import Measurement
from flavorwatch.processing.processing_method import ProcessingMethod
from flavorwatch.readers.paths import stamp_of

START = datetime(2027, 3, 1)
TAINT_S = 150.0
PICK = st.integers(0, 5)
VIEWS = {
    "runs": "run_id, sample_id, role, flags, excluded, sheet, export_of, listed",
    "compounds": "run_id, compound, amount, flags",
    "checks": "run_id, verdict",
    "gates": "sample_id, gate, met OR NULL, reason",
    "sample_compounds": "sample_id, compound, amount",
}


def mostly(usual, *others):
    return st.sampled_from([usual] * 3 * len(others) + list(others))


def measurement(run, number, minute):
    def signal(name, area):
        if not area:
            return CompoundSignal(name, CompoundStatus.NOT_DETECTED, noise=1.0)
        return CompoundSignal(name, CompoundStatus.FOUND, None, 80.0, area, area, 50.0, 1.0)

    signals = signal("nonyl acetate", 1e6 * run.standard), signal("linalool", 2e4 * run.amount)
    findings = () if run.standard else (Finding(Flag.INTERNAL_STANDARD_MISSING, "None."),)
    analysis = Analysis(240, 40.0, 160.0, 5e3, findings=findings, signals=signals)
    at, signature = START + timedelta(minutes=minute), Signature(number, 240, (0.0,), 0.0, 0.0)
    peaks = tuple(
        Component(rt_s, 2e5, 6e5, 3.0, 500.0, (int(rt_s), int(rt_s) + 15), (1e5, 1e5))
        for rt_s in (50.0, 65.0, 100.0, 140.0, *[TAINT_S] * run.tainted)
    )
    components = ComponentsRecord(str(run.tainted), peaks, (40.0, 160.0), (35.0, 300.0), 100.0)
    measured = Measurement(
        at, run.dated, None, None, True, None, analysis, b"", signature, b"scans"
    )
    return replace(measured, components=components)


class Mishaps(RuleBasedStateMachine):
    operations = shipped = 0
    open_ledger, has_log = Ledger, True

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.ledger, self.notes = self.open_ledger(self.folder / "ledger"), Notes()
        self.minute, self.version, self.limit, self.is_tightened = 0, 0, 80, False
        self.steps = 0
        self.numbers, self.sheets, self.late, self.files = count(1), [], [], {}
        for level in 10, 100:
            self.inject("calibration", level, f"std{level}")
        for role in "qc", "sample", "sample", "qc":
            self.inject(role, 50)

    def teardown(self):
        self.ledger.close()
        shutil.rmtree(self.folder)

    @property
    def processing(self):
        text = SPECIFIED.replace("max = 80", f"max = {self.limit}").replace("min = 5\n", "")
        return ProcessingMethod(parse_method(f"drift_limit_s = {20 + self.version}\n{text}", ""))

    def pick(self, number, role="sample"):
        """Return one of the latest injections of a role, if there is any."""
        runs = [run for run in self.notes.injections if self.notes.role(run) in role.split()]
        return runs[-1 - number % len(runs)] if runs else None

    def save_sheet(self):
        known = {"qc": 50, "sample": ""}
        lines = [
            f"{r.file},{r.sample_id},{r.role},{known.get(r.role, r.sample_id[3:])},{r.dilution}"
            for r in self.notes.rows
        ]
        self.notes.ever_qcs |= {row.file for row in self.notes.rows if row.role == "qc"}
        path = self.folder / "day.csv"
        path.write_text("\n".join(["file,sample_id,role,linalool,dilution", *lines]))
        os.utime(path, (next(self.numbers),) * 2)
        self.sheets.append(load_sheet(path))
        with self.ledger.writer.change("test", "a sheet") as change:
            add_sheet(change, self.sheets[-1])

    def inject(self, role, amount, sample_id=None, *, standard=1, fate="arrives", tainted=False):
        name, self.minute = f"v{next(self.numbers):03}", self.minute + 20
        if fate != "unlisted":
            self.notes.rows.append(Row(name, sample_id or name, role))
            self.save_sheet()
        run = Injection(
            name, self.minute, amount, standard, fate != "undated", 0, 0, tainted=tainted
        )
        self.late.append(run)
        if fate != "late":
            self.a_late_file_arrives(0)

    def export(self, run, folder, minute):
        (path := self.folder / folder / f"{run.name}.mzML").parent.mkdir(exist_ok=True)
        path.write_text(str(number := next(self.numbers)))
        os.utime(path, (number, number))
        sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
        position = next(n for n, each in enumerate(self.notes.injections) if each is run)
        measured = measurement(run, position, minute)
        arrival = Arrival(path, stamp_of(path), sha256, self.processing, measured)
        self.files.setdefault(id(run), []).append(arrival)
        self.ledger.writer.record([arrival], "test", "a file")

    def run_id(self, run):
        return self.files[id(run)][0].run_id

    @rule(
        amount=mostly(50, 70, 90),
        standard=mostly(1, 0, 2),
        fate=mostly("arrives", "late", "unlisted", "undated"),
        sample_id=st.sampled_from([None, "A", "B"]),
        closed=st.booleans(),
        tainted=mostly(False, True),
    )
    def a_sample_is_run(self, amount, standard, fate, sample_id, closed, tainted):
        self.inject("sample", amount, sample_id, standard=standard, fate=fate, tainted=tainted)
        if closed:
            self.inject("qc", 50)

    @rule(amount=mostly(50, 30), fate=mostly("arrives", "late", "undated"))
    def a_qc_is_run(self, amount, fate):
        self.inject("qc", amount, fate=fate)

    @precondition(lambda self: self.late)
    @rule(number=PICK)
    def a_late_file_arrives(self, number):
        run = self.late.pop(-1 - number % len(self.late))
        if all(run.name != other.name for other in self.notes.injections):
            run.version, run.limit = self.version, self.limit
            self.notes.injections.append(run)
            self.export(run, "runs", run.minute)

    @rule(number=PICK, hours=st.sampled_from([0, -5, 5]))
    def a_run_is_exported_again(self, number, hours):
        if run := self.pick(number, "sample qc"):
            self.export(run, f"again{next(self.numbers)}", run.minute + 60 * hours)

    @rule(number=PICK, to_a_listed_name=st.booleans())
    def a_file_is_renamed(self, number, to_a_listed_name):
        taken = {run.name for run in self.notes.injections}
        free = [row.file for row in self.notes.rows if row.file not in taken]
        if run := self.pick(number):
            run.name = free[-1] if free and to_a_listed_name else f"w{next(self.numbers)}"
            arrivals = self.files[id(run)]
            arrivals[:] = [
                replace(a, path=a.path.rename(a.path.with_stem(run.name))) for a in arrivals
            ]
            self.ledger.writer.record(arrivals, "test", "a file")

    @rule(number=PICK, edit=st.sampled_from(["delete", "rename", "dilute"]))
    def the_sheet_is_saved_again(self, number, edit):
        if rows := [row for row in self.notes.rows if row.role != "calibration"]:
            row = rows[-1 - number % len(rows)]
            if edit == "delete":
                self.notes.rows.remove(row)
            elif edit == "rename":
                row.sample_id = f"S{next(self.numbers)}"
            elif row.role == "sample":
                row.dilution = 3 - row.dilution
            self.save_sheet()

    @rule(number=PICK, edit=st.sampled_from(["exclude", "exclude a qc", "rename", "dilute"]))
    def a_run_is_amended(self, number, edit):
        if run := self.pick(number, "qc" if "qc" in edit else "sample"):
            if edit == "rename":
                run.amended_id = f"S{next(self.numbers)}"
            elif edit == "dilute":
                run.dilution = 1.2 * (run.dilution or 1)
            else:
                run.excluded = not run.excluded
            given = {"sample_id": run.amended_id, "excluded": run.excluded}
            values = {"dilution": run.dilution} if run.dilution else {}
            self.ledger.amend(self.run_id(run), reason="test", values=values, **given)

    @rule(number=PICK, decision=st.sampled_from(["hold", "release", "automatic"]))
    def a_person_decides(self, number, decision):
        notes = self.notes
        if run := self.pick(number):
            sample_id = notes.sample_id(run)
            with suppress(UserError):
                getattr(self.ledger, decision)(sample_id, reason="test")
                (notes.held.add if decision == "hold" else notes.held.discard)(sample_id)
                for each in notes.runs(sample_id):
                    each.held = decision == "hold"
                if decision != "hold":
                    # A hold that has followed its injections away ends with the word on them.
                    notes.held = set(filter(notes.runs, notes.held))
                notes.released.pop(sample_id, None)
                if decision == "release":
                    notes.released[sample_id] = notes.amounts(sample_id), notes.faults(sample_id)
                if notes.signed is not None:
                    notes.signed[sample_id] = notes.amounts(sample_id) * (decision == "release")

    @rule(number=PICK, amount=st.sampled_from([None, 30, 50, 90]))
    def a_peak_is_integrated_by_hand(self, number, amount):
        if run := self.pick(number, "sample qc"):
            run.integrated = amount
            _, signal = measurement(replace(run, amount=amount or 0), 0, 0).analysis.signals
            integration = Integration(replace(signal, integrated_by="test"), "m/z 71", "test")
            with self.ledger.writer.change("test", "integrated") as change:
                change.put(self.run_id(run), CorrectionRecord((integration,) * bool(amount)))
                change.relabel([self.run_id(run)])

    @precondition(lambda self: self.steps >= 30)
    @rule(number=PICK)
    def the_lab_asks_for_signatures_or_a_person_signs(self, number):
        notes = self.notes
        if notes.signed is None:
            notes.signed = {}
            notes.spared = {sample_id: notes.amounts(sample_id) for sample_id in self.shipping()}
            self.ledger.set_sign_off("every_lot", reason="test")
            self.a_sample_is_run(50, 1, "arrives", None, closed=True, tainted=False)
        elif run := self.pick(number):
            with suppress(UserError):
                self.ledger.sign(sample_id := notes.sample_id(run))
                notes.signed[sample_id] = notes.amounts(sample_id)

    @precondition(lambda self: self.steps > 25)
    @rule(number=PICK, withdraw=mostly(False, True))
    def the_lab_names_a_reference_or_a_person_accepts_a_taint(self, number, withdraw):
        notes = self.notes
        with suppress(UserError):
            if notes.accepted is None:
                self.ledger.set_references(self.run_id(notes.injections[2]))
                notes.accepted = set()
                self.a_sample_is_run(50, 1, "arrives", None, closed=True, tainted=True)
            elif run := self.pick(number):
                self.ledger.accept(self.run_id(run), TAINT_S, reason="test", withdraw=withdraw)
                (notes.accepted.discard if withdraw else notes.accepted.add)(notes.sample_id(run))

    @rule(tighter=st.booleans())
    def the_method_is_changed(self, tighter):
        self.is_tightened |= tighter
        self.version, self.limit = self.version + (not tighter), 60 if tighter else self.limit

    @rule(number=PICK)
    def a_run_is_reprocessed(self, number):
        if run := self.pick(number, "sample qc"):
            run.version, run.limit = self.version, self.limit
            arrivals = self.files[id(run)]
            arrivals[:] = [replace(each, processing=self.processing) for each in arrivals]
            again = [replace(each, purpose=Purpose.READ_AGAIN) for each in arrivals]
            self.ledger.writer.record(again, "test", "reprocessed")

    @rule(minutes=st.sampled_from([-50, -300, 400, 1600]))
    def the_clock_jumps(self, minutes):
        self.minute += minutes

    @precondition(lambda self: self.has_log and self.steps % 10 == 5)
    @rule()
    def the_last_commit_is_lost_and_the_ledger_repaired(self):
        self.save_sheet()
        live_parts(self.ledger.layout)[-1].path.unlink()
        self.notes.has_gap = True
        self.nothing_ships_that_the_gates_forbid()
        self.ledger.repair()
        self.notes.has_gap = False

    @precondition(lambda self: self.steps == 25)
    @invariant()
    def another_order_gives_the_same_views(self):
        """A person's decisions and a tightened limit rightly depend on when they came."""
        with self.ledger.current() as state:
            said = *state.records(AmendmentRecord), *state.records(CorrectionRecord)
            amendments = [(each.key, each.body) for each in said]
        things = [*self.sheets, *(arrival for each in self.files.values() for arrival in each)]
        with self.open_ledger(self.folder / f"other{next(self.numbers)}") as other:
            for thing in random.Random(len(things)).sample(things, len(things)):
                if isinstance(thing, Arrival):
                    other.writer.record([thing], "test", "a file")
                    continue
                with other.writer.change("test", "a sheet") as change:
                    add_sheet(change, thing)
            with other.writer.change("test", "amended") as change:
                for run_id, amendment in amendments:
                    change.put(run_id, amendment)
                    change.relabel([run_id])
            assert self.views(other) == self.views(self.ledger)

    def shipping(self):
        rows = self.ledger.sql("SELECT sample_id FROM samples WHERE may_ship").fetchall()
        return [sample_id for (sample_id,) in rows]

    def views(self, ledger):
        decided = self.ledger.sql("SELECT key FROM history WHERE kind = 'decision'").fetchall()
        timeless = "gate <> 'hold' AND NOT list_contains(?, sample_id)"
        timeless += " AND gate <> 'specification'" * self.is_tightened
        return {
            view: ledger.sql(
                f"SELECT {columns} FROM {view}"
                f" WHERE {timeless if view == 'gates' else 'true'} ORDER BY ALL",
                [["", *(key for (key,) in decided)]] * (view == "gates"),
            ).fetchall()
            for view, columns in VIEWS.items()
        }

    @invariant()
    def nothing_ships_that_the_gates_forbid(self):
        if not self.notes.has_gap:
            self.steps += 1
            compact(self.ledger.layout, time.time() + 1000)
        Mishaps.operations += 1
        for sample_id in self.shipping():
            Mishaps.shipped += 1
            assert not (gates := self.notes.forbidding(sample_id)), f"{sample_id} ships: {gates}"

    @precondition(lambda self: self.steps % 4 == 0)
    @invariant()
    def nothing_is_left_that_should_have_followed(self):
        with self.ledger.writer.rehearsal() as change:
            runs = change.state.runs.since()
            change.relabel(run.run_id for run in runs)
            change.reconsider(runs)
            for sample_id in change.state.samples.all():
                change.state.grounds.make_due(sample_id)
            change.settle()
            assert change.state.staged() == []
