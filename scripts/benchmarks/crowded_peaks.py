"""Amounts beside an unlisted neighbour, on semi-simulated runs, for docs/reference/peaks.md.

Twelve compounds with library spectra are added to real runs, and a method is proposed from ten of
those. In other runs each compound then gets a neighbour that gives 30 to 150% as much on its
quantifier, 0.3 to 1.2 peak widths away. A third of the neighbours are isomers with its spectrum.

    python scripts/benchmarks/crowded_peaks.py [--development] [--seed N] [--draws N] [--lists]

The defaults were chosen with --development, which uses one half of the spectra and of the Piper
runs. Without it the other halves are used, and the Stachys runs too. With --lists it counts the
names that a list of times gives to the wrong peaks, for docs/reference/proposing.md.
"""

import argparse
import sys
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from timing import DATA, print_table

sys.path.append(str(DATA.parent / "tools"))
import spike

from flavorwatch.analysis.analyse import analyse
from flavorwatch.chromatography.run import Run, Scans
from flavorwatch.errors import UserError
from flavorwatch.method.definition import Method
from flavorwatch.method.loading import parse_method
from flavorwatch.propose.compound_list import Listed
from flavorwatch.propose.draft import draft_peak, take_listed_names
from flavorwatch.propose.proposal import Knowledge, propose_method
from flavorwatch.propose.recurrence import align, recurring_peaks
from flavorwatch.propose.references import as_reference
from flavorwatch.readers.formats import read_run

COMPOUNDS, REFERENCES, LOTS = 12, 10, 14
SPANS_S = {"piper": (330, 900), "stachys": (560, 1800)}
RIGHT = 0.1
LISTS, ROWS, TALLEST = 20, 22, 40


@dataclass(frozen=True)
class Added:
    spectrum: np.ndarray
    rt_s: float
    height: float
    width_s: float
    tail: float

    def to(self, run, rng):
        shape = {"width_s": self.width_s, "tail": self.tail}
        return spike.spiked(
            run, self.spectrum, rt_s=self.rt_s, height=self.height, rng=rng, **shape
        )

    def area(self, run, mass):
        """The true area on one ion: that of a peak so tall that it has no noise to speak of."""
        empty = replace(run, counts=(run.counts > 0).astype(np.float32))
        tall = replace(self, height=1e6 * self.height).to(empty, Noiseless())
        return np.trapezoid(tall.counts[:, mass], run.times_s) / 1e6


class Noiseless:
    standard_normal = staticmethod(np.zeros)


@cache
def host(path):
    scans = read_run(path).scans
    counts = np.zeros((scans.times_s.size, spike.MASSES.size), np.float32)
    rows = np.repeat(np.arange(scans.times_s.size), np.diff(scans.offsets))
    np.add.at(counts, (rows, (scans.mz + 0.35).astype(int)), scans.counts)
    return spike.Run(scans.times_s, counts)


def as_run(run):
    scans = Scans.from_matrix(run.times_s, spike.MASSES + 0.1, run.counts, run.counts > 0)
    return Run(scans, tuple(map(float, run.mass_range)))


def injected(run, compounds, rng):
    """Add the compounds, at heights and times that vary as they do between lots."""
    added = [
        replace(
            each, height=each.height * rng.lognormal(0, 0.3), rt_s=each.rt_s + rng.normal(0, 0.1)
        )
        for each in compounds
    ]
    for each in added:
        run = each.to(run, rng)
    return run, added


def neighbour_of(own, mass, run, spectra, is_isomer, rng):
    shared = [s for s in spectra if s is not own.spectrum and s[mass] >= 0.1 * s[50:].max()]
    spectrum = own.spectrum if is_isomer or not shared else shared[rng.integers(len(shared))]
    on_quantifier = own.height * spike.recorded(own.spectrum, run)[mass] * rng.uniform(0.3, 1.5)
    widths = rng.uniform(0.3, 1.2)
    neighbour = Added(
        spectrum,
        own.rt_s + rng.choice([-1, 1]) * widths * own.width_s,
        on_quantifier / spike.recorded(spectrum, run)[mass],
        own.width_s * rng.uniform(0.9, 1.1),
        own.tail * rng.uniform(0.7, 1.4),
    )
    if spike.match(spike.recorded(spectrum, run), spike.recorded(own.spectrum, run)) < 0.95:
        return neighbour, "another spectrum"
    return neighbour, f"an isomer, {'0.6 widths or more' if widths >= 0.6 else 'closer'}"


