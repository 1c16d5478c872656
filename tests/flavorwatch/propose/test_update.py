from dataclasses import replace

import pytest
from support.lab import METHOD, flavorwatch
from support.signals import OIL, method_of

from flavorwatch.errors import UserError
from flavorwatch.method.loading import load_method, method_text
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.mzml import write_mzml
from flavorwatch.simulate.peaks import TruePeak, alkane_ladder

PEAKS = OIL[:8]
TERPENE = {93: 100, 91: 45, 77: 30, 136: 10}


def moved(peaks, stretch=0.93, offset_s=-8):
    return [replace(peak, rt_s=stretch * peak.rt_s + offset_s) for peak in peaks]


@pytest.fixture
def update(tmp_path):
    def update(text, peaks):
        old, run, new = (tmp_path / name for name in ("old.toml", "run.mzML", "new.toml"))
        old.write_text(text)
        write_mzml(simulate_run(peaks, Instrument(), seed=1), run)
        return flavorwatch("method", "update", old, run, "--out", new), new

    return update


def test_times_ratios_and_spectra_move_and_comments_stay(update):
    first = PEAKS[0]
    method = method_of(PEAKS, ratios=True)
    base = max(first.ion_shares.values())
    spectrum = tuple((round(mz), 100 * share / base) for mz, share in first.ion_shares.items())
    known = method.compounds[0].model_copy(update={"spectrum": spectrum})
    text = method_text(method.model_copy(update={"compounds": (known, *method.compounds[1:])}))
    text = "# For the new column.\n" + text.replace(
        "\nquantifier", "  # by a standard\nquantifier", 1
    )
    ion = known.qualifier_mz[0]
    retuned = replace(first, spectrum={**first.ion_shares, ion: 0.6 * first.ion_shares[ion]})
    done, new = update(text, peaks := moved([retuned, *PEAKS[1:]]))
    compounds = load_method(new).compounds
    assert done.exit_code == 0
    assert [c.rt_s for c in compounds] == pytest.approx([p.rt_s for p in peaks], abs=0.3)
    assert compounds[0].qualifier_ratios[0] == pytest.approx(0.6 * known.qualifier_ratios[0], 0.05)
    assert dict(compounds[0].spectrum)[ion] == pytest.approx(0.6 * dict(spectrum)[ion], 0.1)
    assert not compounds[1].spectrum
    assert all(remark in new.read_text() for remark in ("# For the new column.", "# by a standard"))
    assert f"m/z {ion:g} from {known.qualifier_ratios[0]:g} to" in done.stdout


def test_isomers_that_take_each_others_times_keep_their_names(update):
    isomers = [TruePeak(f"isomer {n}", 215 + 12 * n, 1e5, spectrum=TERPENE) for n in range(3)]
    peaks = [*PEAKS[:2], *isomers, *OIL[-3:]]
    _, new = update(method_text(method_of(peaks)), later := moved(peaks, 1, 12))
    times_s = [compound.rt_s for compound in load_method(new).compounds]
    assert times_s == pytest.approx([peak.rt_s for peak in later], abs=0.3)


def test_an_absent_compound_shifts_with_its_neighbours_and_not_onto_its_lookalike(update):
    peaks = moved(PEAKS)
    lookalike = replace(peaks[3], rt_s=peaks[3].rt_s + 14)
    done, new = update(method_text(method_of(PEAKS)), [*peaks[:3], lookalike, *peaks[4:]])
    assert done.exit_code == 1
    assert done.stdout.count("ESTIMATED") == 1
    assert load_method(new).compounds[3].rt_s == pytest.approx(peaks[3].rt_s, abs=1)


def test_a_run_that_fits_in_two_ways_is_refused(update, tmp_path):
    series = [TruePeak(f"isomer {n}", 150 + 20 * n, 1e5, spectrum=TERPENE) for n in range(8)]
    with pytest.raises(UserError, match="do not line up"):
        update(method_text(method_of(series[2:5])), moved(series, 1, 10))
    assert not (tmp_path / "new.toml").exists()


def test_a_run_in_the_ledger_serves_after_its_file_has_gone(lab):
    path = lab.write("check")
    lab.add(path)
    path.unlink()
    old = lab.folder / "old.toml"
    old.write_text(text := METHOD.replace("= 120", "= 150").replace("= 80", "= 108"))
    assert "Nothing was written" in lab.run("method", "update", old, "check").stdout
    assert old.read_text() == text
    lab.run("method", "update", old, "check", "--out", old, "--force")
    assert [c.rt_s for c in load_method(old).compounds] == pytest.approx([120, 80], abs=0.3)


def test_indices_follow_the_ladder_of_the_new_column(lab):
    old, new = lab.folder / "old.toml", lab.folder / "new.toml"
    old.write_text(METHOD.replace("rt_s = 80", "retention_index = 1130"))
    arguments = "method", "update", old, lab.write("check"), "--out", new
    with pytest.raises(UserError, match="Give --ladder"):
        flavorwatch(*arguments)
    ladder = lab.write("alkanes", peaks=alkane_ladder(10, 15, start_s=50, step_s=20))
    flavorwatch(*arguments, "--ladder", ladder)
    linalool = load_method(new).compounds[1]
    assert (linalool.rt_s, linalool.retention_index) == (None, pytest.approx(1151, abs=1))
