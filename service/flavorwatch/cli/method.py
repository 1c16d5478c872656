"""`flavorwatch method propose` and `learn`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from flavorwatch.errors import UserError
from flavorwatch.libraries.entry import Phase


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
    force: Annotated[bool, typer.Option("--force", help="Replace existing files.")] = False,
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
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
) -> None:
    """Add spectra and peak widths to a method file."""
    if out.is_dir():
        raise UserError(f"--out needs the method file's name, such as method.toml, not {out}.")
    if out.exists() and not force:
        raise UserError(f"{out} exists. Choose another --out, or give --force to replace it.")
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


def _warn(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr)
