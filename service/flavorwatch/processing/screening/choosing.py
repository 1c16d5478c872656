"""What people decide for the screen: the good lots, the libraries, and what does no harm."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from flavorwatch.digests import digest
from flavorwatch.errors import UserError
from flavorwatch.ledger.components import GoodLot
from flavorwatch.ledger.records import (
    AcceptanceRecord,
    AdoptionRecord,
    AmendmentRecord,
    GoldStandardRecord,
    LibraryRecord,
    ReferenceRecord,
    ScreenRecord,
)
from flavorwatch.ledger.screens import gold_standards
from flavorwatch.ledger.state import LedgerState
from flavorwatch.libraries.search import Library
from flavorwatch.processing.change import Change
from flavorwatch.processing.lookup import runs_named
from flavorwatch.processing.screening.against_references import acceptances_of, blanks_of, learnt
from flavorwatch.processing.screening.examining import ExaminedRun
from flavorwatch.processing.screening.good_lots import key_of, product_of
from flavorwatch.processing.screening.past_runs import past_runs
from flavorwatch.processing.screening.picking import component_at
from flavorwatch.release.requirements import name_key
from flavorwatch.samples.sheet import Role
from flavorwatch.screening.gold_standard import FEWEST_REFERENCES, learn
from flavorwatch.screening.screen import screen
from flavorwatch.tables.text import suggestion
from flavorwatch.wording import listing

# To accept a trace is not to accept any amount of it.
_TIMES_THE_ACCEPTED = 3.0
# Leaving out one reference at a time would take minutes for a hundred of them.
_FOLDS = 5


def set_references(
    change: Change,
    names: Sequence[str],
    product: str | None,
    limit_percent: float | None,
    since: datetime | None,
) -> list[str]:
    """Make some runs the good lots of their method, in place of any others, and say how it went."""
    if not names:
        raise UserError("No references are named. Give the runs or samples of some good lots.")
    _check_percent(limit_percent, "--limit")
    state, product = change.state, " ".join((product or "").split()) or None
    lots: defaultdict[str | None, dict[str, GoodLot]] = defaultdict(dict)
    for run in (run for name in names for run in runs_named(state, name)):
        amendment = state.find(AmendmentRecord, run.run_id)
        is_stated = run.listed or (amendment and amendment.sample_id)
        lot = GoodLot(run.run_id, run.sample_id if is_stated else None, product_of(run))
        lots[run.method_name][run.run_id] = replace(lot, was_calibrant=run.role is Role.CALIBRATION)
    for method_name, own in lots.items():
        chosen = tuple(own[run_id] for run_id in sorted(own))
        references = ReferenceRecord(method_name, product, chosen, limit_percent)
        _check_product(state, references)
        change.screens.set_references(key_of(method_name, product), references, since)
    change.settle_runs()
    standards = [state.get(GoldStandardRecord, key_of(name, product)) for name in lots]
    notes = [note for gold in standards for note in _notes(change, gold)]
    if spared := change.screens.spared:
        notes.append(
            f"{spared} older runs are screened only if their lot's verdict changes. If some of "
            "those lots are still in stock, repeat this with --since and the date of the oldest."
        )
    return notes


def withdraw_references(change: Change, product: str | None, method_name: str | None) -> None:
    """Withdraw one set of references."""
    sets = {key: gold.references for key, gold in gold_standards(change.state).items()}
    key = key_of(method_name, product)
    chosen = (
        [key]
        if method_name and key in sets
        else [
            key
            for key, each in sets.items()
            if name_key(each.product or "") == name_key(product or "")
            and method_name in (None, each.method_name)
        ]
    )
    if len(chosen) != 1:
        there = listing(sorted(map(_title, sets.values())))
        raise UserError(
            f"There are references for {there}. Choose one set, by --product and --method-name."
            if sets
            else "There are no references to withdraw. `flavorwatch reference set` names some."
        )
    earlier = change.state.get(ReferenceRecord, chosen[0])
    change.screens.set_references(chosen[0], ReferenceRecord(earlier.method_name, earlier.product))


def accept(
    change: Change,
    name: str,
    rt_s: float,
    mz: int | None,
    *,
    for_good: bool,
    most_percent: float | None,
    withdraw: bool,
) -> None:
    """Accept an unexpected component, or withdraw every acceptance that covers it."""
    _check_percent(most_percent, "--up-to")
    state = change.state
    run, component = component_at(state, name, rt_s, mz, unexpected=True)
    record = state.get(ScreenRecord, run.run_id)
    key, own = str(record.gold_standard), (component.rt_s, component.base_mz)
    found = next(each for each in record.unexpected if (each.rt_s, each.base_mz) == own)
    if withdraw:
        covering = acceptances_of(state, key, run.sample_id, found, component)
        if not covering:
            raise UserError(f"Nobody has accepted the component at {component.rt_s:.1f} s.")
        for each, acceptance in covering.items():
            change.put(each, replace(acceptance, withdrawn=True))
    else:
        if most_percent and most_percent < found.size_percent:
            raise UserError(f"Its size is {found.size_percent:g}%. Give --up-to at least that.")
        sample_id = None if for_good else run.sample_id
        aligned = replace(component, rt_s=found.aligned_rt_s, accepted_by=None)
        most = most_percent or round(_TIMES_THE_ACCEPTED * found.size_percent, 6)
        change.put(
            digest(key, sample_id, run.run_id, own),
            AcceptanceRecord(key, sample_id, run.run_id, aligned, most, change.author.who),
        )
    screens = state.records(ScreenRecord)
    change.screens.redo(s.key for s in screens if s.body.unexpected and s.body.gold_standard == key)


def use_library(change: Change, name: str, library: LibraryRecord) -> None:
    """Record a library or its withdrawal, and have the recent runs' components named again."""
    if library != change.state.find(LibraryRecord, name):
        change.put(name, library)
    change.screens.redo_in_turn(past_runs(change.state).due)


