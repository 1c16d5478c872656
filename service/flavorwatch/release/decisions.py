"""A person's hold or release, laid over a sample's checklist."""

from dataclasses import replace

from flavorwatch.ledger.outcomes import Gate, GateName, Release
from flavorwatch.ledger.records import DecisionRecord, SampleRecord
from flavorwatch.ledger.state import LedgerState
from flavorwatch.wording import sentence

# Nobody's word makes a sample meet a specification.
_FOR_A_PERSON = GateName.IDENTITY, GateName.COMPLETE, GateName.QC, GateName.SOUND, GateName.SCREEN


def injections_of(state: LedgerState, sample_id: str) -> list[str]:
    """Return every run that a hold on a sample covers: excluded ones and second exports too."""
    runs = state.runs.of_sample(sample_id)
    return sorted(run.run_id for run in runs if run.sample_id == sample_id)


def holds_on(state: LedgerState, sample_id: str) -> dict[str, DecisionRecord]:
    """Return the holds that were put on a sample's injections under other names."""
    names = {
        name
        for run_id in injections_of(state, sample_id)
        for (name,) in state.rows("SELECT sample_id FROM held WHERE run_id = ?", run_id)
    }
    return {name: state.get(DecisionRecord, name) for name in sorted(names - {sample_id})}


def decided(state: LedgerState, sample_id: str, sample: SampleRecord) -> SampleRecord:
    """Apply the holds on a sample, and its release if nothing has changed since that was given."""
    decision = state.find(DecisionRecord, sample_id) or DecisionRecord(None, "", "", "")
    holds = [
        sentence(f"{each.hold} (as {name})") for name, each in holds_on(state, sample_id).items()
    ]
    gates, remarks = {gate.name: gate for gate in sample.gates}, []
    passed = gates[GateName.QC].reason
    if decision.release is Release.RELEASED and decision.basis == sample.basis:
        remarks = [passed := f"Released by {decision.who}: {decision.reason}"]
        gates |= _overridden(sample, decision)
        sample = replace(sample, release=Release.RELEASED)
    else:
        holds += [sentence(decision.hold)] if decision.hold else []
        if decision.release is Release.RELEASED:
            remarks = [
                f"The release by {decision.who} has lapsed, as its numbers or gates changed."
            ]
    if holds:
        gates[GateName.HOLD] = Gate(GateName.HOLD, False, " ".join(holds))
        sample = replace(sample, release=Release.HELD)
    others = (
        gate.reason for gate in gates.values() if not gate.met and gate.name is not GateName.HOLD
    )
    unmet = [*holds, *others]
    opening = ["May not ship:"] if sample.release is Release.RELEASED else []
    reason = " ".join([*opening, *unmet, *remarks]) if unmet else passed
    return replace(sample, gates=tuple(gates.values()), reason=reason, may_ship=not unmet)


def _overridden(sample: SampleRecord, decision: DecisionRecord) -> dict[GateName, Gate]:
    unmet = {g.name: g.reason for g in sample.gates if not g.met and g.name in _FOR_A_PERSON}
    unmet |= {GateName.HOLD: decision.overrides} if decision.overrides else {}
    by = f"Overridden by {decision.who}: {decision.reason}"
    return {
        name: Gate(name, True, f"{sentence(why)} {sentence(by)}", overridden=True)
        for name, why in unmet.items()
    }
