"""Cases in which a model has no right to be sure, and what its bundle says in each.

PIPER_DIR is the folder that piper_trees.py made. A change of gain there is simulated, by doubling
every height, and with it the noise, in the runs' features.

    python scripts/reproduce/overconfidence.py PIPER_DIR [CASE...]
"""

import logging
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from adapting import columns_of, rows_of, written
from guards import joined

import flavorlab
from flavorlab.data.ledger import read_ledger
from flavorlab.data.table import table_set
from flavorlab.training.models import train_models
from flavorlab.training.writing import write_bundle
from flavorlab.validation.folds import Folds
from flavorwatch.scoring.bundle import load_bundle
from flavorwatch.scoring.manifest import Provenance
from flavorwatch.scoring.readings import Readings
from flavorwatch.scoring.shipped import find_bundle

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from build_bundles import FRUITS
from timing import print_table

TOMATO, BLUEBERRY = FRUITS
SHUFFLES = 100


def piper_trees(piper):
    return flavorlab.Source(ledger=piper / "training").load(["tree"])


def class_answers(data, kept, out, work):
    """Return the predictions of some rows with the check on classes, and without it."""
    part = replace(data, datasets=[data.datasets[0].where(kept)])
    (model,) = train_models(part, "default", Folds(3))
    plain = replace(model, predictor=model.predictor.model_copy(update={"class_profiles": None}))
    bundles = [write_bundle(work / "m", [each], Provenance(source="")) for each in (model, plain)]
    return [[b.score(Readings(row))[0] for b in bundles] for row in data.datasets[0].rows[out]]


def unknown_class(piper, work):
    abr1 = joined("abr1/pos.csv", "abr1/samples.csv", "sample", "day", classify=True)
    for name, data in (
        ("Piper", piper_trees(piper)),
        ("abr1", table_set([abr1], None, None, (), None)),
    ):
        labels = data.datasets[0].target
        left_out = [(labels != label, labels == label) for label in np.unique(labels)]
        for kind, splits in ("unknown", left_out), ("known", Folds(6, 1).split(labels, labels)):
            answers = [pair for split in splits for pair in class_answers(data, *split, work)]
            sureness = np.array([[each.probability or 0 for each in pair] for pair in answers])
            for measure, least in ("labelled", 0), ("over 0.8", 0.8), ("over 0.9", 0.9):
                now, without = (sureness > least).mean(axis=0)
                yield f"{name}, {kind} class: {measure}", f"{now:.0%} ({without:.0%} unchecked)"


def triplicates(piper, work):
    """Each Piper fruit three times, with 5% of simulated noise and its tree shuffled."""
    (data,), rng = piper_trees(piper).datasets, np.random.default_rng(0)
    rows = data.rows.repeat(3, axis=0) * rng.lognormal(
        0, 0.05, (3 * len(data.rows), len(data.inputs))
    )
    columns = {"tree": rng.permutation(data.target).repeat(3)} | dict(
        zip(data.inputs, rows.T, strict=True)
    )
    names = np.array([f"S{n // 3}_rep{n % 3 + 1}" for n in range(len(rows))])
    for kind, ids in ("named S1_rep1", {"sample": names}), ("unnamed", {}):
        source = flavorlab.Source(written(work / "t.csv", ids | columns), classify=True)
        (model,) = flavorlab.train(source, "tree", work / "m", folds=5).manifest.predictors
        verdict = "withheld" if model.withheld else "served"
        yield (
            f"Shuffled triplicates, {kind}",
            f"accuracy {model.accuracy['accuracy']:.2f}, {verdict}",
        )


def served(bundle, columns, target):
    answers = [each for row in bundle.predict(columns) for each in row if each.target == target]
    return sum(each.status == "ok" for each in answers)


def dilution(piper, work):
    bundle, columns = load_bundle(find_bundle("tomato")), columns_of(TOMATO)
    chemistry = [c for c in columns if c not in ("sample", "panel", *TOMATO.targets)]
    for kind, names in ("all chemistry", chemistry), ("volatiles alone", chemistry[6:]):
        counts = [served(bundle, {c: columns[c] / by for c in names}, "sweetness") for by in (1, 3)]
        yield f"Tomato, {kind} divided by 3", f"{counts[1]} of 209 ok ({counts[0]} undivided)"


def gain(piper, work):
    """A regressor of one peak's height in millions, which raw heights predict best."""
    data, runs = piper_trees(piper), {r.file_name: r for r in read_ledger(piper / "training")[0]}
    (trees,) = data.datasets
    target = trees.rows[:, np.median(trees.rows, axis=0).argmax()] / 1e6
    features = [runs[name].features for name in data.names(trees)]
    numeric = replace(data, datasets=[replace(trees, target_name="size", target=target)])
    models = list(train_models(numeric, "default", Folds(5)))
    bundle = write_bundle(work / "m", models, Provenance(source=""), noise=data.noise)
    for factor in 1, 2:
        scaled = (
            replace(
                f,
                compounds=[replace(c, height=c.height and c.height * factor) for c in f.compounds],
            )
            for f in features
        )
        count = sum(bundle.predict(each)[0].status == "ok" for each in scaled)
        yield f"Piper heights with no standard, gain x {factor}", f"{count} of {len(features)} ok"


def no_skill(piper, work):
    columns, rng = columns_of(TOMATO), np.random.default_rng(0)
    columns = {
        k: v for k, v in columns.items() if k == "liking" or k not in (*TOMATO.targets, "panel")
    }
    data = flavorlab.Source(written(work / "t.csv", rows_of(columns, slice(60)))).load(["liking"])
    (whole,), withheld = data.datasets, 0
    for _ in range(SHUFFLES):
        shuffled = replace(data, datasets=[replace(whole, target=rng.permutation(whole.target))])
        withheld += bool(next(train_models(shuffled, "ridge", Folds(10))).predictor.withheld)
    yield "Shuffled liking of 60 tomatoes", f"{withheld} of {SHUFFLES} models withheld"
    volatiles = {k: v for k, v in columns_of(BLUEBERRY).items() if k not in BLUEBERRY.bench}
    count = served(load_bundle(find_bundle("blueberry")), volatiles, "sweetness")
    yield "Blueberry sweetness from volatiles", f"{count} of 244 ok"


if __name__ == "__main__":
    logging.getLogger("flavorlab").setLevel(logging.ERROR)
    cases = [unknown_class, triplicates, dilution, gain, no_skill]
    chosen = [case for case in cases if case.__name__ in sys.argv[2:]] or cases
    with tempfile.TemporaryDirectory() as scratch:
        results = [row for case in chosen for row in case(Path(sys.argv[1]), Path(scratch))]
    print_table(["Case", "Result"], results)
