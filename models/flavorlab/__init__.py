"""Builds, compares and explains the models that flavorwatch scores. Names load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flavorlab.data.source import Source as Source
    from flavorlab.estimators.blend.regressor import DefaultRegressor as DefaultRegressor
    from flavorlab.estimators.classifiers.committee import DefaultClassifier as DefaultClassifier
    from flavorlab.estimators.registry import estimator as estimator
    from flavorlab.training.adaptation.adapt import adapt as adapt
    from flavorlab.training.adaptation.picking import pick as pick
    from flavorlab.training.api import train as train

_MODULES = {
    "train": "training.api",
    "adapt": "training.adaptation.adapt",
    "pick": "training.adaptation.picking",
    "Source": "data.source",
    "DefaultRegressor": "estimators.blend.regressor",
    "DefaultClassifier": "estimators.classifiers.committee",
    "estimator": "estimators.registry",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULES})
