from dataclasses import replace

import numpy as np
import pytest
import typer
from support.signals import OIL, flags, method_with, retimed, signals, twin, uneven
from typer.testing import CliRunner

from flavorwatch.cli.method import propose
from flavorwatch.errors import UserError
from flavorwatch.libraries.indices import with_indices
from flavorwatch.libraries.msp import read_library
from flavorwatch.method.loading import load_method, parse_method
from flavorwatch.method.results import Alkane
from flavorwatch.propose.compound_list import Listed, read_compound_list
from flavorwatch.propose.draft import draft_peak, take_listed_names
from flavorwatch.propose.proposal import Knowledge, propose_method
from flavorwatch.propose.recurrence import RecurringPeak
from flavorwatch.propose.references import as_reference
from flavorwatch.readers.formats import read_run
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.mzml import write_mzml
from flavorwatch.simulate.peaks import TruePeak, alkane_ladder

PEAKS = (*OIL, twin(OIL[4], 6.5))
TIMES_S = sorted(peak.rt_s for peak in PEAKS)


def injection(number, peaks=PEAKS):
    once = TruePeak(f"stray {number}", 28 + 83 * number, 1e5)
    instrument = Instrument(stretch=0.008 * (number - 2), relative_noise=0.01, gain=1 + number / 5)
    return simulate_run([*peaks, once], instrument, seed=number)


@pytest.fixture(scope="module")
def references():
    return [as_reference(f"run {number}", injection(number)) for number in range(5)]


def proposed(references, **knowledge):
    warnings = []
    text = propose_method("oil", references, Knowledge(**knowledge), warnings.append).text()
    return parse_method(text, "test"), text, warnings


def named(method):
    return {c.name: c.rt_s for c in method.compounds if not c.name.startswith("peak at")}


def msp(peak, name, *fields):
    ions = "; ".join(f"{mz:g} {999 * share:.0f}" for mz, share in peak.ion_shares.items())
    return "\r\n".join(
        (f"NAME: {name}", *fields, f"Num Peaks: {len(peak.ion_shares)}", ions, "\r\n")
    )


def test_recurring_peaks_are_proposed_and_followed(references):
    method, text, warnings = proposed(references)
    assert [c.rt_s for c in method.compounds] == pytest.approx(TIMES_S, abs=0.3)
    first, shares = method.compounds[0], OIL[0].ion_shares
    expected = [shares[mz] / shares[first.quantifier_mz] for mz in first.qualifier_mz]
    assert first.qualifier_ratios == pytest.approx(expected, rel=0.05)
    assert len(expected) == 2
    (warning,) = warnings
    assert "cannot be told apart" in warning
    assert "# Warning: peak at 223" in text
    run = retimed(simulate_run(PEAKS), uneven)
    assert [s.rt_s for s in signals(run, method)] == pytest.approx(
        list(map(uneven, TIMES_S)), abs=0.2
    )
    assert flags(run, method) == []


def test_a_quantifier_is_not_shared_with_a_close_neighbour():
    pair = [
        TruePeak("a", 200, 1e6, spectrum={93: 100, 121: 60, 136: 40, 80: 30}),
        TruePeak("b", 205, 1e6, spectrum={93: 100, 68: 70, 107: 40, 53: 30}),
    ]
    method, _, _ = proposed([as_reference("run", simulate_run(pair))])
    assert [c.quantifier_mz for c in method.compounds] == [121, 68]


def test_a_run_of_another_kind_is_left_out(references):
    other = as_reference(
        "other", simulate_run([TruePeak(f"x{i}", 50 + 25 * i, 1e6) for i in range(20)])
    )
    method, _, warnings = proposed([other, *references])
    assert len(method.compounds) == len(PEAKS)
    assert "other was left out" in warnings[0]


