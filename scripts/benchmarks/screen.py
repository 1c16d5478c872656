"""The screen on real runs: what it reports, its false alarms and its cost. Semi-simulated.

    python scripts/benchmarks/screen.py [--development] [--seed N]

Thirty Piper runs are the good lots. Library spectra are added to the other 23, at a random time or
0.3 to 1.2 s from the apex of one of the five tallest peaks. An addition is reported if an
unexpected component is within a peak width of it. It matches if a component within 0.6 s has its
spectrum at 0.8. PyMassSpec is given the same runs, and needs `pip install PyMassSpec`.
"""

import argparse
import csv
import gzip
import importlib.util
import pickle
import tempfile
import time
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import pyopenms
from crowded_peaks import as_run, host, materials, spike
from hidden_components import HEIGHTS, times_s
from threadpoolctl import threadpool_limits
from timing import DATA, print_table

from flavorwatch.chromatography.survey import survey_run
from flavorwatch.readers.formats import read_run
from flavorwatch.screening.composing import compose
from flavorwatch.screening.composition import spectra_of
from flavorwatch.screening.gold_standard import learn
from flavorwatch.screening.look_back import Sought, seek_in_composition
from flavorwatch.screening.screen import screen

PIPER = [path for path in sorted(DATA.glob("runs/piper/T*.gz")) if "T5F8" not in path.name]
PLACES = "At a random time", "Under a tall peak"
REFERENCES, SPLITS, WIDTH_S, NEAR_S = 30, 10, 1.8, 0.6
HAS_PEER = importlib.util.find_spec("pyms") is not None
# For PyMassSpec: points of smoothing and seconds of top-hat; Biller and Biemann's points and scans.
PEER_FILTERS = ((5, 8), (7, 15))
PEER_SEARCHES = ((9, 2), (5, 3), (3, 1), (3, 2))


@cache
def composition(path):
    return compose(survey_run(read_run(path)))


def with_standard(lot, rt_s=566.0, mz=123):
    near = [each for each in lot.components if abs(each.rt_s - rt_s) < 3]
    return lot.with_internal_standard(max(near, key=lambda each: each.area).rt_s, mz)


def best_match(times_s, spectra, rt_s, spectrum, reach_s=NEAR_S):
    near = [
        own for time_s, own in zip(times_s, spectra, strict=True) if abs(time_s - rt_s) < reach_s
    ]
    return max((spike.match(own, spectrum) for own in near if own.any()), default=0)


def ours(components, rt_s, spectrum):
    spectra = spectra_of(components, spectrum.size)
    return best_match([each.rt_s for each in components], spectra, rt_s, spectrum)


def around(run, added_s):
    """Leave out the scans far from any addition, which only cost time."""
    rows = abs(run.times_s[:, None] - added_s).min(axis=1) < 12
    return spike.Run(run.times_s[rows], run.counts[rows])


def peer_filtered(run, window, baseline_s):
    """The pipeline of PyMassSpec's user guide: smooth every ion, and take a baseline off each."""
    from pyms.IntensityMatrix import IntensityMatrix
    from pyms.Noise.SavitzkyGolay import savitzky_golay
    from pyms.TopHat import tophat

    masses = np.flatnonzero(run.counts.any(axis=0))
    scans_a_second = 1 / np.median(np.diff(run.times_s))
    matrix = IntensityMatrix(
        run.times_s.tolist(), masses.tolist(), run.counts[:, masses].astype(float)
    )
    for ion in range(masses.size):
        smooth = savitzky_golay(matrix.get_ic_at_index(ion), window=window)
        matrix.set_ic_at_index(ion, tophat(smooth, struct=round(baseline_s * scans_a_second)))
    return matrix


def peer_peaks(matrix, points, scans, around_s=()):
    """Return its peaks' times and spectra. Only those `around_s` are sought, if any are given."""
    from pyms.BillerBiemann import BillerBiemann, rel_threshold
    from pyms.IntensityMatrix import IntensityMatrix

    if len(around_s):
        times_s = np.array(matrix.time_list)
        rows = abs(times_s[:, None] - around_s).min(axis=1) < 3.5
        matrix = IntensityMatrix(
            times_s[rows].tolist(), matrix.mass_list, matrix.intensity_array[rows]
        )
    peaks = rel_threshold(
        BillerBiemann(matrix, points=points, scans=scans), percent=2, copy_peaks=False
    )
    spectra = np.zeros((len(peaks), spike.MASSES.size))
    for spectrum, peak in zip(spectra, peaks, strict=True):
        spectrum[matrix.mass_list] = peak.mass_spectrum.mass_spec
    return [peak.rt for peak in peaks], spectra.clip(min=0)


