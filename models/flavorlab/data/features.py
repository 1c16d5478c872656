"""The inputs that a model takes from a ledger's runs."""

from collections import Counter
from collections.abc import Collection, Sequence
from statistics import median

import numpy as np

from flavorlab.data.choices import FeatureSet
from flavorlab.data.ledger import LedgerRun
from flavorwatch.arrays import Floats
from flavorwatch.errors import UserError
from flavorwatch.method.definition import Compound, Method
from flavorwatch.method.results import CompoundStatus
from flavorwatch.scoring.gain import NoiseLevel, log_gain, peak_noises
from flavorwatch.scoring.inputs import Input, Quantity
from flavorwatch.scoring.readings import read_features
from flavorwatch.tables.names import compound_key
from flavorwatch.tables.text import suggestion
from flavorwatch.wording import listing

# A compound is taken as an amount if this share of its peaks have one.
_CALIBRATED_SHARE = 0.8
_LEAST_GAIN_FACTOR = 1.4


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
        offered = [compound_input(compound, method, runs) for compound in analytes]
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
    rows = np.array([run_row(inputs, run) for run in runs]).reshape(len(runs), -1)
    useful = (np.isnan(rows).mean(axis=0) <= 0.5) & np.nan_to_num(rows).any(axis=0)
    if not useful.any():
        raise UserError("None of the inputs was found in these runs. Check the method's times.")
    idle = [e.name for e, use in zip(inputs, useful, strict=True) if not use and e.mz is None]
    notes = [f"Never detected or mostly unmeasured, so not used: {listing(idle)}."] if idle else []
    return tuple(inputs[index] for index in np.flatnonzero(useful)), rows[:, useful], notes


def noise_level(inputs: Sequence[Input], runs: Sequence[LedgerRun]) -> NoiseLevel | None:
    """Return the runs' usual noise under the peaks that are taken raw, if there are any."""
    raw = {compound_key(each.name) for each in inputs if each.is_raw}
    noises = [peak_noises(run.features.compounds) for run in runs]
    found = {key: [own[key] for own in noises if key in own] for key in sorted(raw)}
    if not (usual := {key: median(values) for key, values in found.items() if values}):
        return None
    changes = [abs(log_gain(usual, run.features.compounds)) for run in runs]
    limit = max(1.25 * np.quantile(changes, 0.95), np.log(_LEAST_GAIN_FACTOR))
    return NoiseLevel(usual=usual, limit=limit)


def compound_input(compound: Compound, method: Method, runs: Sequence[LedgerRun]) -> Input:
    """Return a compound's amount if it is calibrated, or else its height over any standard's."""
    found = [
        result
        for run in runs
        for result in run.features.compounds
        if result.compound == compound.name and result.status is CompoundStatus.FOUND
    ]
    units = Counter(result.unit for result in found if result.amount is not None)
    if units and units.total() >= _CALIBRATED_SHARE * len(found):
        return Input(name=compound.name, quantity=Quantity.AMOUNT, unit=units.most_common()[0][0])
    standard = compound.internal_standard or min(method.standards, default=None)
    return Input(name=compound.name, quantity=Quantity.HEIGHT, relative_to=standard)


def run_row(inputs: Sequence[Input], run: LedgerRun) -> Floats:
    """Return a run's value of each input, as the daemon reads them."""
    try:
        return read_features(inputs, run.features).values
    except ValueError as error:
        raise UserError(f"{run.file_name}: {error}") from error
