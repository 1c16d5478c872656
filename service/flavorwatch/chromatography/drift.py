"""How far a run's peaks stand from their expected times, at and between its landmarks."""

from dataclasses import dataclass, field

import numpy as np

from flavorwatch.arrays import Floats, Ints

# Seconds by which the shift of a steady run may change in a second, beyond an offset or a stretch.
STEADY_BEND = 0.003
# The share of its time by which a peak moves between ordinary runs.
USUAL_SHARE = 0.005
MANY_LANDMARKS = 5
# A time that was typed to a tenth of a minute may be this far out.
ROUNDING_S = 3.5


@dataclass(frozen=True)
class Drift:
    """The shifts of the landmarks at their expected times. Without landmarks, drift is unknown.

    `corrects` is false if they only show that the drift is too small to measure.
    `decisive` says that chance cannot explain them.
    `contested` says that the peaks fit a shifted pattern at least as well as an unshifted one.
    `unsure` are the owners that would have a peak if the drift were less even.
    """

    owners: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    times_s: Floats = field(default_factory=lambda: np.empty(0))
    shifts_s: Floats = field(default_factory=lambda: np.empty(0))
    corrects: bool = False
    bend: float = STEADY_BEND
    scatter_s: float | None = None
    decisive: bool = False
    contested: bool = False
    unsure: frozenset[int] = frozenset()

    @property
    def has_moved(self) -> bool:
        """Whether most landmarks stand further off than they do in ordinary runs."""
        moved = np.count_nonzero(abs(self.shifts_s) > USUAL_SHARE * self.times_s)
        return self.corrects and 2 * int(moved) > self.times_s.size

    def predict(self, owners: Ints, times_s: Floats) -> tuple[Floats, Floats]:
        """Return shifts and their uncertainties. Only a lone landmark vouches for itself."""
        count = self.times_s.size
        if not self.corrects:
            return np.zeros(times_s.size), np.zeros(times_s.size)
        if count == 1:
            return np.full(times_s.size, self.shifts_s[0]), abs(
                self.shifts_s * (times_s / self.times_s - 1)
            )
        after = np.searchsorted(self.times_s, times_s)
        before = after - 1
        after += self.owners[after.clip(max=count - 1)] == owners
        inside = (before >= 0) & (after < count)
        left, right = np.where(before >= 0, before, after), np.where(after < count, after, before)
        left_s, right_s = abs(times_s - self.times_s[left]), abs(times_s - self.times_s[right])
        share = left_s / np.maximum(left_s + right_s, 1e-9)
        shifts_s = self.shifts_s[left] * (1 - share) + self.shifts_s[right] * share
        low_s, high_s = np.where(inside, 0, self._onward_s(left, times_s))
        distance_s = np.where(inside, share * right_s / 2, left_s)
        return shifts_s + (low_s + high_s) / 2, (high_s - low_s) / 2 + self.bend * distance_s

    def _onward_s(self, last: Ints, times_s: Floats) -> Floats:
        """Bound the further shift past the last landmark: an offset, a stretch or the trend."""
        last_s, shifts_s = self.times_s[last], self.shifts_s[last]
        beyond_s = times_s - last_s
        onward_s = [np.zeros(times_s.size), shifts_s * beyond_s / last_s]
        if self.times_s.size >= MANY_LANDMARKS:
            back_s = np.clip(last_s - beyond_s, self.times_s[0], self.times_s[-1])
            rise_s = shifts_s - np.interp(back_s, self.times_s, self.shifts_s)
            onward_s.append(rise_s * abs(beyond_s) / np.maximum(abs(last_s - back_s), 1.0))
        return np.array([np.min(onward_s, axis=0), np.max(onward_s, axis=0)])

    def tolerance_s(self, time_s: float) -> float:
        """Return how far from its corrected time a narrow peak may lie."""
        usual_s = USUAL_SHARE * time_s
        return usual_s if self.scatter_s is None else min(3 * self.scatter_s, usual_s)


def search_range_s(time_s: float, limit_s: float | None = None) -> float:
    """Return how far landmarks are sought: well past the drift limit, so as to see it passed."""
    return 2 * max(drift_limit_s(time_s), limit_s or 0)


def drift_limit_s(time_s: float, limit_s: float | None = None) -> float:
    """Return the drift that a run is allowed: `limit_s`, or a default."""
    return limit_s or max(0.03 * time_s, 12.0)