def additions(spectra, rng):
    order = rng.permutation(PIPER)
    good = [composition(path) for path in order[:REFERENCES]]
    standards = learn([with_standard(lot) for lot in good]), learn(good)
    cases, peer = defaultdict(list), defaultdict(lambda: defaultdict(list))
    for path, place, height in (
        (a, b, c) for a in order[REFERENCES:] for b in PLACES for c in HEIGHTS
    ):
        run = host(path)
        added = [
            (rt_s, spike.recorded(rng.choice(spectra), run)) for rt_s in times_s(run, place, rng)
        ]
        for rt_s, spectrum in added:
            run = spike.spiked(run, spectrum, rt_s=rt_s, height=height, rng=rng)
        lot = compose(survey_run(as_run(run)))
        found, without = (
            [finding.component for finding in screen(each, standard).unexpected]
            for each, standard in zip((with_standard(lot), lot), standards, strict=True)
        )
        for rt_s, spectrum in added:
            reported = [
                any(abs(c.rt_s - rt_s) < WIDTH_S for c in each) for each in (found, without)
            ]
            matches = [
                ours(each, rt_s, spectrum) >= 0.8 for each in (found, [*found, *lot.components])
            ]
            cases[place, height].append(reported + matches)
        for filters in PEER_FILTERS if HAS_PEER else ():
            matrix = peer_filtered(around(run, [rt_s for rt_s, _ in added]), *filters)
            for search in PEER_SEARCHES:
                peaks = peer_peaks(matrix, *search, [rt_s for rt_s, _ in added])
                peer[place, height][filters, search] += [
                    best_match(*peaks, *a) >= 0.8 for a in added
                ]
    rows = [
        [
            place,
            f"{height:,}",
            len(results),
            *(f"{share:.0%}" for share in np.mean(results, axis=0)),
            f"{max(map(np.mean, peer[place, height].values())):.0%}" if HAS_PEER else "",
        ]
        for (place, height), results in cases.items()
    ]
    header = ["Added", "Counts", "Cases", "Reported", "With no internal standard"]
    print_table(
        [*header, "Reported and matches", "A component matches", "PyMassSpec matches"], rows
    )


def alarms(good, lots):
    standard = learn(good)
    return [bool((found := screen(lot, standard)).unexpected or found.missing) for lot in lots]


def each_against_the_rest(lots):
    return [alarms(lots[:i] + lots[i + 1 :], [lot])[0] for i, lot in enumerate(lots)]


def false_alarms(rng):
    cases = defaultdict(list)
    for _ in range(SPLITS):
        plain = [composition(path) for path in rng.permutation(PIPER)]
        lots = [with_standard(lot) for lot in plain]
        for count in REFERENCES, 10, 5:
            cases[f"Piper, {count} good lots"] += alarms(lots[:count], lots[REFERENCES:])
        cases["Piper, 30, with no internal standard"] += alarms(
            plain[:REFERENCES], plain[REFERENCES:]
        )
    with (DATA / "runs" / "sequence" / "samples.csv").open() as file:
        sequence = [
            (row, with_standard(composition(DATA / "runs" / "sequence" / row["file"]), 390.5, 140))
            for row in csv.DictReader(file)
            if row["role"] != "blank"
        ]
    pure = [lot for row, lot in sequence if row["role"] != "sample"]
    extracts = [lot for row, lot in sequence if row["role"] == "sample"]
    cases["Sequence: each calibrant or QC against the rest"] = each_against_the_rest(pure)
    cases["Sequence: each extract against the rest"] = each_against_the_rest(extracts)
    cases["Sequence: extracts against calibrants and QCs"] = alarms(pure, extracts)
    stachys = [composition(path) for path in sorted(DATA.glob("runs/stachys/*.D"))]
    cases["Stachys: each against the rest"] = each_against_the_rest(stachys)
    rows = [[case, len(each), f"{sum(each)} ({np.mean(each):.1%})"] for case, each in cases.items()]
    print_table(["Untouched runs", "Screens", "With an alarm"], rows)


def cpu_ms(work, items):
    work(items[0])
    start = time.process_time()
    for item in items:
        work(item)
    return 1000 * (time.process_time() - start) / len(items)


def costs(spectra, folder):
    paths = PIPER[::5]
    files = [Path(folder, path.stem) for path in paths]
    for path, file in zip(paths, files, strict=True):
        file.write_bytes(gzip.decompress(path.read_bytes()))
    runs, good = (
        [read_run(file) for file in files],
        [composition(path) for path in PIPER[-REFERENCES:]],
    )
    standard, stored = learn(good), [pickle.dumps(composition(path)) for path in paths]
    usual = max(good[0].components, key=lambda each: each.area * (each.rt_s > 700))
    component = Sought(usual.mz, usual.counts, usual.rt_s, good[0])
    entry = Sought(spike.MASSES[spectra[0] > 0].tolist(), spectra[0][spectra[0] > 0].tolist())
    read_ms = cpu_ms(
        lambda file: pyopenms.MzMLFile().load(str(file), pyopenms.MSExperiment()), files
    )
    resolve_ms = cpu_ms(lambda run: compose(survey_run(run)), runs)
    times_ms = {
        "pyopenms' read of a run": read_ms,
        "Resolving it": resolve_ms,
        "Resolving and screening it": cpu_ms(
            lambda run: screen(compose(survey_run(run)), standard), runs
        ),
        "Learning from 30 good lots": cpu_ms(learn, [good]),
    }
    for name, sought in ("a component that all hold", component), ("a library entry", entry):
        times_ms[f"Seeking {name} in 1,000 runs' stored components"] = 1000 * cpu_ms(
            lambda kept, sought=sought: seek_in_composition(sought, pickle.loads(kept)), 10 * stored
        )
    if HAS_PEER:
        peer_ms = cpu_ms(
            lambda run: peer_peaks(peer_filtered(run, *PEER_FILTERS[0]), *PEER_SEARCHES[0]),
            [host(path) for path in paths[::5]],
        )
        times_ms[f"PyMassSpec's pipeline: {peer_ms / resolve_ms:.0f} times our resolving"] = peer_ms
    rows = [[work, f"{ms:,.0f}", f"{ms / read_ms:.2f}"] for work, ms in times_ms.items()]
    print_table(["Work", "CPU ms", "Reads"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--seed", type=int, default=2027)
    arguments = parser.parse_args()
    spectra, _ = materials(arguments.development)
    # As in the commands, since idle threads would only add to the processor time.
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        costs(spectra, folder)
    false_alarms(np.random.default_rng(arguments.seed))
    additions(spectra, np.random.default_rng(arguments.seed))


if __name__ == "__main__":
    main()
