"""`flavorwatch method specifications`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from flavorwatch.cli.options import Force
from flavorwatch.cli.output import print_table
from flavorwatch.errors import UserError


def specifications(
    method: Annotated[Path, typer.Argument(help="Your method file.")],
    table: Annotated[
        Path, typer.Argument(help="CSV or Excel: product, customer, compound, min, max, unit.")
    ],
    out: Annotated[Path, typer.Option(help="The method file with the table's limits.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop the limits that the table does not have.")
    ] = False,
    force: Force = False,
) -> None:
    """Add the specifications in a spreadsheet to a method file."""
    if out.is_dir() or out.resolve() == table.resolve():
        raise UserError(f"--out needs the method file's name, such as method.toml, not {out}.")
    if out.exists() and not force:
        raise UserError(f"{out} exists. Choose another --out, or give --force to replace it.")

    from flavorwatch.files import replacing
    from flavorwatch.method.specification_table import import_specifications

    imported = import_specifications(method, table, replace=replace)
    with replacing(out) as temporary:
        temporary.write_text(imported.text, encoding="utf-8")
    counts = [
        Counter((each.product or "(all)", each.customer or "(all)") for each in group)
        for group in (imported.added, imported.kept, imported.replaced)
    ]
    pairs = sorted({pair for count in counts for pair in count})
    print_table(
        ["product", "customer", "from the table", "kept", "removed"],
        [(*pair, *(count[pair] for count in counts)) for pair in pairs],
    )
    print(f"Wrote {out}, with {len(imported.added) + len(imported.kept)} specifications.")
