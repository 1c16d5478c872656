import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from support import orchard

from flavorwatch.errors import UserError
from flavorwatch.scoring import bundle as bundles
from flavorwatch.scoring.bundle import load_bundle
from flavorwatch.scoring.shipped import find_bundle, shipped_bundles


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return orchard.bundle(tmp_path_factory.mktemp("bundles") / "fruit")


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original.folder, tmp_path / "copy")


def edit(folder, change):
    path = folder / "manifest.json"
    manifest = json.loads(path.read_text())
    change(manifest, manifest["predictors"][0])
    path.write_text(json.dumps(manifest))


def test_its_files_make_the_same_bundle_elsewhere(original, tmp_path):
    for name, content in original.files.items():
        (tmp_path / name).write_bytes(content)
    copy = load_bundle(tmp_path)
    assert (copy.name, copy.version) == ("fruit", original.version)
    assert copy.predict(orchard.features()) == original.predict(orchard.features())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m, p: m.update(format=3, novelty=1), "format 3.*Upgrade"),
        (lambda m, p: m.pop("simulated"), "simulated: Field required"),
        (lambda m, p: p.update(file="../fruit/model.onnx"), "file: String should match"),
        (lambda m, p: p.update(sha256="0" * 64), "does not match the hash"),
        (lambda m, p: p["checks"][0].update(outputs=[1.0]), "check rows"),
        (lambda m, p: p["effects"].pop(), "differ in length"),
        (lambda m, p: p.update(classes=["a", "b"]), "do not match its outputs"),
        (lambda m, p: m["inputs"].pop(), "is not described"),
    ],
)
def test_an_altered_manifest_is_refused(folder, change, message):
    edit(folder, change)
    with pytest.raises(UserError, match=message):
        load_bundle(folder)


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff\xfe{", b'{"format": 1'])
def test_a_damaged_manifest_is_refused(folder, content):
    (folder / "manifest.json").write_bytes(content)
    with pytest.raises(UserError, match="not a valid manifest"):
        load_bundle(folder)


def test_a_link_out_of_the_folder_is_refused(original, folder):
    (path,) = folder.glob("*.onnx")
    path.unlink()
    path.symlink_to(original.folder / path.name)
    with pytest.raises(UserError, match="link out"):
        load_bundle(folder)


def test_weights_in_another_file_are_never_read(folder, monkeypatch):
    (path,) = folder.glob("*.onnx")
    monkeypatch.chdir(folder)
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="w", size_threshold=100)
    assert (folder / "w").is_file()
    edit(folder, lambda m, p: p.update(sha256=hashlib.sha256(path.read_bytes()).hexdigest()))
    with pytest.raises(UserError, match="cannot load"):
        load_bundle(folder)


def test_a_bundle_replaced_while_it_loads_is_read_again(folder, monkeypatch):
    parse = bundles.parse_manifest

    def replace_then_parse(content, source):
        monkeypatch.undo()
        orchard.bundle(folder, classes=True)
        return parse(content, source)

    monkeypatch.setattr(bundles, "parse_manifest", replace_then_parse)
    assert load_bundle(folder).manifest.targets == ("stage",)


def test_it_holds_no_training_row(original):
    rows = orchard.samples(120)[0][:, :-1]
    for check in original.manifest.predictors[0].checks:
        assert (np.array(check.row, dtype=float) == rows).mean(axis=1).max() < 0.2


def test_scoring_turns_telemetry_off_and_needs_no_training_library():
    code = (
        "import os, sys, flavorwatch.scoring.bundle;"
        "print(os.environ['ORT_DISABLE_TELEMETRY']);"
        "print({'sklearn', 'onnx', 'numba'} & set(sys.modules))"
    )
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "true"}
    output = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert output.split() == ["1", "set()"]


def test_a_bundle_is_found_by_folder_or_by_name(folder, monkeypatch):
    monkeypatch.setattr("flavorwatch.scoring.shipped.SHIPPED", folder.parent)
    assert shipped_bundles() == {"copy": folder}
    assert find_bundle("Copy") == find_bundle(folder) == find_bundle(folder / "manifest.json")
    with pytest.raises(UserError, match="Did you mean 'copy'"):
        find_bundle("coppy")
    with pytest.raises(UserError, match="flavorlab wrap"):
        find_bundle("model.onnx")


def test_a_format_1_bundle_keeps_its_version_and_its_answers():
    folder = Path(__file__).parents[2] / "formats/1/ledger/bundles/161fe3590616"
    bundle = load_bundle(folder)
    (answer,) = bundle.predict({"linalool": [50], "Brix": [8]})[0]
    assert (bundle.manifest.format, bundle.version) == (1, folder.name)
    assert (answer.value, answer.lower, answer.upper) == pytest.approx(
        (36.64193, 31.04063, 42.243229)
    )