def test_library_names_are_taken_only_when_they_are_clear(references, tmp_path):
    library = tmp_path / "library.msp"
    entries = msp(OIL[0], "HEXANAL"), msp(OIL[1], "myrcene", "RI: 890"), msp(OIL[1], "ocimene")
    library.write_text("".join((*entries, msp(OIL[4], "pinene"))))
    method, text, _ = proposed(references, library=read_library(library))
    assert named(method) == pytest.approx({"hexanal": OIL[0].rt_s}, abs=0.3)
    assert "myrcene (1.00), ocimene (1.00)" in text

    (tmp_path / "indices.csv").write_text("Name,RI\nOcimene,1040\nocimene,1050\n")
    entries = with_indices(read_library(library), tmp_path / "indices.csv")
    ladder = [Alkane(8 + n, 100.0 * n + 10) for n in range(7)]
    method, text, _ = proposed(references, library=entries, ladder=ladder)
    assert "ocimene (1.00, but its index is 1045)" in text
    assert list(named(method)) == ["hexanal", "myrcene"]
    assert method.compounds[1].retention_index == pytest.approx(790 + OIL[1].rt_s, abs=0.5)


@pytest.mark.parametrize(
    "sheet",
    [
        "compound,rt_s\nhexanal,50\nmyrcene,100\nnerol,585\n",
        "My list\n\nName;RT (min)\nhexanal;0,84\nmyrcene;1,66\nnerol;9,75\n",
        "Analyte,Retention time\nhexanal,0.8\nmyrcene,1.7\nnerol,9.75\n",
    ],
)
def test_a_compound_list_gives_the_names(references, tmp_path, sheet):
    (tmp_path / "list.csv").write_text(sheet)
    listed = read_compound_list(tmp_path / "list.csv", (10, 600), ())
    method, _, warnings = proposed(references, listed=listed)
    expected = {"hexanal": OIL[0].rt_s, "myrcene": OIL[1].rt_s, "nerol": 585}
    assert named(method) == pytest.approx(expected, abs=0.3)
    assert "nerol matches no peak" in warnings[0]


def test_a_lists_ions_and_settings_are_kept_and_names_alone_use_the_library(references, tmp_path):
    ions = [f"{mz:g}" for mz in OIL[0].ion_shares]
    (tmp_path / "list.csv").write_text(
        "name,rt_s,quantifier,qualifiers,internal standard,unit\n"
        f"hexanal,50,{ions[1]},{ions[0]} {ions[2]},nonanol,ug/mL\nNonanol,,,,,\n"
    )
    (tmp_path / "library.msp").write_text(msp(OIL[7], "nonanol"))
    listed = read_compound_list(tmp_path / "list.csv", (10, 600), ())
    method, _, _ = proposed(
        references, listed=listed, library=read_library(tmp_path / "library.msp")
    )
    hexanal = method.compounds[0]
    assert (hexanal.quantifier_mz, hexanal.unit) == (float(ions[1]), "ug/mL")
    assert hexanal.qualifier_mz == (float(ions[0]), float(ions[2]))
    assert named(method)[hexanal.internal_standard] == pytest.approx(OIL[7].rt_s, abs=0.3)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("name,rt\na,12\n", "seconds or minutes"),
        ("name,rt_s\na,50\nA,60\n", "line 3"),
        ("lot,rt_s\n1,50\n", "no column"),
    ],
)
def test_unclear_lists_are_refused(tmp_path, sheet, message):
    (tmp_path / "list.csv").write_text(sheet)
    with pytest.raises(UserError, match=message):
        read_compound_list(tmp_path / "list.csv", (10, 1000), ())


