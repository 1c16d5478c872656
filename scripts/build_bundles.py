"""Rebuild the tomato and blueberry bundles and their model cards from the published tables.

The example method in each bundle's folder is an input. Everything else there is an output.
"""

import argparse
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from jinja2 import StrictUndefined, Template

from flavorlab.data.dataset import load_datasets
from flavorlab.estimators.blend.regressor import DefaultRegressor
from flavorlab.training.predictor import TrainedModel, train_predictor
from flavorlab.training.report import skill_warning
from flavorlab.training.writing import write_bundle
from flavorlab.validation.crossvalidation import cross_validate
from flavorlab.validation.folds import Folds
from flavorwatch.method.loading import load_method
from flavorwatch.parallel import workers
from flavorwatch.scoring.inputs import Input, Quantity
from flavorwatch.scoring.manifest import Provenance

SCRIPTS = Path(__file__).resolve().parent
BUNDLES = SCRIPTS.parent / "models" / "bundles"
TABLES = SCRIPTS.parents[1] / "shared" / "data" / "tables" / "flavor"
CREDIT = (
    "Data of Colantonio, Ferrão, Tieman, Bliznyuk, Sims, Klee, Muñoz and Resende (2022), "
    "Metabolomic selection for enhanced fruit flavor, PNAS 119"
)
BRIX = Input(name="Brix", quantity=Quantity.BENCH)
TITRATABLE_ACIDITY = Input(name="titratable acidity", quantity=Quantity.BENCH)

# Headers that leave the isomer open. The authors' list of CAS numbers settles it.
ISOMERS = {
    "2-Hexen-1-al": "(E)-2-hexenal",
    "2-Hexen-1-ol": "(E)-2-hexen-1-ol",
    "2-Penten-1-ol": "(Z)-2-penten-1-ol",
    "2-Hexenyl-acetate": "(E)-2-hexenyl acetate",
    "3-Hexenyl-acetate": "(Z)-3-hexenyl acetate",
    "2-Hexenyl-butyrate": "(E)-2-hexenyl butanoate",
}
# Its CAS number and its place in elution order are the oxide's. The header is no alias, or a lab's
# beta-caryophyllene would be taken for it.
MISNAMED = {"Caryophyllene": "caryophyllene oxide"}


@dataclass(frozen=True)
class Fruit:
    """`bench` describes the columns that no GC-MS measures, and a form takes the first few."""

    name: str
    targets: tuple[str, ...]
    group: str
    ignored: tuple[str, ...]
    bench: dict[str, Input]
    forms: dict[str, int]


@dataclass(frozen=True)
class Form:
    """A predictor, which was calibrated on grouped folds, and how it did on random ones."""

    name: str
    trained: TrainedModel
    random_r: float


def bench_inputs(names, unit=None):
    return {name: Input(name=name, quantity=Quantity.BENCH, unit=unit) for name in names}


FRUITS = (
    Fruit(
        "tomato",
        ("liking", "sweetness", "sour", "umami", "intensity"),
        group="panel",
        ignored=("genotype",),
        bench={"Soluble solids": BRIX}
        | bench_inputs(["glucose", "fructose", "citric", "malic acid", "glutamic acid"], "mg/g"),
        forms={"all sugars and acids": 6, "Brix": 1, "volatiles only": 0},
    ),
    Fruit(
        "blueberry",
        ("liking", "sweetness", "sour", "intensity"),
        group="season",
        # Two thirds of the samples lack these, and neither has a stated unit.
        ignored=("genotype", "firmness", "citric"),
        bench={"Soluble solids": BRIX, "TA": TITRATABLE_ACIDITY}
        | bench_inputs(["glucose", "fructose", "sucrose"]),
        forms={"all sugars and acids": 5, "Brix and acidity": 2, "Brix": 1, "volatiles only": 0},
    ),
)


def volatile_input(header, method):
    compound = method.find((ISOMERS | MISNAMED).get(header, header))
    aliases = (compound.cas, header if header in ISOMERS else None)
    return Input(
        name=compound.name,
        quantity=Quantity.AMOUNT,
        unit="ng/g/h",
        aliases=tuple(filter(None, aliases)),
    )


def train_form(name, whole, inputs, folds):
    """Train on the columns that `inputs` describes.

    A lab's fruit is always from a panel and a season that the model has not seen, so the intervals
    and tolerances come from folds that leave out whole ones.
    """
    columns = [whole.inputs.index(header) for header in inputs]
    # As batches, not groups, which the model would be told: both kinds of fold measure one model.
    rows, batches = whole.rows[:, columns], whole.individuals
    dataset = replace(whole, inputs=tuple(inputs), rows=rows, groups=None, batches=batches)
    trained = train_predictor(
        dataset, list(inputs.values()), DefaultRegressor(), "default", [folds]
    )
    random = cross_validate(DefaultRegressor(), dataset.rows, dataset.target, None, folds)
    print(f"Trained {whole.target_name}, {name}", file=sys.stderr)
    return Form(name, trained, random.metrics()["r"])


def build(fruit, tables, out, folds):
    method = load_method(BUNDLES / fruit.name / "method.toml")
    datasets = load_datasets(
        tables / f"{fruit.name}.csv", fruit.targets, ignore=fruit.ignored, group=fruit.group
    )
    volatiles = {h: volatile_input(h, method) for h in datasets[0].inputs if h not in fruit.bench}
    forms = [
        train_form(name, dataset, dict(list(fruit.bench.items())[:count]) | volatiles, folds)
        for dataset in datasets
        for name, count in fruit.forms.items()
    ]
    provenance = Provenance(
        source=f"{len(datasets[0].rows)} {fruit.name} samples rated by consumer panels",
        validation=f"cross-validation that leaves out whole {fruit.group}s",
        credit=CREDIT,
    )
    bundle = write_bundle(
        out / fruit.name,
        [form.trained for form in forms],
        provenance,
        description=f"Consumer ratings of {fruit.name} flavor, from volatiles, sugars and acids",
        method=method,
        batch_column=fruit.group,
        warnings=tuple(filter(None, (skill_warning(form.trained) for form in forms))),
    )
    source = (SCRIPTS / "model_card.md.jinja").read_text(encoding="utf-8")
    template = Template(source, undefined=StrictUndefined, trim_blocks=True)
    card = template.render(fruit=fruit, forms=forms, manifest=bundle.manifest, folds=folds)
    (bundle.folder / "README.md").write_text(card + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=Path, default=TABLES, help="holds <fruit>.csv")
    parser.add_argument("--out", type=Path, default=BUNDLES)
    parser.add_argument("--fruit", choices=[fruit.name for fruit in FRUITS], help="default: both")
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--jobs", type=int, help="default: one a core")
    options = parser.parse_args()
    with workers(options.jobs):
        for fruit in FRUITS:
            if options.fruit in (None, fruit.name):
                build(fruit, options.tables, options.out, Folds(options.folds))
