"""Everything that a run's own scans say, before any sample sheet or calibration."""

from dataclasses import dataclass

from flavorwatch.chromatography.peak import Peak
from flavorwatch.flags import Finding
from flavorwatch.method.results import Alkane, CompoundSignal


@dataclass(frozen=True, slots=True)
class Analysis:
    """The peaks, compounds and faults of one run.

    `background` is the total ion trace's median baseline, in counts. `retention_shift_s` is the
    typical drift from the method's times. `alkanes` is empty unless the run looks like a ladder.
    `fingerprint[m]` is the share of the total ion current at nominal mass `m`. `mass_offset` is
    what was taken off every m/z of the full scans, where the mass axis had drifted.
    `profile_area` is the total ion area that area percents are shares of, which leaves out all
    before `solvent_until_s`.
    """

    scan_count: int
    start_s: float
    end_s: float
    background: float
    retention_shift_s: float | None = None
    findings: tuple[Finding, ...] = ()
    peaks: tuple[Peak, ...] = ()
    signals: tuple[CompoundSignal, ...] = ()
    alkanes: tuple[Alkane, ...] = ()
    fingerprint: tuple[float, ...] = ()
    mass_offset: float = 0.0
    profile_area: float | None = None
    solvent_until_s: float | None = None

    @property
    def compounds(self) -> tuple[CompoundSignal, ...]:
        """The method's compounds, in its order."""
        return self.signals