def invoke(*arguments):
    app = typer.Typer()
    app.command()(propose)
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_the_command_sorts_out_a_folder(tmp_path):
    runs, out = tmp_path / "runs", tmp_path / "oil.toml"
    runs.mkdir()
    for name, run in {
        "a": injection(1),
        "a copy": injection(1),
        "b": injection(3),
        "Blank 1": injection(2),
        "failed": simulate_run([]),
        "alkanes": simulate_run(alkane_ladder()),
    }.items():
        write_mzml(run, runs / f"{name}.mzML")
    (runs / "broken.mzML").write_text("not a run")
    result = invoke(runs, "--out", out, "--ladder", runs / "alkanes.mzML")
    assert result.exit_code == 1
    for words in ("is a copy", "named as a blank", "failed injection", "broken.mzML was refused"):
        assert words in result.stderr
    method = load_method(out)
    assert [c.rt_s for c in method.compounds] == pytest.approx(TIMES_S, abs=0.3)
    assert [c.retention_index is None for c in method.compounds[:2]] == [True, False]
    assert out.with_suffix(".png").read_bytes().startswith(b"\x89PNG")

    out.write_text("edited")
    assert "--force" in str(invoke(runs, "--out", out).exception)
    assert "None of the runs" in str(
        invoke(runs / "failed.mzML", "--out", out, "--force").exception
    )
    assert out.read_text() == "edited"


def test_a_method_from_piper_runs_follows_the_other_batch(data):
    def piper(name):
        return read_run(data / f"runs/piper/{name}.mzML.gz")

    names = ["T1F2", "T1F7", "T2F1", "T3F1", "T5F2", "T7F1", "T8F2", "T8F8", "T10F1", "T10F7"]
    method, _, _ = proposed([as_reference(name, piper(name)) for name in names])
    assert len(method.compounds) >= 20
    assert "no_signal" in flags(piper("T5F8"), method)
    for run in map(piper, ("T9F2", "T11F7", "T6F3")):
        pairs = zip(signals(run, method), signals(retimed(run, uneven), method), strict=True)
        errors_s = [moved.rt_s and abs(uneven(s.rt_s) - moved.rt_s) for s, moved in pairs if s.rt_s]
        followed = [error_s for error_s in errors_s if error_s is not None]
        assert len(followed) >= max(20, 0.9 * len(errors_s))
        assert max(followed) < 0.5
        assert flags(run, method) == []


def test_a_large_peak_needs_only_three_runs():
    ester = TruePeak("ester", 272, 2e6)
    runs = [simulate_run([*OIL, *[ester] * (seed < 3)], seed=seed) for seed in range(8)]
    method, _, _ = proposed([as_reference("run", run) for run in runs])
    (marker,) = (c for c in method.compounds if abs(c.rt_s - 272) < 1)
    assert marker.typical_height is None


def test_fast_gc():
    peaks = [TruePeak(f"p{i}", 5 + 4 * i, 1e6, width_s=0.15) for i in range(5)]
    run = simulate_run(peaks, Instrument(start_s=1, end_s=30, scan_interval_s=0.005))
    method, _, _ = proposed([as_reference("run", run)])
    assert [s.rt_s for s in signals(run, method)] == pytest.approx([5, 9, 13, 17, 21], abs=0.01)


def test_compounds_in_one_peak_are_each_proposed_with_their_own_ions():
    pair = [TruePeak("large", 272, 2e6), TruePeak("hidden", 273.2, 1e5)]
    runs = [injection(number, [*OIL, *pair]) for number in (1, 2, 3)]
    method, _, _ = proposed([as_reference("run", run) for run in runs])
    both = [c for c in method.compounds if abs(c.rt_s - 272) < 3]
    for compound, peak in zip(both, pair, strict=True):
        assert {compound.quantifier_mz, *compound.qualifier_mz} <= peak.ion_shares.keys()
        assert max(compound.spectrum, key=lambda ion: ion[1]) == (next(iter(peak.ion_shares)), 100)
        assert compound.width_s == pytest.approx(3, rel=0.05)


def test_a_listed_marker_is_not_the_faint_alkane_that_every_run_has_there():
    marker = TruePeak("marker", 272.6, 1e6, spectrum={93: 100, 91: 50, 77: 40, 136: 30})
    alkane = replace(alkane_ladder(10, 10)[0], rt_s=272, height=5e4)
    runs = [simulate_run([*OIL, alkane, *[marker] * (seed == 0)], seed=seed) for seed in range(4)]
    references = [as_reference("run", run) for run in runs]
    method, text, _ = proposed(references, listed=[Listed("marker", 272, None, (), {})])
    number = [c.name for c in method.compounds].index("marker")
    assert method.compounds[number].quantifier_mz in marker.ion_shares
    assert [signals(run, method)[number].status for run in runs[:2]] == ["found", "not_detected"]
    assert "Another peak, with base ion 57" in text


