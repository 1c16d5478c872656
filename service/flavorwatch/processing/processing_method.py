"""What is applied to a run: a method, models, and the rules for reading names and times."""

from collections import Counter
from dataclasses import dataclass
from datetime import tzinfo

from flavorwatch.errors import UserError
from flavorwatch.method.definition import Method
from flavorwatch.method.loading import load_method
from flavorwatch.scoring.bundle import Bundle, load_bundle
from flavorwatch.scoring.shipped import find_bundle
from flavorwatch.scoring.suitability import why_unsuited
from flavorwatch.settings import Settings


@dataclass(frozen=True)
class ProcessingMethod:
    """With no method and no bundles, a run still gets its peaks and checks.

    A `carried` method came with a bundle, and was not asked for by name.
    """

    method: Method | None = None
    bundles: tuple[Bundle, ...] = ()
    name_patterns: tuple[str, ...] = ()
    zone: tzinfo | None = None
    carried: bool = False
    keeps_scans: bool = True


def load_processing_method(settings: Settings, *, for_past_runs: bool = False) -> ProcessingMethod:
    """Load bundles, and the method that is named or that they carry. They must suit each other.

    Past runs have methods of their own, so for them only a method that is named is checked.
    """
    loaded = map(load_bundle, map(find_bundle, settings.models))
    bundles = tuple({bundle.version: bundle for bundle in loaded}.values())
    for name, count in Counter(bundle.name for bundle in bundles).items():
        if count > 1:
            raise UserError(f"Two different models are called {name!r}. Apply only one of them.")
    carried = next((bundle.method for bundle in bundles if bundle.method), None)
    method = load_method(settings.method) if settings.method else carried
    for bundle in bundles if settings.method or not for_past_runs else ():
        if reason := why_unsuited(bundle, method):
            raise UserError(reason)
    keeps_scans = 0 not in (settings.keep_scans_gb, settings.keep_scans_days)
    patterns, zone = settings.name_patterns, settings.timezone
    return ProcessingMethod(method, bundles, patterns, zone, not settings.method, keeps_scans)
