"""How often `method update` finds a compound, and how often the wrong peak, on real runs.

A method is proposed from five runs. Another run then gets a simulated column change: its times
are stretched, bent and offset. The right peak is the one that the method found before the change.
"""

import argparse
import math
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from flavorwatch.analysis.identify import identify
from flavorwatch.chromatography.survey import survey_run
from flavorwatch.errors import UserError
from flavorwatch.method.loading import parse_method
from flavorwatch.propose.learning import with_compounds
from flavorwatch.propose.proposal import Knowledge, propose_method
from flavorwatch.propose.references import as_reference
from flavorwatch.propose.relocating import relocate
from flavorwatch.readers.formats import read_run

RUNS = Path(__file__).resolve().parents[3] / "shared" / "data" / "runs"
UNLEARNT = {"spectrum": (), "width_s": None, "foot_width_s": None}
KINDS = {
    "as proposed": {},
    "ions and ratios": UNLEARNT,
    "ions only": UNLEARNT | {"qualifier_ratios": ()},
    "quantifier only": UNLEARNT | {"qualifier_ratios": (), "qualifier_mz": ()},
}
OUTCOMES = "right", "not found", "refused", "wrong"


def changed_column(rng):
    stretch, offset_s = rng.uniform(0.9, 1.1), rng.uniform(-30, 30)
    bend_s, phase = rng.uniform(0, 10), rng.uniform(0, 2 * math.pi)
    return lambda t: stretch * t + offset_s + bend_s * np.sin(t / 200 + phase)


def without(run, peaks, rng):
    """Return a run's scans, with quiet ones from nearby in place of those of some peaks."""
    scans = run.scans
    rows, sizes = np.arange(scans.times_s.size), np.diff(scans.offsets)
    totals = np.diff(np.concatenate(([0], np.cumsum(scans.counts, dtype=float)))[scans.offsets])
    for peak in peaks:
        after_s = scans.times_s - peak.rt_s
        # Its tail goes too, or what was left of that would be a peak with its very spectrum.
        gone = (-3 * peak.width_s < after_s) & (after_s < 6 * peak.width_s)
        nearby = np.flatnonzero(abs(after_s) < 30)
        rows[gone] = rng.choice(nearby[np.argsort(totals[nearby])[:10]], gone.sum())
    points = np.concatenate([np.arange(*scans.offsets[row : row + 2]) for row in rows])
    offsets = np.concatenate(([0], np.cumsum(sizes[rows])))
    return replace(scans, offsets=offsets, mz=scans.mz[points], counts=scans.counts[points])


def trial(method, run, rng, counts):
    result = identify(survey_run(run), method)
    true = {each.compound: result.peaks[each.compound] for each in result.signals if each.rt_s}
    compounds = [each for each in method.compounds if each.name in true]
    for size in 4, 12, len(compounds):
        chosen = [compounds[i] for i in sorted(rng.permutation(len(compounds))[:size])]
        absent = [true[each.name] for each in chosen if rng.random() < 0.1]
        warp, scans = changed_column(rng), without(run, absent, rng)
        new = replace(run, scans=replace(scans, times_s=warp(scans.times_s)))
        reference = as_reference("", new)
        # On a new column each compound also moves a little against its neighbours.
        times_s = [each.rt_s + rng.normal(0, 0.7) for each in chosen]
        for kind, keys in KINDS.items():
            typed = [
                each.model_copy(update=keys | {"rt_s": rt_s})
                for each, rt_s in zip(chosen, times_s, strict=True)
            ]
            try:
                found = relocate(with_compounds(method, typed), reference)
            except UserError:
                counts[kind, "refused"] += len(typed)
                continue
            for compound, place in zip(typed, found, strict=True):
                own = true[compound.name]
                is_right = abs(place.rt_s - warp(own.rt_s)) < own.width_s
                outcome = ("right" if is_right else "wrong") if place.peak else "not found"
                counts[kind, outcome] += 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=3)
    parser.add_argument("--runs", type=int, default=6, help="changed runs for each set")
    options = parser.parse_args()
    rng, counts = np.random.default_rng(options.seed), Counter()
    for pattern in "piper/T*.gz", "stachys/*.D":
        paths = rng.permutation([p for p in sorted(RUNS.glob(pattern)) if "T5F8" not in p.name])
        references = [as_reference(path.name, read_run(path)) for path in paths[:5]]
        text = propose_method("trial", references, Knowledge(), lambda _: None).text()
        for path in np.resize(paths[::-1], options.runs):
            trial(parse_method(text, ""), read_run(path), rng, counts)
    for kind in KINDS:
        total = sum(counts[kind, outcome] for outcome in OUTCOMES)
        shares = (f"{word} {counts[kind, word] / total:.1%}" for word in OUTCOMES)
        print(f"{kind}, {total} compounds: {', '.join(shares)}")


if __name__ == "__main__":
    main()
