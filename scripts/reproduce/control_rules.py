"""How often the control rules reject simulated QCs that are in control, and that have shifted."""

import statistics

import numpy as np

from flavorwatch.ledger.outcomes import ControlLimit
from flavorwatch.release.control import chart, freeze

LABS, QCS = 2000, 40


def textbook(reference):
    return [
        ControlLimit(name, statistics.fmean(values), statistics.stdev(values), len(values))
        for name, values in reference.items()
    ]


def rejected_percent(limits_from, charts, references, shift=0.0):
    rng, rejected = np.random.default_rng(0), 0
    for _ in range(LABS):
        limits = limits_from({str(i): rng.normal(size=references).tolist() for i in range(charts)})
        series = rng.normal(size=(charts, QCS))
        series[0] += shift
        pairs = list(zip(series.tolist(), limits, strict=True))
        rejected += sum(
            any(chart("", values[t], values[:t], limit).rule for values, limit in pairs)
            for t in range(QCS)
        )
    return f"{100 * rejected / (LABS * QCS):.2f}%"


if __name__ == "__main__":
    print("| Charts | Reference QCs | False alarms | Textbook limits | After a 3 SD shift |")
    print("|---|---|---|---|---|")
    for size in (1, 20), (4, 20), (4, 60), (8, 20):
        shares = (freeze, *size), (textbook, *size), (freeze, *size, 3.0)
        print(
            "|", " | ".join([*map(str, size), *(rejected_percent(*each) for each in shares)]), "|"
        )
