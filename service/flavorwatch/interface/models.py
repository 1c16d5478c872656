"""Scoring with a bundle, with no ledger."""

from os import PathLike, fspath

from flavorwatch.scoring import bundle
from flavorwatch.scoring.shipped import find_bundle


def load_bundle(name: str | PathLike[str]) -> bundle.Bundle:
    """Read and verify a shipped bundle by its name, or any bundle by its folder."""
    return bundle.load_bundle(find_bundle(fspath(name)))
