"""The screen on simulated lemon oils, with real spectra, on instruments of many kinds.

    python scripts/benchmarks/screen_oils.py [--seed N]

Each bench has its own scan rate, peak width, tailing, threshold, background and count of good
lots. Lots differ in each compound's amount, and runs in gain and retention.
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from crowded_peaks import as_run, spike
from timing import DATA, print_table

from flavorwatch.chromatography.survey import survey_run
from flavorwatch.screening.composing import compose
from flavorwatch.screening.composition import spectra_of
from flavorwatch.screening.gold_standard import learn
from flavorwatch.screening.screen import screen

LIBRARY = spike.library(DATA / "spectra" / "fruit_volatiles.msp")
STANDARD = "TRIDECANE"
# Each compound's time in peak widths, and the height of its base ion against limonene's.
OIL = {
    "ALPHA-PINENE": (20, 0.06),
    "CAMPHENE": (26, 0.003),
    "BETA-PINENE": (35, 0.35),
    "BETA-MYRCENE": (38, 0.04),
    "OCTANAL": (43, 0.002),
    "P-CYMENE": (49.5, 0.02),
    "LIMONENE": (52, 1.0),
    "GAMMA-TERPINENE": (62, 0.25),
    "TERPINOLENE": (72, 0.1),
    "LINALOOL": (77, 0.01),
    "NONANAL": (78.2, 0.004),
    "CITRONELLAL": (92, 0.003),
    "ALPHA-TERPINEOL": (104, 0.008),
    "NERAL": (118, 0.03),
    "GERANAL": (126, 0.05),
    STANDARD: (134, 0.2),
    "NERYL ACETATE": (150, 0.015),
    "GERANYL ACETATE": (155, 0.012),
    "BETA-CARYOPHYLLENE": (168, 0.005),
}
BENCHES, UNTOUCHED = 16, 4


@dataclass(frozen=True)
class Bench:
    width_s: float
    step_s: float
    tail: float
    threshold: float
    background: float
    limonene: float
    spread: float
    references: int
    has_standard: bool

    @classmethod
    def drawn(cls, rng):
        width_s = rng.uniform(1.2, 5)
        return cls(
            width_s,
            width_s / rng.choice([3, 5, 8, 15]),
            rng.uniform(0.2, 1.2),
            rng.choice([1, 50, 150]),
            rng.choice([20, 100, 400]),
            10 ** rng.uniform(6.7, 7.3),
            rng.choice([0.03, 0.1, 0.2]),
            rng.choice([3, 5, 8]),
            rng.random() < 0.5,
        )

    def inject(self, rng, peaks=OIL, gain=1.0, drift=0.0):
        """Return a lot's composition, and each compound's time in it."""
        times_s = 200 + np.arange(0, 200 * self.width_s, self.step_s)
        levels = self.background * np.exp(-spike.MASSES / 60) * (spike.MASSES >= 35)
        levels = levels + np.isin(spike.MASSES, (73, 207, 281)) * 5 * self.background
        levels = levels * (spike.MASSES <= 350) * np.linspace(1, 2, times_s.size)[:, None]
        counts = np.rint(levels + np.sqrt(10 * levels) * rng.standard_normal(levels.shape))
        counts[0, [35, 350]] = 1
        run = spike.Run(times_s, counts.clip(min=0).astype(np.float32))
        stretch, found_s = 1 + drift + rng.normal(0, 0.001), {}
        for name, (widths, height) in peaks.items():
            found_s[name] = (200 + self.width_s * (widths + rng.normal(0, 0.03))) * stretch
            height *= self.limonene * rng.lognormal(0, 0.02 if name == STANDARD else self.spread)
            shape = {"width_s": self.width_s, "tail": self.tail}
            run = spike.spiked(
                run, LIBRARY[name], rt_s=found_s[name], height=height, rng=rng, **shape
            )
        counts = np.rint(run.counts * gain * rng.lognormal(0, 0.15))
        lot = compose(survey_run(as_run(spike.Run(times_s, counts * (counts >= self.threshold)))))
        if self.has_standard:
            lot = lot.with_internal_standard(found_s[STANDARD], 57)
        return lot, found_s


def changes(rng):
    """Yield what is done to a lot, to which compound, and that compound's time and height."""
    whole = sum(height * LIBRARY[name][35:].sum() for name, (_, height) in OIL.items())
    yield "5% hexadecane", "HEXADECANE", (185, 0.05 * whole / LIBRARY["HEXADECANE"][35:].sum())
    widths, height = OIL["TERPINOLENE"]
    for place, apart in ("0.2 to 0.6 widths from", rng.uniform(0.2, 0.6)), ("exactly under", 0):
        added = widths + rng.choice([-1, 1]) * apart, height / 100
        yield f"Guaiacol {place} terpinolene, a hundredth as tall", "O-METHOXYPHENOL", added
    yield "A new terpene, 2 widths from a usual one", "ALPHA-PHELLANDRENE", (40, 0.01)
    yield "Five times the linalool", "LINALOOL", (77, 5 * OIL["LINALOOL"][1])
    yield "No neral", "NERAL", (118, 0)


def trial(bench, rng):
    """Yield each case, whether it came out right, and whether anything else was reported."""
    standard = learn([bench.inject(rng)[0] for _ in range(bench.references)])
    untouched = [("Untouched", {})] * UNTOUCHED
    untouched += [("Untouched, at a fifth or five times the gain", {"gain": g}) for g in (0.2, 5)]
    untouched += [("Untouched, 2.5% early or late", {"drift": d}) for d in (-0.025, 0.025)]
    for case, settings in untouched:
        found = screen(bench.inject(rng, **settings)[0], standard)
        yield case, None, None, found.unexpected + found.missing
    for case, name, peak in changes(rng):
        lot, found_s = bench.inject(rng, OIL | {name: peak})
        found = screen(lot, standard)
        right = [
            each
            for each in (found.unexpected if peak[1] else found.missing)
            if abs(each.component.rt_s - found_s[name]) < bench.width_s
        ]
        spectra = spectra_of([each.component for each in right], spike.MASSES.size)
        own = LIBRARY[name] * (spike.MASSES >= 35)
        matched = any(spike.match(spectrum, own) >= 0.8 for spectrum in spectra)
        yield (
            case,
            bool(right),
            matched,
            [f for f in found.unexpected + found.missing if f not in right[:1]],
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    rng, cases = np.random.default_rng(parser.parse_args().seed), defaultdict(list)
    for _ in range(BENCHES):
        for case, reported, matched, others in trial(Bench.drawn(rng), rng):
            cases[case].append((reported, matched, bool(others)))
    rows = [
        [
            case,
            len(results),
            *("" if None in each else sum(each) for each in zip(*results, strict=True)),
        ]
        for case, results in cases.items()
    ]
    print_table(["Simulated lot", "Lots", "Reported", "Spectrum matches", "False alarm"], rows)


if __name__ == "__main__":
    main()