def proposed(runs):
    references = [as_reference(str(i), run) for i, run in enumerate(runs)]
    text = propose_method("trial", references, Knowledge(), lambda _: None).text()
    return parse_method(text, "trial")


def by_hand(method):
    """The same method as a chemist would type it: three ions and their ratios."""
    keys = {"name", "rt_s", "quantifier_mz", "qualifier_mz", "qualifier_ratios"}
    compounds = [compound.model_dump(include=keys) for compound in method.compounds]
    return Method.model_validate({"name": "by hand", "compound": compounds})


def proposed_as(method, added, run):
    """Return the number of the method's compound that an added one became, if any."""
    spectrum = spike.recorded(added.spectrum, run)
    near = [
        (abs(compound.rt_s - added.rt_s), number)
        for number, compound in enumerate(method.compounds)
        if spectrum[[int(compound.quantifier_mz), *map(int, compound.qualifier_mz)]].all()
    ]
    apart_s, number = min(near, default=(np.inf, None))
    return number if apart_s < 1.5 * added.width_s else None


def trial(paths, span_s, spectra, rng):
    """Yield each result's method, neighbour, signal, run findings and true area."""
    edges_s = np.linspace(*span_s, COMPOUNDS + 1)
    width_s = rng.uniform(1.5, 2.2)
    compounds = [
        Added(spectra[i], rng.uniform(a + 8, b - 8), 10 ** rng.uniform(4.3, 5.3), width_s, tail)
        for i, a, b, tail in zip(
            rng.choice(len(spectra), COMPOUNDS, replace=False),
            edges_s[:-1],
            edges_s[1:],
            rng.uniform(0.3, 0.8, COMPOUNDS),
            strict=True,
        )
    ]
    hosts = [host(path) for path in np.resize(rng.permutation(paths), REFERENCES + LOTS)]
    method = proposed([as_run(injected(run, compounds, rng)[0]) for run in hosts[:REFERENCES]])
    numbers = [proposed_as(method, each, hosts[0]) for each in compounds]
    if None in numbers:
        print(f"{numbers.count(None)} of the {COMPOUNDS} added compounds were not proposed.")
    for lot in hosts[REFERENCES:]:
        alone, added = injected(lot, compounds, rng)
        crowded, truths = alone, []
        for number, own in zip(numbers, added, strict=True):
            if number is not None:
                mass = int(method.compounds[number].quantifier_mz)
                neighbour, kind = neighbour_of(own, mass, lot, spectra, rng.random() < 1 / 3, rng)
                crowded = neighbour.to(crowded, rng)
                truths.append((number, kind, own.area(lot, mass)))
        for name, each in (("proposed", method), ("by hand", by_hand(method))):
            for run in (alone, crowded):
                analysis = analyse(as_run(run), each)[0]
                for number, kind, area in truths:
                    beside = kind if run is crowded else "none"
                    yield name, beside, analysis.signals[number], analysis.findings, area


def real_trial(paths, spectra, rng):
    """The same for the runs' own tall peaks, whose areas without a neighbour stand for the truth.

    The library has few spectra with their quantifiers, so each neighbour is given that ion.
    """
    hosts = [host(path) for path in np.resize(rng.permutation(paths), REFERENCES + LOTS)]
    method = proposed([as_run(run) for run in hosts[:REFERENCES]])
    for lot in hosts[REFERENCES:]:
        alone = analyse(as_run(lot), method)[0].signals
        crowded, truths, last_s = lot, [], 0
        for number, signal in enumerate(alone):
            if signal.area and signal.height > 20_000 and signal.rt_s > last_s + 15:
                mass, width_s = int(method.compounds[number].quantifier_mz), signal.evidence.width_s
                spectrum = spike.recorded(spectra[rng.integers(len(spectra))], lot)
                spectrum[mass] = max(spectrum[mass], rng.uniform(0.2, 1))
                rt_s = signal.rt_s + rng.choice([-1, 1]) * rng.uniform(0.3, 1.2) * width_s
                height = signal.height * rng.uniform(0.3, 1.5) / spectrum[mass]
                crowded = Added(spectrum, rt_s, height, width_s, 0.5).to(crowded, rng)
                truths.append((number, signal.area))
                last_s = signal.rt_s
        analysis = analyse(as_run(crowded), method)[0]
        for number, area in truths:
            yield analysis.signals[number], analysis.findings, area


