"""`flavorwatch method propose`, `learn` and `update`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flavorwatch.cli.ledgers import opened
from flavorwatch.cli.options import Config, Force, Ledger
from flavorwatch.cli.output import print_table
from flavorwatch.errors import RefusedError, UserError
from flavorwatch.libraries.entry import Phase

if TYPE_CHECKING:
    from flavorwatch.chromatography.run import Run


def propose(
    paths: Annotated[list[Path], typer.Argument(help="About ten typical runs, or their folder.")],
    out: Annotated[Path, typer.Option(help="The method file. Its plot goes beside it, as .png.")],
    library: Annotated[Path | None, typer.Option(help="An MSP library, to suggest names.")] = None,
    compounds: Annotated[
        Path | None, typer.Option(help="Your compounds, as CSV or Excel: name, rt_s or rt_min.")
    ] = None,
    ladder: Annotated[Path | None, typer.Option(help="An alkane run, to add indices.")] = None,
    indices: Annotated[
        Path | None, typer.Option(help="A table of names and retention indices for the library.")
    ] = None,
    column_phase: Annotated[
        Phase, typer.Option(case_sensitive=False, help="The kind of column, for the indices.")
    ] = Phase.DB_5,
    min_share: Annotated[
        float, typer.Option(min=0, max=1, help="The share of the runs that must show a peak.")
    ] = 0.5,
    force: Force = False,
) -> None:
    """Propose a method file from reference runs."""
    if out.is_dir() or out.suffix.lower() == ".png":
        raise UserError(f"--out needs the method file's name, such as method.toml, not {out}.")
    plot = out.with_suffix(".png")
    for path in (out, plot):
        if path.exists() and not force:
            raise UserError(f"{path} exists. Choose another --out, or give --force to replace it.")
    if indices and not (library and ladder):
        raise UserError("--indices checks the library's names. Give --library and --ladder too.")

    from flavorwatch.files import replacing
    from flavorwatch.libraries.indices import with_indices
    from flavorwatch.libraries.msp import read_library
    from flavorwatch.propose.compound_list import read_compound_list
    from flavorwatch.propose.overlay import write_overlay
    from flavorwatch.propose.proposal import Knowledge, propose_method
    from flavorwatch.propose.references import read_ladder, read_references, reference_paths

    runs = [
        run for run in reference_paths(paths) if not (ladder and run.resolve() == ladder.resolve())
    ]
    entries = read_library(library) if library else []
    entries = with_indices(entries, indices) if indices else entries
    alkanes = read_ladder(ladder) if ladder else ()
    references, refusals = read_references(runs, _warn)
    if not references:
        raise UserError("None of the runs can serve as a reference. Give runs of typical samples.")
    times_s = references[0].survey.run.scans.times_s
    listed = read_compound_list(compounds, (times_s[0], times_s[-1]), alkanes) if compounds else []
    knowledge = Knowledge(listed, entries, alkanes, column_phase)
    proposal = propose_method(out.stem, references, knowledge, _warn, min_share)
    with replacing(out) as method_file, replacing(plot) as plot_file:
        method_file.write_text(proposal.text(), encoding="utf-8")
        write_overlay(proposal, plot_file)
    print(f"Wrote {len(proposal.drafts)} compounds from {len(proposal.runs)} runs to {out}.")
    print(f"Check them on {plot}.")
    if refusals:
        raise typer.Exit(1)


def learn(
    method: Annotated[Path, typer.Argument(help="Your method file.")],
    out: Annotated[Path, typer.Option(help="The method file with what was learnt.")],
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Calibrants or other clean runs, or their folder.")
    ] = None,
    library: Annotated[
        Path | None, typer.Option(help="An MSP library, for compounds that the runs lack.")
    ] = None,
    ladder: Annotated[
        Path | None, typer.Option(help="An alkane run, for a method with indices.")
    ] = None,
    force: Force = False,
) -> None:
    """Add spectra and peak widths to a method file."""
    _check_out(out, force=force)
    if not (paths or library):
        raise UserError("There is nothing to learn from. Give calibrant runs, or --library.")

    from flavorwatch.files import replacing
    from flavorwatch.libraries.msp import read_library
    from flavorwatch.propose.references import read_ladder, read_references, reference_paths
    from flavorwatch.propose.teaching import taught_method

    entries = read_library(library) if library else []
    references, refusals = read_references(reference_paths(paths) if paths else [], _warn)
    surveys = [reference.survey for reference in references]
    alkanes = read_ladder(ladder) if ladder else ()
    text, count = taught_method(method, surveys, entries, alkanes, _warn)
    if not count:
        raise UserError("Nothing was learnt. Give runs in which the method finds its compounds.")
    with replacing(out) as method_file:
        method_file.write_text(text, encoding="utf-8")
    print(f"Wrote {out}, with spectra or peak widths for {count} of its compounds.")
    if refusals:
        raise typer.Exit(1)


def update(
    method: Annotated[Path, typer.Argument(help="Your method file.")],
    run: Annotated[str, typer.Argument(help="A run's file, or its name in the ledger.")],
    out: Annotated[
        Path | None, typer.Option(help="The updated method file. Without it, nothing is written.")
    ] = None,
    ladder: Annotated[
        Path | None, typer.Option(help="An alkane run, for a method with indices.")
    ] = None,
    force: Force = False,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Move a method's times, ratios and spectra to those of a run, as after a column change.

    A compound whose peak is in doubt only shifts with its neighbours, and the exit status is 1.
    """
    if out:
        _check_out(out, force=force)

    from flavorwatch.files import replacing
    from flavorwatch.propose.references import as_reference, read_ladder
    from flavorwatch.propose.updating import updated_method

    reference = as_reference(run, _run_named(run, ledger, config))
    text, moves = updated_method(method, reference, read_ladder(ladder) if ladder else ())
    rows = (
        (
            each.compound,
            *(round(time_s, 1) for time_s in (each.old_s, each.new_s, each.new_s - each.old_s)),
            f"ESTIMATED, since {each.doubt}" if each.doubt else each.changes,
        )
        for each in moves
    )
    print_table(["compound", "was (s)", "now (s)", "shift (s)", "also"], rows)
    unsure = sum(bool(each.doubt) for each in moves)
    print(f"Found {len(moves) - unsure} of {len(moves)} compounds.", end=" ")
    if out:
        with replacing(out) as method_file:
            method_file.write_text(text, encoding="utf-8")
    print(f"Wrote {out}." if out else "Nothing was written. Give --out to save it.")
    if unsure:
        _warn("Confirm each estimated time with a standard.")
        raise typer.Exit(1)


def _run_named(name: str, ledger: Path | None, config: Path | None) -> "Run":
    from flavorwatch.interface.runs import read_run

    if Path(name).exists():
        try:
            return read_run(name)
        except RefusedError as error:
            raise UserError(f"{name} cannot be used: {error}. Give one run.") from error
    with opened(ledger, config) as records:
        if not records.layout.format.exists():
            raise UserError(f"{name} is no file. Check the path, or give the --ledger that has it.")
        return records.read_run(name)


def _check_out(out: Path, *, force: bool) -> None:
    if out.is_dir():
        raise UserError(f"--out needs the method file's name, such as method.toml, not {out}.")
    if out.exists() and not force:
        raise UserError(f"{out} exists. Choose another --out, or give --force to replace it.")


def _warn(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr)
