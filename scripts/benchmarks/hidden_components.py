"""Resolving whole runs: is a small added compound found, and with its spectrum? Semi-simulated.

    python scripts/benchmarks/hidden_components.py [--development]

A library spectrum is added to a Piper run, at a random time or 0.3 to 1.2 s from the apex of one
of its five tallest peaks. It counts as found if a component within 0.6 s matches it at 0.8.
"""

import sys

import numpy as np
from crowded_peaks import as_run, host, materials, spike
from timing import print_table

from flavorwatch.chromatography.components import resolve_run
from flavorwatch.chromatography.survey import survey_run

HEIGHTS = (3_000, 10_000, 30_000)
SPAN_S = (560, 900)
A_RUN = 5


def times_s(run, place, rng):
    if place == "At a random time":
        edges_s = np.linspace(*SPAN_S, A_RUN + 1)
        return rng.uniform(edges_s[:-1] + 4, edges_s[1:] - 4)
    peaks = survey_run(as_run(run)).total.peaks
    tallest_s = peaks["rt_s"][np.argsort(-peaks["height"])[:A_RUN]]
    return tallest_s + rng.choice([-1, 1], A_RUN) * rng.uniform(0.3, 1.2, A_RUN)


def matches(run, place, height, spectra, rng):
    added = [(spectra[rng.integers(len(spectra))], rt_s) for rt_s in times_s(run, place, rng)]
    for spectrum, rt_s in added:
        run = spike.spiked(run, spectrum, rt_s=rt_s, height=height, rng=rng)
    components = resolve_run(survey_run(as_run(run)))
    for spectrum, rt_s in added:
        near = [each.spectrum(spectrum.size) for each in components if abs(each.rt_s - rt_s) < 0.6]
        yield max((spike.match(own, spike.recorded(spectrum, run)) for own in near), default=0)


def main():
    spectra, hosts = materials("--development" in sys.argv)
    rng, rows = np.random.default_rng(2027), []
    for place in "At a random time", "Under a tall peak":
        found = [
            [m for path in hosts["piper"] for m in matches(host(path), place, height, spectra, rng)]
            for height in HEIGHTS
        ]
        rows.append([place, len(found[0]), *(f"{np.mean(np.array(m) >= 0.8):.0%}" for m in found)])
    print_table(["Added", "Cases", *(f"{height:,} counts" for height in HEIGHTS)], rows)


if __name__ == "__main__":
    main()
