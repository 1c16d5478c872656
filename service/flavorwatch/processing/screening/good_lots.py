"""The good lots of a method or a product: which they are, which count, and whom they are for."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from flavorwatch.digests import digest
from flavorwatch.flags import faults
from flavorwatch.ledger.components import GoodLot
from flavorwatch.ledger.records import GoldStandardRecord, ReferenceRecord, RunRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.screens import blank_before, resolved_as
from flavorwatch.ledger.state import LedgerState
from flavorwatch.release.requirements import name_key, products_in
from flavorwatch.samples.sheet import Role
from flavorwatch.wording import listing


class Choice(NamedTuple):
    """The key of a run's gold standard, or the reason for none, which `is_fault` if one is due."""

    key: str | None = None
    reason: str | None = None
    is_fault: bool = False


def key_of(method_name: str | None, product: str | None) -> str:
    """Return the key of a set of references."""
    return digest(method_name, name_key(product or ""))


def product_of(run: RunSummary) -> str | None:
    """Return the product that the sheet gives for a run."""
    return min(products_in([run.values]), default=None)


def choose(standards: Mapping[str, GoldStandardRecord], run: RunSummary) -> Choice:
    """Choose the references of a run's product, or else those that are for all of its method."""
    applying = {
        key: each.references.product
        for key, each in standards.items()
        if each.references.method_name == run.method_name
        and run.at >= (each.references.since or run.at)
    }
    product = product_of(run)
    for key in key_of(run.method_name, product), key_of(run.method_name, None):
        if key in applying:
            return Choice(key)
    if not applying:
        return Choice()
    others = listing(sorted(map(str, applying.values())))
    if product:
        return Choice(reason=f"There are references for {others}, but none for {product!r}.")
    own = (
        key for key in sorted(applying) if (run.export_of or run.run_id) in standards[key].run_ids
    )
    if key_as_reference := next(own, None):
        return Choice(key_as_reference)
    # As with specifications, a method for one product alone need not be told which it is.
    if len(applying) == 1:
        return Choice(min(applying))
    reason = f"it names no product, and there are references for {others}. Fill in the sheet"
    return Choice(reason=reason, is_fault=True)


def gold_standard_of(state: LedgerState, references: ReferenceRecord) -> GoldStandardRecord:
    """Return a person's good lots as they stand now. A second export gives way to the first."""
    lots, runs = {}, {}
    for lot in references.lots:
        run = state.runs.find(lot.run_id)
        if run is None:
            lots[lot.run_id] = replace(lot, left_out="its records were lost")
            continue
        run = state.runs.get(run.export_of) if run.export_of else run
        record = state.get(RunRecord, run.run_id)
        reason = _why_left_out(state, references, lot, run, record)
        lots[run.run_id] = replace(lot, run_id=run.run_id, left_out=reason)
        runs[run.run_id] = run, record
    counted = [runs[key] for key in sorted(runs) if not lots[key].left_out]
    blanks = sorted({blank for run, _ in counted if (blank := blank_before(state, run))})
    standards = Counter(internal_standard_of(state, record) for _, record in counted)
    standard = next((name for name, _ in standards.most_common(1)), None)
    facts = (
        [(resolved_as(state, run.run_id), places_of(record)) for run, record in counted],
        [resolved_as(state, blank) for blank in blanks],
    )
    return GoldStandardRecord(
        replace(references, lots=tuple(lots[key] for key in sorted(lots))),
        digest(facts, standard),
        tuple(blanks),
        standard,
        max((run.at for run, _ in runs.values()), default=None),
    )


def internal_standard_of(state: LedgerState, run: RunRecord) -> str | None:
    """Return the first of the internal standards of a run's method."""
    method = state.method(run.method) if run.method else None
    return (
        next((c.name for c in method.compounds if method.is_standard(c)), None) if method else None
    )


def places_of(run: RunRecord) -> object:
    """Return all that decides which of a run's components are the method's compounds."""
    return run.method, [(each.compound, each.rt_s) for each in run.compounds]


def _why_left_out(
    state: LedgerState,
    references: ReferenceRecord,
    lot: GoodLot,
    run: RunSummary,
    record: RunRecord,
) -> str | None:
    product = product_of(run)
    reasons = {
        "it was refused": not run.was_read,
        "it was excluded": run.excluded,
        f"it is a {run.role}": run.role not in (Role.SAMPLE, Role.QC),
        f"it is now called {run.sample_id}": lot.sample_id not in (None, run.sample_id),
        f"it is no longer of {lot.product}": lot.product
        and name_key(lot.product) != name_key(product or ""),
        "it is now under another method": run.method_name != references.method_name,
        f"it is flagged {listing(each.flag for each in faults(record.findings))}": faults(
            record.findings
        ),
        "it has not been resolved into components": not resolved_as(state, run.run_id),
    }
    return next((reason for reason, applies in reasons.items() if applies), None)
