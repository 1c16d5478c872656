"""A lot as each of its customers sees it."""

from dataclasses import replace

from flavorwatch.errors import UserError
from flavorwatch.ledger.outcomes import Gate, GateName, Verdict
from flavorwatch.ledger.records import SampleRecord
from flavorwatch.method.specification import name_key
from flavorwatch.tables.text import suggestion


def for_customer(sample: SampleRecord, customer: str) -> SampleRecord:
    """Return a sample as if it went to one of its customers alone, with no word of the others."""
    own = [each for each in sample.shipments if name_key(each.customer) == name_key(customer)]
    if not own:
        hint = suggestion(customer, sample.customers) if sample.customers else "Correct the sheet."
        raise UserError(f"The sheet does not send this lot to {customer!r}. {hint}")
    if len(sample.shipments) == 1:
        return sample
    shipment = own[0]
    theirs = Gate(GateName.SPECIFICATION, shipment.specification is Verdict.PASS, shipment.reason)
    gates = tuple(theirs if gate.name is theirs.name else gate for gate in sample.gates)
    unmet = [gate.reason for gate in gates if not gate.met]
    return replace(
        sample,
        shipments=(shipment,),
        specification=shipment.specification,
        conformities=tuple(
            each for each in sample.conformities if each.customer in (None, shipment.customer)
        ),
        gates=gates,
        may_ship=not unmet,
        reason=sample.reason if sample.may_ship else " ".join(unmet) or shipment.reason,
    )
