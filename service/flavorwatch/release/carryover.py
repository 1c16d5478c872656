"""Whether a blank holds enough of a compound to matter to a sample."""

import math
from collections.abc import Sequence

from flavorwatch.method.definition import Method
from flavorwatch.method.responses import QUANTITATION_NOISES
from flavorwatch.method.results import CompoundResult


def contaminants(
    method: Method, blank: Sequence[CompoundResult], sample: Sequence[CompoundResult]
) -> dict[str, float]:
    """Return the blank's level as a percentage of the sample's, where that is over the limit.

    Internal standards are added on purpose, and a trace too small to quantify is let pass.
    """
    in_sample = {each.compound: each for each in sample if each.compound not in method.standards}
    percents = {
        result.compound: _percent(result, in_sample[result.compound])
        for result in blank
        if result.compound in in_sample
        and (result.signal_to_noise or math.inf) >= QUANTITATION_NOISES
    }
    return {name: share for name, share in percents.items() if share > method.blank_limit_percent}


def _percent(blank: CompoundResult, sample: CompoundResult) -> float:
    """Take the worse of two ratios: a response may be curved, and a blank may lack its standard."""
    pairs = [(blank.height, sample.height)]
    if blank.unit == sample.unit:
        pairs.append((blank.amount, sample.amount))
    return max((100 * part / whole for part, whole in pairs if part and whole), default=0.0)