def list_trial(paths, rng):
    """Yield the kind of list and the fate of each row, for made-up lists of real tall peaks."""
    references = [as_reference(path.name, read_run(path)) for path in paths[:REFERENCES]]
    peaks = recurring_peaks(align(references, print))
    peaks = [peak for peak in peaks if not any(map(peak.is_variant_of, peaks))]
    tall = np.argsort([-peak.height for peak in peaks])[:TALLEST]
    for kind in ["sound", "a fifth absent", "half absent", "shifted unevenly"] * LISTS:
        own = rng.permutation(tall)[:ROWS]
        absent = own[: {"a fifth absent": ROWS // 5, "half absent": ROWS // 2}.get(kind, 0)]
        times_s = np.array([peaks[p].rt_s for p in own]) + rng.normal(0, 0.3, ROWS)
        if kind == "shifted unevenly":
            bend_s = rng.uniform(10, 30) * np.sin(times_s / 400 + rng.uniform(0, 6))
            times_s = times_s * rng.uniform(0.94, 1.06) + bend_s
        listed = [Listed(str(p), rt_s, None, (), {}) for p, rt_s in zip(own, times_s, strict=True)]
        drafts = {p: draft_peak(peak, ()) for p, peak in enumerate(peaks) if p not in absent}
        with suppress(UserError):
            take_listed_names(list(drafts.values()), listed, (), None, lambda _: None)
        named = {draft.name: p for p, draft in drafts.items() if draft.listed}
        for p in own:
            given = named.get(str(p))
            yield kind, "warned or refused" if given is None else "right" if given == p else "wrong"


def print_lists(hosts, seed):
    counts = defaultdict(Counter)
    for matrix, paths in hosts.items():
        for kind, fate in list_trial(paths, np.random.default_rng(seed)):
            counts[matrix, kind][fate] += 1
    print_shares(["Host", "List"], counts, ["right", "warned or refused", "wrong"])


def print_shares(keys, counts, words):
    rows = [
        [*key, count.total(), *(f"{count[word] / count.total():.1%}" for word in words)]
        for key, count in sorted(counts.items())
    ]
    print_table([*keys, "Results", *map(str.capitalize, words)], rows)


def outcome(signal, findings, area):
    if findings or signal.status not in ("found", "not_detected"):
        return "no clean number"
    return "right" if abs((signal.area or 0) / area - 1) <= RIGHT else "clean and wrong"


def materials(development):
    """Return the spectra and the host runs of the development, or those that it never saw."""
    half = slice(0 if development else 1, None, 2)
    library = spike.library(DATA / "spectra" / "fruit_volatiles.msp")
    # The runs start at m/z 50, above which some small molecules have next to nothing.
    spectra = [library[name] for name in sorted(library)[half] if library[name][51:].max() > 0.2]
    piper = [path for path in sorted(DATA.glob("runs/piper/T*.gz")) if "T5F8" not in path.name]
    hosts = {"piper": piper[half]}
    if not development:
        hosts["stachys"] = sorted(DATA.glob("runs/stachys/*.D"))
    return spectra, hosts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--seed", type=int, default=4711)
    parser.add_argument("--draws", type=int, default=6)
    parser.add_argument("--lists", action="store_true")
    options = parser.parse_args()
    spectra, hosts = materials(options.development)
    if options.lists:
        print_lists(hosts, options.seed)
        return
    counts = defaultdict(Counter)
    for matrix, paths in hosts.items():
        for draw in range(options.draws if matrix == "piper" else options.draws // 3):
            rng = np.random.default_rng([options.seed, draw, len(matrix)])
            for name, beside, *result in trial(paths, SPANS_S[matrix], spectra, rng):
                counts[matrix, name, beside][outcome(*result)] += 1
                if beside not in ("none", "an isomer, closer"):
                    counts[matrix, name, "either, but for the closer isomers"][
                        outcome(*result)
                    ] += 1
        for result in real_trial(paths, spectra, np.random.default_rng(options.seed)):
            counts[matrix, "proposed, real peaks", "another spectrum"][outcome(*result)] += 1
    words = ["right", "no clean number", "clean and wrong"]
    print_shares(["Host", "Method", "Neighbour"], counts, words)


if __name__ == "__main__":
    main()
