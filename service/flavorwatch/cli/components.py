"""`components`, `compare` and `look-back`: chasing an off-flavor."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flavorwatch.cli.ledgers import opened
from flavorwatch.cli.options import Config, Force, Ledger
from flavorwatch.cli.output import print_table
from flavorwatch.errors import UserError
from flavorwatch.wording import counted, listing, printable

if TYPE_CHECKING:
    from flavorwatch.processing.screening.reports import ComponentReport

Name = Annotated[str, typer.Argument(help="A sample id, file name or run id.")]
At = typer.Option(metavar="SECONDS", help="The component's retention time.")
BaseIon = Annotated[
    int | None, typer.Option("--mz", help="Its tallest ion, where two components share a time.")
]
_COMPONENT = [
    "file_name",
    "rt_s",
    "base_mz",
    "index",
    "height",
    "size_percent",
    "compound",
    "screen",
]
_CANDIDATE = ["candidate", "cas", "match", "reverse", "library_index", "remark"]
_DIFFERENCE = ["rt_s", "base_mz", "difference", "size_percent", "usual", "compound", "candidate"]


def components(
    name: Name,
    at: Annotated[float | None, At] = None,
    mz: BaseIon = None,
    unexpected: Annotated[
        bool, typer.Option("--unexpected", help="Only those that the references lack.")
    ] = False,
    msp: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write their spectra for NIST MS Search.")
    ] = None,
    force: Force = False,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """List a run's components, with the libraries' candidates and their scores."""
    from flavorwatch.files import replacing

    if msp and (msp.is_dir() or (msp.exists() and not force)):
        raise UserError(f"{msp} exists. Choose another --msp, or give --force to replace a file.")
    with opened(ledger, config) as records:
        reports = records.components(name, at, mz=mz, unexpected=unexpected)
        screens, has_library = records.screens(name), bool(records.libraries())
    rows = []
    for report in reports:
        shown = _candidates(report)[: None if unexpected or at else 1] or [[None] * len(_CANDIDATE)]
        rows += [_component(report) + shown[0], *([None] * len(_COMPONENT) + c for c in shown[1:])]
    print_table(_COMPONENT + _CANDIDATE, rows)
    for screen in (each for each in screens.values() if each.status not in (None, "screened")):
        why = screen.reason or f"its status is {screen.status}"
        print(printable(f"Nothing is marked as unexpected unless it was screened: {why}."))
    if not has_library:
        print("For candidates, add a library with `flavorwatch library add`.")
    if msp and reports:
        with replacing(msp) as file:
            text = "".join(report.msp() for report in reports)
            file.write_text(text, encoding="utf-8", newline="\r\n")
        print(f"Wrote {counted(len(reports), 'spectrum', 'spectra')} to {msp}.")


def _component(report: "ComponentReport") -> list[object]:
    c = report.component
    verdict = f"{c.difference}, accepted by {c.accepted_by}" if c.accepted_by else c.difference
    sizes = round(c.height), c.size_percent
    return [report.file_name, c.rt_s, c.base_mz, c.retention_index, *sizes, c.compound, verdict]


def _candidates(report: "ComponentReport") -> list[list[object]]:
    return [
        [c.name, c.cas, c.match, c.reverse_match, c.library_index, "wrong index" * c.is_ruled_out]
        for c in report.candidates
    ]


def compare(name: Name, ledger: Ledger = None, config: Config = None) -> None:
    """Give a lot's similarity to its references, and what is higher, lower, new or missing."""
    with opened(ledger, config) as records:
        comparisons = records.compare(name)
    for lot in comparisons:
        low, high = lot.similarity_range
        print(
            printable(
                f"{lot.file_name} has a similarity of {lot.similarity:.3f} to {lot.references} "
                f"references, whose own is {low:.3f} to {high:.3f}. Sizes are in percent of "
                f"{lot.internal_standard or 'the whole signal'}."
            ),
            end="\n\n",
        )
        rows = [
            (
                *(d.rt_s, d.base_mz, d.difference, d.size_percent),
                f"{d.usual_percent[0]:.3g} to {d.usual_percent[2]:.3g}"
                if any(d.usual_percent)
                else "",
                d.compound,
                d.library_name and f"{d.library_name} ({d.match:.2f})",
            )
            for d in lot.differences
        ]
        print_table(_DIFFERENCE, rows) if rows else print("No component is outside their range.")
        print()


def look_back(
    name: Annotated[str | None, typer.Argument(help="The sample or run that holds it.")] = None,
    at: Annotated[float | None, At] = None,
    mz: BaseIon = None,
    compound: Annotated[
        str | None, typer.Option(metavar="NAME", help="A library's compound, or its CAS number.")
    ] = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """List every past lot that held a component or a library's compound. Times are UTC."""
    with opened(ledger, config) as records:
        found = records.look_back(name, at, mz=mz, compound=compound)
    header = ["acquired_at", "sample_id", "product", "file_name", "rt_s", "size_percent", "area"]
    rows = [(*(getattr(lot, key) for key in header), round(lot.match, 2)) for lot in found.lots]
    print_table([*header, "match"], rows)
    print(f"Found in {len(rows)} of {found.searched} runs.")
    if found.unsearched:
        print(printable(f"Not searched, as they have no components: {listing(found.unsearched)}."))
