"""Baselines, peaks and compounds against pybaselines, pyopenms' read and PyMassSpec."""

import contextlib
import gzip
import importlib.util
import io
import tempfile
import time
from pathlib import Path

import numpy as np
import pyopenms
from pybaselines import Baseline
from timing import DATA, median_seconds, print_table

from flavorwatch.analysis.analyse import analyse
from flavorwatch.chromatography.components import resolve_run
from flavorwatch.chromatography.psalsa import psalsa
from flavorwatch.chromatography.survey import survey_run
from flavorwatch.chromatography.traces import mz_window
from flavorwatch.method.definition import Method
from flavorwatch.propose.proposal import Knowledge, propose_method
from flavorwatch.propose.references import as_reference
from flavorwatch.readers.formats import read_run

PIPER = DATA / "runs" / "piper"
LADDER = DATA / "runs" / "openchrom" / "alkanes-c10-c34.mzML"
ITERATIONS = 12


def row(work, peer, ours_s, theirs_s, ratio):
    return work, peer, f"{1000 * ours_s:.2f}", f"{1000 * theirs_s:.1f}", ratio


def baselines(run, count):
    survey = survey_run(run)
    traces = np.log10(survey.ion_traces([mz_window(mz) for mz in range(55, 55 + count)]) + 150)
    peer, settings = Baseline(np.arange(traces.shape[1])), {"lam": 1e5, "p": 0.02, "k": 0.1}

    def ours():
        return psalsa(traces, iterations=ITERATIONS, **settings)

    def theirs():
        return [peer.psalsa(y, max_iter=ITERATIONS - 1, tol=-1, **settings)[0] for y in traces]

    np.testing.assert_allclose(ours(), theirs(), atol=1e-6)
    ours_s, theirs_s = median_seconds(ours, theirs, repeats=15)
    work = f"psalsa, {count} x {traces.shape[1]} points, {ITERATIONS} iterations"
    return row(work, "pybaselines", ours_s, theirs_s, f"{theirs_s / ours_s:.1f}x as fast")


def tallest_peaks_as_method(run, count):
    """Three ions for each of the tallest peaks, and three more for each if the peaks run out."""
    reference = as_reference("", run)
    order = np.argsort(-reference.peaks["height"])
    compounds = []
    for first in (0, 3, 6):
        for peak, spectrum in zip(reference.peaks[order], reference.spectra[order], strict=True):
            quantifier, *qualifiers = ions = np.argsort(-spectrum)[first : first + 3].tolist()
            if spectrum[ions].all():
                fields = {"quantifier_mz": quantifier, "qualifier_mz": qualifiers}
                compounds.append({"name": f"c{len(compounds)}", "rt_s": peak["rt_s"], **fields})
    return Method.model_validate({"name": "benchmark", "compound": compounds[:count]})


def after_the_read(path, count):
    run = read_run(path)
    method = tallest_peaks_as_method(run, count) if count else None
    ours_s, read_s = median_seconds(
        lambda: analyse(run, method),
        lambda: pyopenms.MzMLFile().load(str(path), pyopenms.MSExperiment()),
    )
    work = f"{len(method.compounds)} compounds of three ions" if method else "no method"
    ratio = f"{ours_s / read_s:.2f} of the read"
    return row(f"Analysis of {path.stem}, {work}", "pyopenms' read", ours_s, read_s, ratio)


def whole_run(path):
    survey = survey_run(read_run(path))
    ours_s, read_s = median_seconds(
        lambda: resolve_run(survey),
        lambda: pyopenms.MzMLFile().load(str(path), pyopenms.MSExperiment()),
    )
    work = f"Resolving {path.stem} into {len(resolve_run(survey))} components"
    return row(work, "pyopenms' read", ours_s, read_s, f"{ours_s / read_s:.2f} of the read")


def proposal(paths):
    def ours():
        references = [as_reference(path.name, read_run(path)) for path in paths]
        return propose_method("benchmark", references, Knowledge(), lambda _: None).text()

    def read():
        for path in paths:
            pyopenms.MzMLFile().load(str(path), pyopenms.MSExperiment())

    ours_s, read_s = median_seconds(ours, read, repeats=2)
    work = f"Proposing a method from {len(paths)} files, without the plot"
    return row(work, "pyopenms' read", ours_s, read_s, f"{ours_s / read_s:.1f} times the read")


def pymassspec(path):
    """The pipeline of its user guide, which smooths every ion and takes a baseline off each."""
    from pyms.BillerBiemann import BillerBiemann, num_ions_threshold, rel_threshold
    from pyms.GCMS.IO.MZML import mzML_reader
    from pyms.IntensityMatrix import build_intensity_matrix_i
    from pyms.Noise.SavitzkyGolay import savitzky_golay
    from pyms.TopHat import tophat

    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        matrix = build_intensity_matrix_i(mzML_reader(path))
    for ion in range(matrix.size[1]):
        smooth = savitzky_golay(matrix.get_ic_at_index(ion))
        matrix.set_ic_at_index(ion, tophat(smooth, struct="1.5m"))
    peaks = rel_threshold(BillerBiemann(matrix, points=9, scans=2), percent=2)
    num_ions_threshold(peaks, n=3, cutoff=3000)
    theirs_s = time.perf_counter() - start
    (ours_s,) = median_seconds(lambda: analyse(read_run(path), None))
    peer = "PyMassSpec (treats every ion)"
    return row(
        "File to peaks, alkanes", peer, ours_s, theirs_s, f"{theirs_s / ours_s:.0f}x as fast"
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, path.stem) for path in sorted(PIPER.glob("T*.gz"))[1::5][:10]]
        for path in paths:
            path.write_bytes(gzip.decompress((PIPER / f"{path.name}.gz").read_bytes()))
        rows = [baselines(read_run(paths[0]), count) for count in (1, 64)]
        rows += [after_the_read(path, count) for path in paths[1:5:3] for count in (0, 30, 100)]
        rows += [whole_run(path) for path in paths[1:5:3]]
        rows.append(proposal(paths))
    if importlib.util.find_spec("pyms"):
        rows.append(pymassspec(LADDER))
    else:
        print("For the comparison with PyMassSpec: pip install PyMassSpec pymzml\n")
    print_table(["Work", "Against", "Ours (ms)", "Theirs (ms)", "Ratio"], rows)


if __name__ == "__main__":
    main()
