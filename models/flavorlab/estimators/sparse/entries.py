"""The sparse models, by name."""

from collections.abc import Collection

from flavorlab.estimators.entry import ModelEntry, Task
from flavorlab.estimators.sparse.criteria import Criterion
from flavorlab.estimators.sparse.first import FirstToEnter
from flavorlab.estimators.sparse.penalized import PenalizedRegression
from flavorlab.estimators.sparse.stepwise import StepwiseRegression

RIDGE_SHARES = (0.0, 0.25, 0.5, 0.75)
CHOSEN_BY = {
    Criterion.CV: "cross-validation",
    Criterion.LOO: "leave-one-out from the hat matrix",
    Criterion.AIC: "AIC",
    Criterion.BIC: "BIC",
}


def sparse_entries(
    criteria: Collection[Criterion] = tuple(Criterion), first: int = 5, *, log: bool = False
) -> tuple[ModelEntry, ...]:
    """Return each path under each criterion, the lasso's first few, and stepwise regression."""
    return (
        *(_penalized(share, criterion, log) for share in RIDGE_SHARES for criterion in criteria),
        ModelEntry(
            f"lasso-first-{first}",
            Task.REGRESSION,
            f"The lasso, stopped at {first} variables",
            lambda seed: FirstToEnter(first, log),
        ),
        ModelEntry(
            "stepwise",
            Task.REGRESSION,
            "Two-way stepwise regression by BIC",
            lambda seed: StepwiseRegression(log),
        ),
    )


def _penalized(ridge_share: float, criterion: Criterion, log: bool) -> ModelEntry:
    name = f"elastic-net-{100 * ridge_share:.0f}" if ridge_share else "lasso"
    kind = f"Elastic net with {ridge_share:.0%} ridge" if ridge_share else "The lasso"
    return ModelEntry(
        name if criterion is Criterion.CV else f"{name}-{criterion}",
        Task.REGRESSION,
        f"{kind}, its penalty by {CHOSEN_BY[criterion]}",
        lambda seed: PenalizedRegression(ridge_share, criterion, seed, log),
    )


ENTRIES = sparse_entries()
