"""How alike mass spectra are."""

import numpy as np

from flavorwatch.arrays import Floats


def similarity(spectra: Floats, others: Floats) -> Floats:
    """Return the cosine, from 0 to 1, of each row of `spectra` with each row of `others`.

    Columns are nominal masses. Heavy and minor ions say more of a compound than its base peak
    does, so counts are weighted by their mass and then have their square root taken.
    """
    return _unit_rows(spectra) @ _unit_rows(others).T


def _unit_rows(spectra: Floats) -> Floats:
    weighted = np.sqrt(spectra * np.arange(spectra.shape[1]))
    return np.asarray(weighted / np.linalg.norm(weighted, axis=1, keepdims=True).clip(min=1e-30))
