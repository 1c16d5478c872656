"""The gates, stated again in short and from a lab's own notes. It shares no code with the product.

It says only what forbids shipping. The product may wait for more than this.
"""

from dataclasses import dataclass, field

DAY_MIN = 24 * 60


@dataclass
class Injection:
    """One vial's run as its first file tells it. `name` is that file's name now."""

    name: str
    minute: int
    amount: float
    standard: float
    dated: bool
    version: int
    limit: float
    amended_id: str | None = None
    dilution: float | None = None
    excluded: bool = False
    held: bool = False
    integrated: float | None = None
    tainted: bool = False


@dataclass
class Row:
    file: str
    sample_id: str
    role: str
    dilution: float = 1


@dataclass
class Notes:
    """`released` has the amounts and the faults that a person saw when releasing each sample.

    `signed` has the amounts that were signed for, once the lab has asked for signatures, and
    `spared` those that could ship by then.
    """

    rows: list[Row] = field(default_factory=list)
    injections: list[Injection] = field(default_factory=list)
    held: set[str] = field(default_factory=set)
    released: dict[str, tuple] = field(default_factory=dict)
    ever_qcs: set[str] = field(default_factory=set)
    signed: dict[str, list] | None = None
    spared: dict[str, list] = field(default_factory=dict)
    # The lots whose taint a person has accepted, once the lab has references.
    accepted: set[str] | None = None
    has_gap: bool = False

    def row(self, run):
        return next((row for row in self.rows if row.file == run.name), None)

    def role(self, run):
        if row := self.row(run):
            return row.role
        return "lost qc" if run.name in self.ever_qcs and not run.amended_id else "sample"

    def sample_id(self, run):
        return run.amended_id or (row.sample_id if (row := self.row(run)) else run.name)

    def runs(self, sample_id):
        own = (run for run in self.injections if self.sample_id(run) == sample_id)
        return [run for run in own if self.role(run) == "sample"]

    def amounts(self, sample_id):
        return [self.amount(run) for run in self.runs(sample_id) if self.counts(run)]

    def amount(self, run):
        row = self.row(run)
        return (
            (run.integrated or run.amount)
            / run.standard
            * (run.dilution or (row.dilution if row else 1))
        )

    def counts(self, run):
        return run.standard and not run.excluded

    def faults(self, sample_id):
        """Return the gates that a person could override, and that the sample does not meet."""
        runs = [run for run in self.runs(sample_id) if self.counts(run)]
        # An earlier run may have given way to a later one, so the last is the one to ask about.
        last = max(runs, key=lambda run: (run.minute, run.name), default=None)
        if last is None:
            return {"sound"}
        closing = self._closing_qc(last)
        found = {
            "identity": closing and not self.row(last) and not last.amended_id,
            "complete": self._lacks_a_run(sample_id, last),
            "qc": not (closing and self._vouches(closing, last)),
            "sound": last.standard > 1.7,
            "screen": self.accepted is not None
            and sample_id not in self.accepted
            and any(run.tainted for run in runs),
        }
        return {gate for gate, is_unmet in found.items() if is_unmet}

    def forbidding(self, sample_id):
        """Return the gates that forbid a sample to ship."""
        runs, faults = self.runs(sample_id), self.faults(sample_id)
        seen_amounts, seen_faults = self.released.get(sample_id, ((), set()))
        last = max(filter(self.counts, runs), key=lambda run: (run.minute, run.name), default=None)
        signed = [*(self.signed or {}).get(sample_id, ()), *self.spared.get(sample_id, ())]
        # A release counts as a signature, also if it came before the rule.
        signed += seen_amounts
        is_released = last and self.amount(last) in seen_amounts and faults <= seen_faults
        found = {
            "specification": not last or self.amount(last) > last.limit,
            "hold": sample_id in self.held or any(run.held for run in runs),
            "sign_off": self.signed is not None and not (last and self.amount(last) in signed),
            "ledger": self.has_gap,
        }
        return (set() if is_released else faults) | {gate for gate in found if found[gate]}

    def _closing_qc(self, run):
        qcs = (qc for qc in self.injections if self.role(qc) == "qc" and not qc.excluded)
        later = (qc for qc in qcs if (qc.minute, qc.name) > (run.minute, run.name))
        return min(later, key=lambda qc: (qc.minute, qc.name), default=None)

    def _vouches(self, qc, run):
        row = self.row(run)
        return (
            qc.standard == 1
            and abs(self.amount(qc) / 50 - 1) <= 0.15
            and qc.version == run.version
            and run.dated
            and qc.dated
            and 0 < qc.minute - run.minute <= DAY_MIN
            and not (row and self.rows.index(self.row(qc)) < self.rows.index(row))
        )

    def _lacks_a_run(self, sample_id, last):
        there = {run.name: run for run in self.injections}
        replicates = [row for row in self.rows if row.sample_id == sample_id]
        after = self.rows[self.rows.index(row) :] if (row := self.row(last)) else []
        qcs = [row for row in after if row.role == "qc"][:1]
        moved_in = sum(not self.row(run) for run in self.runs(sample_id))
        unrun = sum(row.file not in there for row in replicates) > moved_in
        failed = (run for run in self.runs(sample_id) if self.row(run) and not run.standard)
        return unrun or any(r.file not in there for r in qcs) or any(not r.excluded for r in failed)
