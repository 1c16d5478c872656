"""The service beside the GC-MS: files in, peaks, amounts and predictions out.

These names are the Python interface. Each is imported when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flavorwatch.errors import DamagedLedgerError, RefusedError, UserError
    from flavorwatch.interface.ledger import Ledger
    from flavorwatch.interface.models import load_bundle
    from flavorwatch.interface.runs import analyse, load_method, read_run

__version__ = "0.2.0"
__all__ = [
    "DamagedLedgerError",
    "Ledger",
    "RefusedError",
    "UserError",
    "analyse",
    "load_bundle",
    "load_method",
    "read_run",
]

_MODULES = {
    **dict.fromkeys(["DamagedLedgerError", "RefusedError", "UserError"], "errors"),
    **dict.fromkeys(["analyse", "load_method", "read_run"], "interface.runs"),
    "Ledger": "interface.ledger",
    "load_bundle": "interface.models",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'flavorwatch' has no attribute {name!r}")
    return getattr(import_module(f"flavorwatch.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