@pytest.mark.parametrize(
    "stale", [lambda t: t + 38, lambda t: 1.12 * t - 30, lambda t: 0.9 * t, lambda t: t - 6]
)
def test_a_list_from_another_column_is_aligned_as_a_whole(references, stale):
    listed = [Listed(peak.name, stale(peak.rt_s), None, (), {}) for peak in OIL]
    method, _, warnings = proposed(references, listed=listed)
    assert named(method) == pytest.approx({peak.name: peak.rt_s for peak in OIL}, abs=0.3)
    assert "aligned as a whole" in warnings[0]


def test_a_list_that_fits_nowhere_is_refused(references):
    times_s = np.random.default_rng(1).uniform(40, 580, 12).tolist()
    listed = [Listed(f"compound {i}", rt_s, None, (), {}) for i, rt_s in enumerate(times_s)]
    with pytest.raises(UserError, match="do not line up"):
        proposed(references, listed=listed)


@pytest.mark.parametrize(("absent", "fewest_named"), [(0, 75), (12, 30)])
def test_absent_compounds_do_not_name_the_small_peaks_of_a_dense_run(absent, fewest_named):
    rng, right, wrong, warnings = np.random.default_rng(0), 0, 0, []
    for _ in range(4):
        times_s = np.append(
            np.arange(24) * 40 + rng.uniform(300, 330, 24), rng.uniform(200, 1400, 150)
        )
        heights = 10 ** np.append(rng.uniform(5, 6, 24), rng.uniform(3, 4.8, 150))
        spectra = np.eye(times_s.size)
        peaks = [
            RecurringPeak(t, 2, h, s, {0: 0})
            for t, h, s in zip(times_s, heights, spectra, strict=True)
        ]
        lacking = rng.permutation(24)[:absent]
        drafts = {i: draft_peak(peak, ()) for i, peak in enumerate(peaks) if i not in lacking}
        listed = [Listed(str(i), times_s[i] + rng.normal(0, 0.3), None, (), {}) for i in range(24)]
        take_listed_names(list(drafts.values()), listed, (), np.ones(1), warnings.append)
        hits = [draft.name == str(i) for i, draft in drafts.items() if draft.listed]
        right, wrong = right + hits.count(True), wrong + hits.count(False)
    assert right >= fewest_named
    assert wrong <= 1
    assert any("only by chance" in warning for warning in warnings) == bool(absent)


def test_the_rare_stachys_terpenes_get_their_own_ions(data):
    folder = data / "runs/stachys"
    references = [as_reference(path.name, read_run(path)) for path in sorted(folder.glob("*.D"))]
    listed = read_compound_list(folder / "compounds.csv", (200, 2700), ())
    method, _, _ = proposed(references, listed=listed)
    runs = [signals(reference.survey.run, method) for reference in references]
    for minutes, count in (("10.997", 1), ("12.746", 2), ("25.014", 3)):
        (number,) = (i for i, c in enumerate(method.compounds) if minutes in c.name)
        assert dict(method.compounds[number].spectrum)[93] > 70
        assert sum(run[number].status == "found" for run in runs) == count


def test_no_tailing_alkane_is_taken_for_two_by_a_method_without_widths(data):
    run = read_run(data / "runs/openchrom/alkanes-c10-c34.mzML")
    method, _, _ = proposed([as_reference("ladder", run)])
    keys = {"name", "rt_s", "quantifier_mz", "qualifier_mz", "qualifier_ratios"}
    by_hand = method_with(*(compound.model_dump(include=keys) for compound in method.compounds))
    assert len(by_hand.compounds) >= 25
    assert {signal.status for signal in signals(run, by_hand)} == {"found"}