def _check_product(state: LedgerState, references: ReferenceRecord) -> None:
    """Refuse a misspelt product, whose references would screen no lot."""
    adopted = state.find(AdoptionRecord, references.method_name or "")
    versions = {state.runs.get(lot.run_id).method for lot in references.lots}
    methods = map(state.method, filter(None, (*versions, adopted.method if adopted else None)))
    known = {lot.product for lot in references.lots if lot.product}
    known.update(product for method in methods for product in method.all_products)
    if (product := references.product) and known and name_key(product) not in map(name_key, known):
        raise UserError(
            f"Neither the method nor these lots' sheets name the product {product!r}. "
            f"{suggestion(product, sorted(known))}"
        )


def _check_percent(percent: float | None, option: str) -> None:
    if percent is not None and not 0 < percent < math.inf:
        raise UserError(f"{option} is a size in percent. Give a number above 0.")


def _title(references: ReferenceRecord) -> str:
    method = f"method {references.method_name}" if references.method_name else "runs with no method"
    return f"{references.product} ({method})" if references.product else method


def _odd_ones(state: LedgerState, gold: GoldStandardRecord) -> Iterator[str]:
    """Screen each reference against the others, since a taint in one would pass in every lot."""
    runs = [state.runs.get(run_id) for run_id in gold.run_ids]
    lots = [ExaminedRun(state, run, Library([])).against(gold.internal_standard) for run in runs]
    blanks = blanks_of(state, gold)
    others = [
        learn([lot for index, lot in enumerate(lots) if index % _FOLDS != fold], blanks)
        for fold in range(_FOLDS)
    ]
    limit = gold.references.limit_percent
    for index, run in enumerate(runs):
        if odd := screen(lots[index], others[index % _FOLDS], limit_percent=limit).unexpected:
            times = listing((f"{each.component.rt_s:.1f}" for each in odd), 3)
            yield (
                f"{run.source.file_name} differs from the other references at {times} s. "
                "Check that it is a good lot: what it holds will pass in every lot."
            )


def _notes(change: Change, gold: GoldStandardRecord) -> Iterator[str]:
    state, references = change.state, gold.references
    left_out = [
        f"{state.runs.get(lot.run_id).source.file_name} is left out: {lot.left_out}."
        for lot in references.lots
        if lot.left_out
    ]
    if not gold.run_ids:
        raise UserError(f"{left_out[0]} That leaves no reference. Name sound runs of good lots.")
    yield from left_out
    standard = learnt(state, gold)
    for index in standard.unlike:
        name = state.runs.get(gold.run_ids[index]).source.file_name
        yield f"{name} lacks most of the others' peaks, and is not learnt from. Is it this product?"
    of = gold.internal_standard or "the whole signal"
    yield (
        f"{standard.references} references for {_title(references)}. An unexpected component "
        f"counts from {references.limit_percent or standard.limit_percent:.2g}% of {of}."
    )
    if standard.too_few:
        yield (
            f"That is too few references to judge by: name {FEWEST_REFERENCES} or more, and 20 if "
            "the lots vary. Lots are screened all the same."
        )
    yield from _odd_ones(state, gold) if not standard.too_few else ()
    products = {name_key(lot.product): lot.product for lot in references.lots if lot.product}
    if len(products.keys() | {name_key(references.product or "")} - {""}) > 1:
        named = listing(sorted(products.values()))
        yield f"Their sheets call them {named}. What is in any of them will pass in every lot."
