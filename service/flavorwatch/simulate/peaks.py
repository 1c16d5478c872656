"""What a simulated sample holds: the truth that a test or the demo compares results with."""

import math
from dataclasses import dataclass

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.simulate.spectra import Spectrum, alkane_spectrum, invented_spectrum

_HALF_HEIGHT_WIDTH_IN_SIGMAS = math.sqrt(8 * math.log(2))


@dataclass(frozen=True)
class TruePeak:
    """One compound's peak, with its apex at exactly `rt_s` and `height` on the total ion trace.

    `width_s` is the width at half height before tailing. `tailing` is the tail's time constant
    in standard deviations: 0 is Gaussian, 1 is a clear tail, and below 0 it fronts. Without a
    `spectrum` (relative abundance by m/z), one is invented from the name.
    """

    name: str
    rt_s: float
    height: float
    width_s: float = 3.0
    tailing: float = 0.0
    spectrum: Spectrum | None = None

    @property
    def ion_shares(self) -> Spectrum:
        """Each ion's share of the total ion trace, strongest first."""
        spectrum = self.spectrum or invented_spectrum(self.name)
        total = sum(spectrum.values())
        return {mz: spectrum[mz] / total for mz in sorted(spectrum, key=lambda mz: -spectrum[mz])}

    @property
    def area(self) -> float:
        """The area on the total ion trace, in count seconds."""
        times_s = self.rt_s + self.width_s * (1 + abs(self.tailing)) * np.linspace(-10, 10, 4001)
        return float(np.trapezoid(self.counts_at(times_s), times_s))

    def counts_at(self, times_s: Floats) -> Floats:
        """Return the total ion counts, as an exponential-Gaussian hybrid."""
        sigmas = (times_s - self.rt_s) / self.width_s * _HALF_HEIGHT_WIDTH_IN_SIGMAS
        spread = np.maximum(2 + self.tailing * sigmas, 1e-9)
        return self.height * np.exp(-(sigmas**2) / spread)


def alkane_ladder(
    first: int = 8, last: int = 20, *, start_s: float = 60.0, step_s: float = 42.0
) -> tuple[TruePeak, ...]:
    """Return n-alkanes named C8, C9 and so on, a little closer together as they grow."""
    return tuple(
        TruePeak(
            f"C{carbons}",
            start_s + step_s * (carbons - first) * (1 - 0.004 * (carbons - first)),
            height=1e6,
            spectrum=alkane_spectrum(carbons),
        )
        for carbons in range(first, last + 1)
    )
