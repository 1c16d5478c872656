"""Whether an area-percent profile depends on what was added to the vial, and is ever silent.

Usage: python scripts/reproduce/area_percent.py PIPER_METHOD, with a method that
`flavorwatch method propose` made from the Piper runs (Gelambi and Whitehead, 2023).
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import flavorwatch as fw
from flavorwatch.method.definition import Method
from flavorwatch.simulate.instrument import simulate_run
from flavorwatch.simulate.peaks import TruePeak

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
from timing import DATA

PINENE = TruePeak("pinene", 120, 3.1e5, spectrum={93: 100, 77: 30, 121: 15})
LIMONENE = TruePeak("limonene", 200, 6.9e5, spectrum={68: 100, 93: 70, 136: 25})
STANDARD = TruePeak("standard", 300, 1e6, spectrum={98: 100, 70: 80, 126: 20})
HEXANE = TruePeak("hexane", 50, 5e6, spectrum={57: 100, 43: 80, 41: 70, 86: 15})
COMPOUNDS = [
    {"name": "limonene", "rt_s": 200, "quantifier_mz": 68, "internal_standard": "standard"},
    {"name": "standard", "rt_s": 300, "quantifier_mz": 98},
]

method = Method.model_validate({"name": "oil", "compound": COMPOUNDS})
print(f"A simulated oil of {100 * LIMONENE.area / (LIMONENE.area + PINENE.area):.1f}% limonene")
for share, solvent in (0.01, ()), (0.1, ()), (0.1, (HEXANE,)):
    standard = replace(STANDARD, height=share * STANDARD.height)
    run = simulate_run([*solvent, PINENE, LIMONENE, standard])
    percent = fw.analyse(run, method).compounds[0].area_percent
    print(f"  with {share:.0%} of standard{' and hexane' * len(solvent)}: {percent:.1f}%")

method, counts = fw.load_method(sys.argv[1]), Counter()
for path in sorted((DATA / "runs" / "piper").glob("T*.mzML.gz")):
    found = (c for c in fw.analyse(fw.read_run(path), method).compounds if c.status == "found")
    counts.update("a number" if c.area_percent else c.area_percent_reason for c in found)
for what, count in counts.most_common():
    print(f"Piper, {count} of {counts.total()} found compounds: {what or 'nothing'}")
