"""Writing a bundle, even over one that a daemon is using."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from flavorlab.training.predictor import TrainedModel
from flavorwatch import __version__
from flavorwatch.errors import UserError
from flavorwatch.files import replacing
from flavorwatch.method.definition import Method
from flavorwatch.method.loading import method_text
from flavorwatch.scoring.bundle import Bundle, load_bundle
from flavorwatch.scoring.manifest import MANIFEST_FILE, Manifest, Provenance, parse_manifest

_MODEL_FILES = f"model-{'[0-9a-f]' * 12}.onnx"


def check_destination(folder: Path) -> None:
    """Refuse a path that holds anything but a bundle, or what an interrupted write left of one."""
    if not folder.exists():
        return
    manifest = folder / MANIFEST_FILE
    try:
        if manifest.is_file():
            parse_manifest(manifest.read_bytes(), str(manifest))
            return
    except UserError:
        pass
    if folder.is_file() or set(folder.glob("[!.]*")) - set(folder.glob(_MODEL_FILES)):
        raise UserError(f"{folder} exists and is not a bundle. Give --out a new or empty folder.")


def write_bundle(
    folder: Path,
    trained: Sequence[TrainedModel],
    provenance: Provenance,
    *,
    name: str | None = None,
    description: str = "",
    method: Method | None = None,
    simulated: bool = False,
) -> Bundle:
    """Write a bundle that is named after its folder, and return it as the daemon would load it.

    The models go in first, under new names, and then one rename of the manifest commits them.
    """
    check_destination(folder)
    manifest = Manifest(
        name=name or folder.resolve().name,
        description=description,
        simulated=simulated,
        provenance=provenance.model_copy(update={"software": f"flavorlab {__version__}"}),
        method=method_text(method) if method else None,
        inputs=tuple(dict.fromkeys(each for one in trained for each in one.inputs)),
        predictors=tuple(one.predictor for one in trained),
    )
    files = {one.predictor.file: one.onnx for one in trained}
    files[MANIFEST_FILE] = manifest.model_dump_json(indent=0).encode() + b"\n"
    with TemporaryDirectory() as trial:
        _put(Path(trial), files)
        load_bundle(Path(trial))
    _put(folder, files)
    for path in folder.glob(_MODEL_FILES):
        if path.name not in files:
            path.unlink()
    return load_bundle(folder)


def _put(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        with replacing(folder / name, durable=True) as temporary:
            temporary.write_bytes(content)
