"""The good lots of a method or a product: which they are, which count, and whom they are for."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import mode
from typing import NamedTuple

from flavorwatch.digests import digest
from flavorwatch.flags import faults
from flavorwatch.ledger.components import GoodLot
from flavorwatch.ledger.records import GoldStandardRecord, ReferenceRecord, RunRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.screens import blank_before, has_full_scans, resolved_as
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
    """Choose the references of a run's product, or else those that are for all of its method.

    References that were reprocessed under another method serve both, until that has its own.
    """
    keys: dict[str, str] = {}
    for key, gold in sorted(standards.items()):
        chosen = gold.references
        is_own = key == key_of(run.method_name, chosen.product)
        if is_own or chosen.method_name == run.method_name:
            name = name_key(chosen.product or "")
            keys[name] = key if is_own else keys.get(name, key)
    product = product_of(run)
    if own := keys.get(name_key(product or "")) or keys.get(""):
        return Choice(own)
    if not keys:
        return Choice()
    others = listing(sorted(str(standards[key].references.product) for key in keys.values()))
    if product:
        return Choice(reason=f"There are references for {others}, but none for {product!r}.")
    # As with specifications, a method for one product alone need not be told which it is.
    for key in keys.values():
        if len(keys) == 1 or (run.export_of or run.run_id) in standards[key].run_ids:
            return Choice(key)
    reason = f"it names no product, and there are references for {others}. Fill in the sheet"
    return Choice(reason=reason, is_fault=True)


def gold_standard_of(state: LedgerState, references: ReferenceRecord) -> GoldStandardRecord:
    """Return a person's good lots as they stand now, under the method that most of them have."""
    lots, runs = {}, {}
    for lot in references.lots:
        if run := state.runs.find(lot.run_id):
            run = state.runs.get(run.export_of) if run.export_of else run
            runs[run.run_id] = run, state.get(RunRecord, run.run_id)
            reason = _why_left_out(state, lot, *runs[run.run_id])
            lots[run.run_id] = replace(lot, run_id=run.run_id, left_out=reason)
        else:
            lots[lot.run_id] = replace(lot, left_out="its records were lost")
    counted = [runs[key] for key in sorted(runs) if not lots[key].left_out]
    method_name = mode([run.method_name for run, _ in counted] or [references.method_name])
    standard = mode([internal_standard_of(state, record) for _, record in counted] or [None])
    blanks = sorted({blank for run, _ in counted if (blank := blank_before(state, run))})
    facts = [
        (
            resolved_as(state, run.run_id),
            [c.rt_s for c in record.compounds if c.compound == standard],
        )
        for run, record in counted
    ]
    return GoldStandardRecord(
        replace(references, method_name=method_name, lots=tuple(lots[key] for key in sorted(lots))),
        digest(facts, [resolved_as(state, blank) for blank in blanks], standard),
        tuple(blanks),
        standard,
        max((run.at for run, _ in runs.values()), default=None),
    )


def internal_standard_of(state: LedgerState, run: RunRecord) -> str | None:
    """Return the first of the internal standards of a run's method."""
    if not run.method:
        return None
    method = state.method(run.method)
    return next((each.name for each in method.compounds if method.is_standard(each)), None)


def _why_left_out(
    state: LedgerState, lot: GoodLot, run: RunSummary, record: RunRecord
) -> str | None:
    flags = listing(each.flag for each in faults(record.findings))
    is_other_product = name_key(lot.product or "") not in ("", name_key(product_of(run) or ""))
    roles = Role.SAMPLE, Role.QC, *([Role.CALIBRATION] * lot.was_calibrant)
    reasons = {
        "it was refused": not run.was_read,
        "it was excluded": run.excluded,
        f"it is a {run.role}": run.role not in roles,
        f"it is now called {run.sample_id}": lot.sample_id not in (None, run.sample_id),
        f"it is no longer of {lot.product}": is_other_product,
        f"it is flagged {flags}": flags,
        "it has not been resolved into components": not resolved_as(state, run.run_id),
        "it has selected ions only, and no full scans": not has_full_scans(state, run.run_id),
    }
    return next((reason for reason, applies in reasons.items() if applies), None)
