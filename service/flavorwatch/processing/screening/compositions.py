"""A run's components, between the ledger's records and the screen's functions."""

from dataclasses import replace

import numpy as np

from flavorwatch.ledger.components import Component
from flavorwatch.ledger.encoding import digest_of
from flavorwatch.ledger.records import ComponentsRecord, RunRecord
from flavorwatch.ledger.state import LedgerState
from flavorwatch.screening.composition import Composition, PureComponent


def record_of(found: Composition) -> ComponentsRecord:
    """Return a run's components as they are recorded."""
    components = tuple(map(stored, found.components))
    record = ComponentsRecord(None, components, found.span_s, found.mz_range or (), found.faintest)
    return replace(record, resolved=digest_of(record))


def stored(pure: PureComponent) -> Component:
    """Return a component with five digits on its tallest ion. More would only fill the disk."""
    decimals = max(4 - int(np.log10(max(pure.counts))), 0)
    counts = np.round(pure.counts, decimals).clip(min=10.0**-decimals)
    return Component(
        round(pure.rt_s, 3),
        round(pure.height, decimals),
        round(pure.area, decimals),
        round(pure.width_s, 3),
        round(pure.signal_to_noise, 1),
        pure.mz,
        tuple(counts.tolist()),
    )


def pure(each: Component) -> PureComponent:
    """Return the part of a component that came from the scans."""
    return PureComponent(
        each.rt_s, each.height, each.area, each.width_s, each.signal_to_noise, each.mz, each.counts
    )


def composition_of(record: ComponentsRecord) -> Composition:
    """Return a run as its scans gave it."""
    (first_s, last_s), mz_range = record.span_s, record.mz_range
    return Composition(
        tuple(pure(each) for each in record.components if not each.parted),
        (first_s, last_s),
        (mz_range[0], mz_range[1]) if mz_range else None,
        record.faintest,
    )


def compounds_in(state: LedgerState, run: RunRecord, composition: Composition) -> dict[str, int]:
    """Return which component each of the method's found compounds is."""
    compounds = state.method(run.method).compounds if run.method else ()
    quantifiers = {each.name: each.quantifier_mz for each in compounds}
    indices = {
        each.compound: composition.index_at(each.rt_s, quantifiers[each.compound])
        for each in run.compounds
        if each.rt_s and each.compound in quantifiers
    }
    return {name: index for name, index in indices.items() if index is not None}


def with_standard(composition: Composition, named: dict[str, int], name: str | None) -> Composition:
    """Return a composition whose sizes are against a compound, if that was found."""
    return replace(composition, internal_standard=named.get(name or ""))
