"""The figures of peaks.md and proposing.md in docs/reference, from the runs in ../shared/data."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from flavorwatch.analysis.analyse import analyse
from flavorwatch.method.loading import load_method, parse_method
from flavorwatch.propose.proposal import Knowledge, propose_method
from flavorwatch.propose.references import as_reference
from flavorwatch.readers.formats import read_run
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.peaks import TruePeak
from flavorwatch.tables.reading import read_table

RUNS = Path(__file__).resolve().parents[3] / "shared" / "data" / "runs"
FAILED_INJECTION = "T5F8"


def simulated_heights():
    for scans_a_second, tailing in [(2, 0), (3.3, 0), (3.3, 1), (10, 0), (10, 1)]:
        errors = []
        for seed in range(20):
            truth = [TruePeak(f"p{i}", 50 * i + seed / 13, 1e4, 3, tailing) for i in range(1, 11)]
            run = simulate_run(truth, Instrument(scan_interval_s=1 / scans_a_second), seed=seed)
            peaks = analyse(run, None)[0].peaks
            errors += [nearest(peaks, true.rt_s).height / true.height - 1 for true in truth]
        print(
            f"Simulated, signal-to-noise 100, {scans_a_second} Hz, tailing {tailing}: height error "
            f"{np.mean(errors):+.1%}, SD {np.std(errors):.1%}, "
            f"{np.mean(np.abs(errors) < 0.02):.1%} of {len(errors)} within 2%"
        )


def nearest(peaks, rt_s):
    return min(peaks, key=lambda peak: abs(peak.rt_s - rt_s))


def terpenes():
    peaks = analyse(read_run(RUNS / "terpenes/terpenes.mzML.gz"), None)[0].peaks
    table = read_table(RUNS / "terpenes/vendor_peaks.csv")
    vendor = np.column_stack((table.numbers("rt_s"), table.numbers("height")))
    large = [(nearest(peaks, rt_s), rt_s, height) for rt_s, height in vendor if height > 20_000]
    ratios = [peak.height / height for peak, rt_s, height in large if abs(peak.rt_s - rt_s) < 3]
    close = sum(abs(ratio - 1) < 0.1 for ratio in ratios)
    print(
        f"Terpenes: {len(ratios)} of {len(large)} large peaks within 3 s, "
        f"{close} with heights within 10%, {len(peaks)} peaks in all"
    )


def ladder():
    analysis = analyse(read_run(RUNS / "openchrom/alkanes-c10-c34.mzML"), None)[0]
    rungs = analysis.alkanes
    tallest = sorted(analysis.peaks, key=lambda peak: -peak.height)[: len(rungs)]
    among = len({rung.rt_s for rung in rungs} & {peak.rt_s for peak in tallest})
    print(
        f"Ladder: {len(rungs)} rungs, C{rungs[0].carbons} to C{rungs[-1].carbons}, "
        f"{among} of them among the {len(rungs)} tallest peaks"
    )


def sequence():
    method = load_method(RUNS / "sequence/method.toml")
    sheet = read_table(RUNS / "sequence/samples.csv")
    outcomes = Counter()
    for name, role in zip(sheet.texts("file"), sheet.texts("role"), strict=True):
        analysis = analyse(read_run(RUNS / "sequence" / name), method)[0]
        states = [f"{signal.compound} {signal.status}" for signal in analysis.signals]
        outcomes[role, *states, *(finding.flag for finding in analysis.findings)] += 1
    for outcome, count in outcomes.items():
        print(f"Sequence: {count} x {', '.join(outcome)}")


def uneven(times_s):
    return times_s * (1 + 0.02 * np.sin(2 * np.pi * times_s / 1000))


def piper(draws=5):
    runs = {path.name.split(".")[0]: read_run(path) for path in sorted(RUNS.glob("piper/*.gz"))}
    samples = [name for name in runs if name.startswith("T") and name != FAILED_INJECTION]
    flagged = [name for name, run in runs.items() if analyse(run, None)[0].findings]
    print(f"Piper, flagged with no method: {', '.join(flagged)}")
    for seed in range(draws):
        chosen = np.random.default_rng(seed).choice(samples, 10, replace=False)
        references = [as_reference(name, runs[name]) for name in chosen]
        text = propose_method("piper", references, Knowledge(), lambda _: None).text()
        method = parse_method(text, "piper")
        others = [runs[name] for name in samples if name not in chosen]
        rest = [run for name, run in runs.items() if name not in samples]
        caught = sum(bool(analyse(run, method)[0].findings) for run in rest)
        print(
            f"Piper, draw {seed}: {len(method.compounds)} compounds; {followed(method, others)}; "
            f"{caught} of the {len(rest)} blanks and failed injections flagged"
        )


def followed(method, runs):
    counts, shares = Counter(), []
    for run in runs:
        shifted = replace(run, scans=replace(run.scans, times_s=uneven(run.scans.times_s)))
        before, after = analyse(run, method)[0], analyse(shifted, method)[0]
        counts.update(signal.status for signal in before.signals)
        counts["flagged"] += bool(before.findings)
        pairs = [(a, b) for a, b in zip(before.signals, after.signals, strict=True) if a.rt_s]
        errors_s = np.array([abs(uneven(a.rt_s) - b.rt_s) for a, b in pairs if b.rt_s])
        counts["wrong"] += int(np.sum(errors_s > 0.5))
        shares.append(np.sum(errors_s <= 0.5) / len(pairs))
    total = len(runs) * len(method.compounds)
    return (
        f"in {len(runs)} other samples {counts['found'] / total:.0%} found, "
        f"{counts['ambiguous'] / total:.1%} ambiguous, {counts['flagged']} runs flagged; after the "
        f"shift {np.mean(shares):.1%} kept (worst run {min(shares):.0%}), {counts['wrong']} wrong"
    )


if __name__ == "__main__":
    for figures in simulated_heights, terpenes, ladder, sequence, piper:
        figures()
