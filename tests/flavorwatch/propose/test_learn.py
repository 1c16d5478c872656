from dataclasses import replace

import pytest
import typer
from support.signals import OIL, method_of, signals, twin
from typer.testing import CliRunner

from flavorwatch.cli.method import learn
from flavorwatch.method.loading import load_method, method_text
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.mzml import write_mzml

PEAKS = OIL[:4]


def invoke(*arguments):
    app = typer.Typer()
    app.command()(learn)
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture
def written(tmp_path):
    path = tmp_path / "method.toml"
    path.write_text(f"# Ask Ana first.\n{method_text(method_of(PEAKS))}", newline="\r\n")
    return path


def calibrants(folder, peaks, **settings):
    folder.mkdir()
    for seed, gain in enumerate((0.3, 1, 3)):
        instrument = Instrument(gain=gain, relative_noise=0.01, **settings)
        write_mzml(simulate_run(peaks, instrument, seed=seed), folder / f"cal {seed}.mzML")
    return folder


def test_calibrants_and_a_library_teach_a_written_method(written, tmp_path):
    library, out = tmp_path / "library.msp", tmp_path / "taught.toml"
    ions = "".join(f"{mz:g} {999 * share:.0f}\n" for mz, share in PEAKS[2].ion_shares.items())
    library.write_text(f"Name: {PEAKS[2].name}\nNum Peaks: 12\n{ions}")
    runs = calibrants(tmp_path / "runs", PEAKS[:2])
    result = invoke(written, runs, "--library", library, "--out", out)
    assert (result.exit_code, "Nothing was learnt of volatile 3" in result.stderr) == (0, True)
    assert out.read_text().startswith("# Ask Ana first.")
    method = load_method(out)
    assert [c.width_s for c in method.compounds[:2]] == pytest.approx([3, 3], rel=0.02)
    assert [c.width_s for c in method.compounds[2:]] == [None, None]
    for compound, peak in zip(method.compounds[:3], PEAKS, strict=False):
        base = max(peak.ion_shares.values())
        truth = {int(mz): 100 * share / base for mz, share in peak.ion_shares.items()}
        assert dict(compound.spectrum) == pytest.approx(truth, abs=1.5)

    run = simulate_run([*PEAKS, replace(twin(PEAKS[1], 1.8), height=PEAKS[1].height / 2)])
    assert "wide" in signals(run, method)[1].reason


def test_a_new_column_replaces_the_widths(written, tmp_path):
    invoke(written, calibrants(tmp_path / "old", PEAKS[:1]), "--out", written, "--force")
    broad = [replace(PEAKS[0], width_s=4.5)]
    invoke(written, calibrants(tmp_path / "new", broad), "--out", written, "--force")
    assert load_method(written).compounds[0].width_s == pytest.approx(4.5, rel=0.02)


def test_selected_ions_give_widths_but_no_spectrum(written, tmp_path):
    ions = tuple(PEAKS[1].ion_shares)[:3]
    runs = calibrants(tmp_path / "runs", PEAKS[1:2], scan_range_mz=None, sim_mz=ions)
    invoke(written, runs, "--out", written, "--force")
    compound = load_method(written).compounds[1]
    assert (compound.width_s, compound.spectrum) == (pytest.approx(3, rel=0.02), ())


def test_nothing_is_overwritten_or_written_for_nothing(written, tmp_path):
    before, out = written.read_bytes(), tmp_path / "taught.toml"
    runs = calibrants(tmp_path / "runs", OIL[8:])
    assert "--force" in str(invoke(written, runs, "--out", written).exception)
    assert "nothing to learn from" in str(invoke(written, "--out", out).exception)
    assert "Nothing was learnt" in str(invoke(written, runs, "--out", out).exception)
    assert (written.read_bytes(), out.exists()) == (before, False)
