"""A model's record against true values. `status` shows it, and so it needs no NumPy."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Agreement:
    """Figures over `count` pairs. One that does not apply, or lacks pairs, is None.

    `bias` is the mean of predicted less true. `coverage` is the share of true values within their
    intervals or prediction sets. `alert` is a sentence if the model should not be trusted as it is.
    """

    count: int
    bias: float | None = None
    rmse: float | None = None
    r: float | None = None
    accuracy: float | None = None
    coverage: float | None = None
    alert: str | None = None

    def __str__(self) -> str:
        patterns = {
            "bias": "bias {:+z.3g}",
            "rmse": "RMSE {:.3g}",
            "r": "r = {:z.2f}",
            "accuracy": "{:.0%} right",
            "coverage": "coverage {:.0%}",
        }
        known = ((pattern, getattr(self, name)) for name, pattern in patterns.items())
        figures = [pattern.format(value) for pattern, value in known if value is not None]
        return ", ".join([f"{self.count} true value{'s' * (self.count != 1)}", *figures])
