"""The inputs that a model takes from a ledger's runs."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from flavorlab.data.choices import FeatureSet
from flavorlab.data.ledger import LedgerRun
from flavorwatch.arrays import Floats
from flavorwatch.errors import UserError
from flavorwatch.method.definition import Compound, Method
from flavorwatch.method.results import CompoundStatus
from flavorwatch.scoring.inputs import Input, Quantity
from flavorwatch.scoring.readings import read_features
from flavorwatch.tables.names import compound_key
from flavorwatch.tables.text import suggestion
from flavorwatch.wording import listing

# A compound is taken as an amount if this share of its peaks have one.
_CALIBRATED_SHARE = 0.8


def run_inputs(
    runs: Sequence[LedgerRun],
    features: FeatureSet,
    method: Method | None,
    bench: Sequence[Input],
    ignore: Collection[str],
) -> tuple[tuple[Input, ...], Floats, list[str]]:
    """Return the inputs worth having, each run's values of them, and notes on the others."""
    if features is FeatureSet.COMPOUNDS and method:
        analytes = [compound for compound in method.compounds if not method.is_standard(compound)]
        offered = [_compound_input(compound, runs) for compound in analytes]
    else:
        masses = range(max(len(run.features.fingerprint) for run in runs))
        offered = [Input(name=f"m/z {mz}", quantity=Quantity.FINGERPRINT, mz=mz) for mz in masses]
    keys = {key for each in offered for key in each.keys}
    if unknown := [name for name in ignore if compound_key(name) not in keys]:
        hint = suggestion(unknown[0], (each.name for each in offered))
        raise UserError(f"--ignore {unknown[0]!r} is not an input. {hint}")
    # A bench value takes the place of the compound of its name.
    dropped = {compound_key(name) for name in (*ignore, *(each.name for each in bench))}
    inputs = [*(each for each in offered if dropped.isdisjoint(each.keys)), *bench]
    rows = np.array([_row(inputs, run) for run in runs]).reshape(len(runs), -1)
    useful = (np.isnan(rows).mean(axis=0) <= 0.5) & np.nan_to_num(rows).any(axis=0)
    if not useful.any():
        raise UserError("None of the inputs was found in these runs. Check the method's times.")
    idle = [e.name for e, use in zip(inputs, useful, strict=True) if not use and e.mz is None]
    notes = [f"Never detected or mostly unmeasured, so not used: {listing(idle)}."] if idle else []
    return tuple(inputs[index] for index in np.flatnonzero(useful)), rows[:, useful], notes


def _compound_input(compound: Compound, runs: Sequence[LedgerRun]) -> Input:
    found = [
        result
        for run in runs
        for result in run.features.compounds
        if result.compound == compound.name and result.status is CompoundStatus.FOUND
    ]
    units = Counter(result.unit for result in found if result.amount is not None)
    if units and units.total() >= _CALIBRATED_SHARE * len(found):
        return Input(name=compound.name, quantity=Quantity.AMOUNT, unit=units.most_common()[0][0])
    standard = compound.internal_standard
    return Input(name=compound.name, quantity=Quantity.HEIGHT, relative_to=standard)


def _row(inputs: Sequence[Input], run: LedgerRun) -> Floats:
    try:
        return read_features(inputs, run.features).values
    except ValueError as error:
        raise UserError(f"{run.file_name}: {error}") from error
