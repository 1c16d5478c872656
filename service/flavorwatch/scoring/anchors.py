"""Corrections to a model's values, from samples that its present users have rated."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from flavorwatch.scoring.inputs import Part, label_key


class Correction(Part):
    """What to add to a value, and the half width of its interval afterwards."""

    offset: float
    margin: NonNegativeFloat


class Anchors(Part):
    """A rating is `slope` times the model's output, plus the offset of the sample's batch.

    `batches` is keyed by the `label_key` of a batch's name, and has "" for a sample that names
    none. `other` is for a season or a panel in which nothing was rated.
    """

    count: PositiveInt
    slope: PositiveFloat
    batches: dict[str, Correction]
    other: Correction

    def correction(self, batch: str) -> Correction:
        return self.batches.get(label_key(batch), self.other)
