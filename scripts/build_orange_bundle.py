"""Build models/bundles/bitter-orange-demo from a simulated study, with the real commands."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from flavorwatch.method.loading import method_text
from flavorwatch.scoring.bundle import load_bundle
from flavorwatch.simulate.orange import STUDY_STAGES, orange_method
from flavorwatch.simulate.study import write_study

BUNDLE = Path(__file__).parents[1] / "models" / "bundles" / "bitter-orange-demo"
CARD = """\
# bitter-orange-demo

**Simulated. Do not use it on real oils.** This model shows how flavorwatch scores ripeness.

| | |
|---|---|
| Predicts | `stage`: green, yellow, light orange or orange |
| Inputs | The heights of 22 peaks on the total ion trace, by the method that the bundle carries |
| Trained on | {samples} simulated runs: {groups} oils in triplicate, with drift and noise |
| Model | The `default` classifier |
| On held-out simulated oils | Accuracy {accuracy:.2f}; prediction sets cover {coverage:.2f} |
| Rebuilt by | `python scripts/build_orange_bundle.py` |

The design of the study, the retention times and the compounds' names are those of Taghadomi-Saberi
et al. (2018), Sensors 18, 1922. Their runs are not public. The heights and their trends are
invented, so the accuracy measures the simulator and cannot be compared with the paper's.

`report.html` is the trainer's report. To train on your own runs, see docs/models.md.
"""


def build(work, out):
    write_study(work, STUDY_STAGES, injections=3)
    (work / "method.toml").write_text(method_text(orange_method()), encoding="utf-8")
    for command in (
        ("flavorwatch", "samples", "import", work / "samples.csv"),
        ("flavorwatch", "process", work / "runs", "--method", work / "method.toml"),
        ("flavorlab", "train", "--target", "stage", "--out", out),
    ):
        subprocess.run([*command, "--ledger", work / "bitter-orange-simulated"], check=True)
    (model,) = load_bundle(out).manifest.predictors
    card = CARD.format(samples=model.samples, groups=model.groups, **model.accuracy)
    (out / "README.md").write_text(card, encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, help="keep the runs and the ledger here")
    parser.add_argument("--out", type=Path, default=BUNDLE)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        build(arguments.work or Path(scratch), arguments.out)
