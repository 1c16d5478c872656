"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from flavorlab.data.choices import FeatureSet, TableQuantity

TableFile = Annotated[Path, typer.Argument(metavar="TABLE", help="CSV or Excel, one sample a row.")]
Target = Annotated[str, typer.Option("--target", metavar="COL", help="The column to predict.")]
Targets = Annotated[
    list[str],
    typer.Option(
        "--target", metavar="COL", help="A column to predict; text means classes. Repeats."
    ),
]
Ignore = Annotated[
    list[str] | None,
    typer.Option("--ignore", metavar="COL", help="A numeric column that is no input. Repeats."),
]
Keep = Annotated[
    list[str] | None,
    typer.Option("--keep", metavar="COL", help="A rating or a batch to use as an input. Repeats."),
]
Group = Annotated[
    str | None,
    typer.Option("--group", metavar="COL", help="Rows that share its value stay in one fold."),
]
Classify = Annotated[
    bool, typer.Option("--classify", help="Take a numeric target, such as a stage, as classes.")
]
Seed = Annotated[
    int, typer.Option("--seed", min=0, max=2**31 - 1, help="The same seed gives the same result.")
]
FoldCount = Annotated[int, typer.Option("--folds", min=2, help="Folds of cross-validation.")]
Repeats = Annotated[int, typer.Option("--repeats", min=1, help="Repeats, each with new folds.")]
Jobs = Annotated[
    int | None, typer.Option("--jobs", min=1, help="Worker processes.  [default: one a core]")
]
OutFolder = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write.")]
OptionalTable = Annotated[
    Path | None, typer.Argument(metavar="[TABLE]", help="CSV or Excel, one sample a row.")
]
Ledger = Annotated[
    Path | None, typer.Option("--ledger", metavar="DIR", help="Learn from a ledger's runs instead.")
]
Features = Annotated[
    FeatureSet | None,
    typer.Option(help="From a ledger.  [default: compounds, if the runs have a method]"),
]
OutBundle = Annotated[
    Path,
    typer.Option("--out", metavar="BUNDLE", help="The bundle's folder, which names the model."),
]
Bench = Annotated[
    list[str] | None,
    typer.Option(
        "--bench", metavar="COL", help="An input from the sample sheet, as Brix. Repeats."
    ),
]
Holds = Annotated[
    TableQuantity | None,
    typer.Option("--quantity", help="What the table's columns hold, where headers do not say."),
]
Unit = Annotated[str | None, typer.Option(help="The unit of amounts whose headers name none.")]
MethodFile = Annotated[
    Path | None,
    typer.Option("--method", metavar="FILE", help="The table's method, for the bundle to carry."),
]
Simulated = Annotated[bool, typer.Option("--simulated", help="Mark the data as simulated.")]
