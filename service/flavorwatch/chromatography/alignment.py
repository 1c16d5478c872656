"""A run's drift from expected retention times, read from its own landmark peaks.

Each expected peak may have several matches, or none. The landmarks are the chain of matches whose
shifts change smoothly enough to be far likelier than chance, and far likelier than any rival chain.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from flavorwatch.arrays import Floats, Ints, Mask
from flavorwatch.chromatography.drift import (
    MANY_LANDMARKS,
    STEADY_BEND,
    USUAL_SHARE,
    Drift,
    drift_limit_s,
    search_range_s,
)
from flavorwatch.jit import kernel

# How shifts may vary: scatter in peak widths, change per second beyond an offset or a stretch,
# the log odds against such a run, and the fewest landmarks that can show it.
_DRIFT_KINDS = (
    (0.2, STEADY_BEND, 0.0, 1),
    (0.6, STEADY_BEND, 2.5, 1),
    (0.2, 0.015, 3.0, 4),
    (0.2, 0.05, 5.0, 4),
    (0.2, 0.15, 8.0, 8),
)
_DECISIVE_LOG_ODDS = 3.0
_DECISIVE_RATIO = 1.3
_MOSTLY = 0.7


@dataclass(frozen=True)
class Matches:
    """Peaks that could be expected ones, in order of `expected_s`.

    `owners` numbers the expected peaks. `chance` is how many peaks a second would match as well.
    `sought` counts the expected peaks, where most of them having no match speaks against the rest.
    """

    owners: Ints
    expected_s: Floats
    observed_s: Floats
    widths_s: Floats
    chance: Floats
    sought: int = 0

    @classmethod
    def from_rows(cls, rows: Sequence[tuple[int, float, float, float, float]], sought: int) -> Self:
        """Gather matches that are given as rows of the first five fields."""
        owners, expected_s, observed_s, widths_s, chance = np.reshape(rows, (-1, 5)).T.copy()
        return cls(owners.astype(np.int64), expected_s, observed_s, widths_s, chance, sought)

    @property
    def usual_s(self) -> Floats:
        """How far each peak may move with no drift to speak of."""
        return np.maximum(self.widths_s, USUAL_SHARE * self.expected_s)

    def unshifted(self, members: Ints) -> Mask:
        """Say which of these matches stand where they were expected."""
        return (abs(self.observed_s - self.expected_s) <= self.usual_s)[members]


class _Chain(NamedTuple):
    log_odds: float
    members: Ints
    bend: float


def find_drift(matches: Matches, present: Collection[int] = ()) -> Drift:
    """Choose the landmarks. An owner that is known to be `present` may be the only one."""
    rewards = -np.log(matches.chance)
    chains = _chains(matches, rewards)
    if not chains:
        return Drift()
    best = chain = max(chains, key=lambda chain: chain.log_odds)
    steady = chains[0]
    # A few lookalike neighbours must not bend a run whose other peaks have plainly not moved.
    still = matches.unshifted(steady.members).mean() >= _MOSTLY and steady.members.size >= 3
    if best.bend > steady.bend and still and steady.log_odds >= _MOSTLY * best.log_odds:
        chain = steady
    members = chain.members
    owners, times_s = matches.owners[members], matches.expected_s[members]
    shifts_s = matches.observed_s[members] - times_s
    rival = _rival(chain, matches, rewards)
    decisive = _is_decisive(chain, rival, matches)
    if matches.unshifted(members).all():
        if not decisive and rival and rival.members.size > max(members.size, 2):
            return Drift(contested=True)
        if members.size < 3:
            # So few peaks cannot tell a small drift from their own scatter.
            return Drift(owners, times_s, shifts_s, decisive=decisive)
    elif members.size == 1:
        trusted = owners[0] in present and abs(shifts_s[0]) <= drift_limit_s(times_s[0])
        return Drift(owners, times_s, shifts_s, corrects=True) if trusted and decisive else Drift()
    elif not decisive or (members.size == 2 and matches.sought > 4):
        return Drift(contested=not decisive)
    drift = _without_outliers(owners, times_s, shifts_s, matches.widths_s[members], chain.bend)
    unsure = {*matches.owners[best.members]} - {*drift.owners} if chain is not best else ()
    return replace(drift, decisive=decisive, unsure=frozenset(unsure))


def _rival(chain: _Chain, matches: Matches, rewards: Floats) -> _Chain | None:
    """Return the best chain that the other matches can make."""
    others = rewards.copy()
    others[chain.members] = -np.inf
    return max(_chains(matches, others), key=lambda rival: rival.log_odds, default=None)


def _is_decisive(chain: _Chain, rival: _Chain | None, matches: Matches) -> bool:
    if rival is None:
        return chain.log_odds >= _DECISIVE_LOG_ODDS
    if matches.unshifted(rival.members).all() and chain.members.size < rival.members.size + 2:
        # It takes more to overrule peaks that stand just where they were expected.
        return False
    return chain.log_odds >= _DECISIVE_RATIO * rival.log_odds + _DECISIVE_LOG_ODDS


def _without_outliers(
    owners: Ints, times_s: Floats, shifts_s: Floats, widths_s: Floats, bend: float
) -> Drift:
    """Drop, worst first, the landmarks that their neighbours place elsewhere."""
    keep = np.arange(owners.size)
    while True:
        drift = Drift(owners[keep], times_s[keep], shifts_s[keep], True, bend)
        predicted_s, slack_s = drift.predict(drift.owners, drift.times_s)
        errors_s = abs(predicted_s - drift.shifts_s)
        if keep.size >= MANY_LANDMARKS:
            # The lower quartile, since each stray landmark spoils three of these errors.
            drift = replace(drift, scatter_s=2 * float(np.sort(errors_s)[keep.size // 4]))
        tolerances_s = np.array([drift.tolerance_s(time_s) for time_s in drift.times_s.tolist()])
        excess = errors_s / (np.maximum(widths_s[keep], tolerances_s) + slack_s)
        if excess.max() <= 1 or keep.size < 3:
            return drift
        keep = np.delete(keep, excess.argmax())


def _chains(matches: Matches, rewards: Floats) -> list[_Chain]:
    """Return the best chain for each kind of drift, if it is likelier than chance."""
    chains: list[_Chain] = []
    if rewards.size == 0:
        return chains
    shifts_s = matches.observed_s - matches.expected_s
    usual_s = matches.usual_s / 1.5
    near = np.exp(-0.5 * (shifts_s / usual_s) ** 2) / (usual_s * math.sqrt(2 * math.pi))
    anywhere = 1 / np.array([2 * search_range_s(time_s) for time_s in matches.expected_s.tolist()])
    starts = np.log(0.8 * near + 0.2 * anywhere)
    for scatter, bend, odds, fewest in _DRIFT_KINDS:
        scores, links = starts + rewards, np.full(rewards.size, -1)
        _link(matches.expected_s, shifts_s, matches.widths_s, rewards, scatter, bend, scores, links)
        chain = [int(scores.argmax())]
        while links[chain[-1]] >= 0:
            chain.append(int(links[chain[-1]]))
        if len(chain) >= fewest and scores.max() > odds:
            chains.append(_Chain(float(scores.max() - odds), np.array(chain[::-1]), bend))
    return chains


@kernel
def _link(
    expected_s: Floats,
    shifts_s: Floats,
    widths_s: Floats,
    rewards: Floats,
    scatter: float,
    bend: float,
    scores: Floats,
    links: Ints,
) -> None:
    """Raise each match's score to that of the best chain ending in it (Viterbi)."""
    for late in range(scores.size):
        for early in range(late - 1, -1, -1):
            apart_s = expected_s[late] - expected_s[early]
            width_s = (widths_s[late] + widths_s[early]) / 2
            step_s = shifts_s[late] - shifts_s[early]
            if apart_s <= 0 or apart_s + step_s < width_s / 4:
                continue
            stretch_s = shifts_s[early] * apart_s / expected_s[early]
            error_s = max(abs(step_s - stretch_s / 2) - abs(stretch_s) / 2, 0.0)
            scale_s = scatter * width_s + bend * apart_s + abs(stretch_s) / 3
            # Normal tails: a stray peak is simply skipped, whereas real drift never jumps.
            score = scores[early] + rewards[late] - (error_s / scale_s) ** 2 / 2
            density = 1 / (scale_s * math.sqrt(2 * math.pi))
            if score + density - 1 > scores[late] and score + math.log(density) > scores[late]:
                scores[late], links[late] = score + math.log(density), early
