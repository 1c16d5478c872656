"""Writing a bundle, even over one that a daemon is using."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flavorlab.training.predictor import TrainedModel
from flavorwatch import __version__
from flavorwatch.errors import UserError
from flavorwatch.files import replacing
from flavorwatch.method.loading import method_text
from flavorwatch.scoring.bundle import Bundle, load_bundle
from flavorwatch.scoring.manifest import FORMAT, MANIFEST_FILE, Manifest, Provenance, parse_manifest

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
    folder: Path, trained: Sequence[TrainedModel], provenance: Provenance, **details: Any
) -> Bundle:
    """Write trained models as a bundle. `details` are fields of its manifest, or its `method`."""
    method = details.pop("method", None)
    fields = {
        "name": folder.resolve().name,
        "simulated": False,
        "provenance": provenance,
        "method": method_text(method) if method else None,
        "inputs": tuple(dict.fromkeys(each for one in trained for each in one.inputs)),
        "predictors": tuple(one.predictor for one in trained),
    }
    models = {one.predictor.file: one.onnx for one in trained}
    return save_bundle(folder, Manifest.model_validate(fields | details), models)


def save_bundle(folder: Path, manifest: Manifest, models: Mapping[str, bytes]) -> Bundle:
    """Write a manifest and its ONNX files, and return the bundle as the daemon would load it.

    The models go in first, under new names, and then one rename of the manifest commits them.
    """
    check_destination(folder)
    provenance = manifest.provenance.model_copy(update={"software": f"flavorlab {__version__}"})
    manifest = manifest.model_copy(update={"format": FORMAT, "provenance": provenance})
    files = {each.file: models[each.file] for each in manifest.predictors}
    files[MANIFEST_FILE] = (
        manifest.model_dump_json(indent=0, exclude_defaults=True).encode() + b"\n"
    )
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
