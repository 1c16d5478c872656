"""The folder that an analysis writes: its tables as CSV, and `report.html`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from flavorlab.data.dataset import Dataset, data_notes
from flavorlab.report.page import Grid, Section, write_page
from flavorwatch.errors import UserError
from flavorwatch.tables.writing import write_csv

PAGE = "report.html"


@dataclass(frozen=True)
class Report:
    """A page, the tables by file name, and what the terminal shows of them."""

    title: str
    subtitle: str
    sections: Sequence[Section]
    files: Mapping[str, Grid]
    summaries: Sequence[Grid] = ()
    cautions: Sequence[str] = ()
    findings: Sequence[str] = ()

    def write(self, folder: Path) -> None:
        for name, grid in self.files.items():
            write_csv(folder / name, grid.header, grid.rows)
        write_page(folder / PAGE, self.title, self.sections, subtitle=self.subtitle)


def claim_folder(folder: Path, command: str, files: Iterable[str]) -> Path:
    """Make sure that a command replaces no files but its own. Return its place for saved work."""
    if folder.is_file():
        raise UserError(f"{folder} is a file. Give --out a folder.")
    own = folder / f".{command}"
    taken = [name for name in (PAGE, *files) if (folder / name).exists()]
    if taken and not own.is_dir():
        raise UserError(
            f"{folder / taken[0]} exists, and `flavorlab {command}` did not write it. "
            "Choose another --out."
        )
    own.mkdir(parents=True, exist_ok=True)
    return own


def inputs_section(datasets: Sequence[Dataset]) -> Section:
    """Return the list of inputs, where a reader can spot a column that should not be one."""
    inputs = datasets[0].inputs
    listed = f"The {len(inputs)} inputs: {'; '.join(inputs)}."
    advice = "Another rating or a batch number among them inflates every figure: use --ignore."
    return Section("Inputs", [*data_notes(datasets), listed, advice])
