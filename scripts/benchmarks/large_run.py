"""Read a simulated 1 GB high-resolution run under a 3 GB cap on memory. Linux only."""

import re
import resource
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from timing import print_table

from flavorwatch.analysis.analyse import analyse
from flavorwatch.chromatography.run import Scans
from flavorwatch.readers.formats import read_run
from flavorwatch.simulate.instrument import simulate_run
from flavorwatch.simulate.mzml import mzml_bytes
from flavorwatch.simulate.peaks import TruePeak

SCANS, IONS, SCANS_AT_ONCE = 12_500, 5_000, 250
PEAKS = [TruePeak(str(rt_s), rt_s, 1e7) for rt_s in range(100, 2500, 100)]


def write(path):
    rng = np.random.default_rng(0)
    mz, empty = np.sort(rng.uniform(35, 500, IONS)), simulate_run([])
    with path.open("wb") as file:
        for first in range(0, SCANS, SCANS_AT_ONCE):
            times_s = 10 + 0.2 * np.arange(first, first + SCANS_AT_ONCE)
            signal = sum(peak.counts_at(times_s) for peak in PEAKS)[:, None] / IONS
            counts = signal + rng.uniform(50, 150, (SCANS_AT_ONCE, IONS))
            run = replace(empty, scans=Scans.from_matrix(times_s, mz, counts, counts > 0))
            xml = mzml_bytes(run)
            start, end = (re.search(tag, xml).start() for tag in (b"<spectrum ", b"</spectrumList"))
            file.write(xml[start if first else 0 : end])
        file.write(xml[end:])


def peak_memory_gb():
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f}"


def main():
    resource.setrlimit(resource.RLIMIT_DATA, (3 * 10**9,) * 2)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "simulated.mzML"
        write(path)
        start = time.process_time()
        run = read_run(path)
        read_s, read_gb = time.process_time() - start, peak_memory_gb()
        analysis, _ = analyse(run, None)
        row = (
            f"{path.stat().st_size / 1e9:.2f}",
            f"{run.scans.mz.size:,}",
            f"{read_s:.1f}",
            read_gb,
            peak_memory_gb(),
            f"{sum(peak.height > 9e6 for peak in analysis.peaks)} of {len(PEAKS)}",
        )
    memory = ["Memory to read (GB)", "With analysis (GB)"]
    print_table(["Simulated run (GB)", "Points", "Read (CPU s)", *memory, "Peaks"], [row])


if __name__ == "__main__":
    main()
