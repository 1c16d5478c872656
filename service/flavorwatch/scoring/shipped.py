"""The bundles that come with flavorwatch, and finding one by name."""

from pathlib import Path

from flavorwatch.errors import UserError
from flavorwatch.scoring.manifest import MANIFEST_FILE
from flavorwatch.tables.text import suggestion

_PACKAGE = Path(__file__).parents[1]
# A wheel carries them in the package. In a checkout they lie beside the code that builds them.
_CARRIED = _PACKAGE / "bundles"
SHIPPED = _CARRIED if _CARRIED.is_dir() else _PACKAGE.parent.parent / "models" / "bundles"


def shipped_bundles() -> dict[str, Path]:
    """Return the folder of each shipped bundle, by name."""
    return {path.parent.name: path.parent for path in sorted(SHIPPED.glob(f"*/{MANIFEST_FILE}"))}


def find_bundle(name_or_dir: str | Path) -> Path:
    """Return the bundle in a folder, or else the shipped one of that name."""
    folder = Path(name_or_dir).expanduser()
    if folder.name == MANIFEST_FILE:
        folder = folder.parent
    if (folder / MANIFEST_FILE).is_file():
        return folder
    shipped = shipped_bundles()
    if found := shipped.get(str(name_or_dir).casefold()):
        return found
    if folder.suffix == ".onnx":
        raise UserError(f"{folder} is a bare model. Make a bundle of it with `flavorlab wrap`.")
    raise UserError(
        f"{name_or_dir} is neither a folder with a {MANIFEST_FILE} nor a shipped model. "
        f"{suggestion(str(name_or_dir), shipped)}"
    )
