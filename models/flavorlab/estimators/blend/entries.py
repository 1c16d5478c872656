"""The registry's entry for the default regressor."""

from flavorlab.estimators.blend.regressor import DefaultRegressor
from flavorlab.estimators.entry import ModelEntry, Task

ENTRIES = (
    ModelEntry(
        "default",
        Task.REGRESSION,
        "A Gaussian process blended with a sparse regression, extra trees and boosting",
        DefaultRegressor,
    ),
)
