"""Which m/z values count as one ion."""

# Hydrogen makes organic ions heavier than their nominal mass, so a bin reaches further up.
BIN_BELOW = 0.35


def nominal_mass(mz: float) -> int:
    """Return the whole mass whose bin holds an m/z."""
    return int(mz + BIN_BELOW)


def mz_window(mz: float, tolerance: float | None = None) -> tuple[float, float]:
    """Return the m/z range that counts as an ion: its nominal mass's bin, or `tolerance` around."""
    if tolerance is not None:
        return mz - tolerance, mz + tolerance
    return nominal_mass(mz) - BIN_BELOW, nominal_mass(mz) + 1 - BIN_BELOW
