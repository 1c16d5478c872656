"""Every named model, gathered from the `entries` module of each family in this package."""

from functools import cache
from importlib import import_module
from pathlib import Path

from sklearn.base import BaseEstimator

from flavorlab.estimators.entry import ModelEntry, Task
from flavorwatch.errors import UserError


@cache
def entries(task: Task) -> dict[str, ModelEntry]:
    """Return a task's models by name. One name may serve both tasks, as `default` does."""
    families = sorted(path.parent.name for path in Path(__file__).parent.glob("*/entries.py"))
    modules = [import_module(f"{__package__}.{family}.entries") for family in families]
    return {e.name: e for module in modules for e in module.ENTRIES if e.task is task}


def find_entry(name: str, task: Task) -> ModelEntry:
    """Return the model that a user named."""
    known = entries(task)
    if entry := known.get(name.strip().lower()):
        return entry
    raise UserError(f"There is no {task} model '{name}'. Choose from: {', '.join(sorted(known))}.")


def estimator(name: str, *, classes: bool = False, seed: int = 0) -> BaseEstimator:
    """Return an unfitted scikit-learn estimator by its `--model` name. It takes raw rows."""
    return find_entry(name, Task.CLASSIFICATION if classes else Task.REGRESSION).build(seed)
