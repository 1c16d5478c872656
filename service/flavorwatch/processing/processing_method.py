"""What is applied to a run: a method, models, and the rules for reading names and times."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from pathlib import Path
from typing import NamedTuple, Self

from flavorwatch.errors import UserError
from flavorwatch.method.definition import Method
from flavorwatch.method.loading import load_method
from flavorwatch.samples.methods import Assignment, method_key
from flavorwatch.scoring.bundle import Bundle, load_bundle
from flavorwatch.scoring.shipped import find_bundle
from flavorwatch.scoring.suitability import why_unsuited
from flavorwatch.settings import Settings, split_model
from flavorwatch.wording import listing


class Route(NamedTuple):
    """A method that a run may go to, with its models. An `earlier` one must be named by a sheet."""

    method: Method
    bundles: tuple[Bundle, ...] = ()
    earlier: bool = False


@dataclass(frozen=True)
class ProcessingMethod:
    """With no method and no bundles, a run still gets its peaks and checks.

    A `carried` method came with a bundle, and was not asked for by name. Where `method` was chosen
    or is yet to be, `offered` has all that it may be. A blank may be `shared_by` several of them.
    """

    method: Method | None = None
    bundles: tuple[Bundle, ...] = ()
    name_patterns: tuple[str, ...] = ()
    zone: tzinfo | None = None
    carried: bool = False
    keeps_scans: bool = True
    offered: tuple[Route, ...] = ()
    shared_by: tuple[Method, ...] = ()

    @property
    def routes(self) -> tuple[Route, ...]:
        """The methods that a run may go to."""
        return self.offered or ((Route(self.method, self.bundles),) if self.method else ())

    @property
    def named(self) -> list[Method]:
        """The methods that were asked for by name."""
        return [] if self.carried else [each.method for each in self.routes if not each.earlier]

    @property
    def model_names(self) -> list[str]:
        """The names of the models of all the methods."""
        bundles = *self.bundles, *(bundle for each in self.routes for bundle in each.bundles)
        return list(dict.fromkeys(bundle.name for bundle in bundles))

    def under(self, routes: Sequence[Route], assignment: Assignment) -> Self:
        """Return what is applied to a run that has been assigned among some methods."""
        method, bundles, _ = next(
            (each for each in routes if each.method.name == assignment.own), (None, (), False)
        )
        shared = tuple(each.method for each in routes if each.method.name in assignment.sharing)
        return replace(
            self, method=method, bundles=bundles, offered=tuple(routes), shared_by=shared
        )

    def bare(self) -> Self:
        """Return the rules for names and times alone."""
        return replace(self, method=None, bundles=(), offered=(), shared_by=())


def load_processing_method(settings: Settings, *, for_past_runs: bool = False) -> ProcessingMethod:
    """Load bundles, and the methods that are named or that they carry. They must suit each other.

    Past runs have methods of their own, so for them only a method that is named is checked.
    """
    methods = _load_methods(settings.method)
    models = [
        (_method_named(prefix, model, methods) if prefix else None, load_bundle(find_bundle(model)))
        for prefix, model in map(split_model, settings.models)
    ]
    keeps_scans = 0 not in (settings.keep_scans_gb, settings.keep_scans_days)
    rules = ProcessingMethod(
        None, (), settings.name_patterns, settings.timezone, not methods, keeps_scans
    )
    if len(methods) > 1:
        meant = [(_methods_of(bundle, own, methods), bundle) for own, bundle in models]
        routes = (Route(m, _distinct(b for own, b in meant if m in own)) for m in methods)
        return replace(rules, offered=tuple(routes))
    bundles = _distinct(bundle for _, bundle in models)
    method = next(filter(None, (*methods, *(bundle.method for bundle in bundles))), None)
    for bundle in bundles if methods or not for_past_runs else ():
        if reason := why_unsuited(bundle, method):
            raise UserError(reason)
    return replace(rules, method=method, bundles=bundles)


def _load_methods(paths: Sequence[Path]) -> list[Method]:
    """Return methods in the order of their names, by which a sheet must be able to tell them."""
    loaded: dict[str, tuple[Method, Path]] = {}
    for path in paths:
        method = load_method(path)
        first, where = loaded.setdefault(method_key(method.name), (method, path))
        if first != method:
            raise UserError(
                f"{where} and {path} are both called {method.name!r}. Give one of them, or give "
                "each a name of its own."
            )
    return sorted((method for method, _ in loaded.values()), key=lambda method: method.name)


def _method_named(name: str, model: str, methods: Sequence[Method]) -> Method:
    for method in methods:
        if method_key(method.name) == method_key(name):
            return method
    given = listing(method.name for method in methods) or "none"
    raise UserError(
        f"The model {model} is for the method {name!r}, which is not among those given ({given}). "
        "Give it with --method, or correct the name."
    )


def _methods_of(bundle: Bundle, stated: Method | None, methods: Sequence[Method]) -> list[Method]:
    """Return the method that a model was given for or trained under, or else all that it suits."""
    trained = [each for each in methods if bundle.method and bundle.method.name == each.name]
    meant = [stated] if stated else trained or methods
    if suited := [method for method in meant if not why_unsuited(bundle, method)]:
        return suited
    raise UserError(str(why_unsuited(bundle, meant[0])))


def _distinct(loaded: Iterable[Bundle]) -> tuple[Bundle, ...]:
    bundles = tuple({bundle.version: bundle for bundle in loaded}.values())
    for name, count in Counter(bundle.name for bundle in bundles).items():
        if count > 1:
            raise UserError(f"Two different models are called {name!r}. Apply only one of them.")
    return bundles
