"""Loading the parser and compiling the kernels before the first real run needs them."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from numba.core.event import install_recorder

from flavorwatch.method.definition import Method
from flavorwatch.processing.measuring import measure
from flavorwatch.processing.screening.warm_up import screen_a_lot
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.mzml import write_mzml
from flavorwatch.simulate.peaks import alkane_ladder


def warm_up() -> bool:
    """Measure a short simulated run, and return whether any kernel had to be compiled."""
    # A disk too full for that run is no reason not to start: the daemon is what reports it.
    with install_recorder("numba:compile") as compilations, suppress(OSError):
        screen_a_lot()
        _measure_a_run()
    return bool(compilations.buffer)


def _measure_a_run() -> None:
    peaks = alkane_ladder(8, 12)
    compounds: list[dict[str, object]] = [
        {"name": peak.name, "rt_s": peak.rt_s, "quantifier_mz": 57, "qualifier_mz": [71]}
        for peak in peaks
    ]
    # A compound that is merged with a neighbour, or with an isomer, calls on kernels of its own.
    neighbour = replace(peaks[1], rt_s=peaks[1].rt_s + 2, spectrum={57: 100, 91: 50})
    isomer = replace(peaks[3], rt_s=peaks[3].rt_s + 2.2, height=peaks[3].height / 2)
    compounds[1]["spectrum"] = [[57, 100], [71, 60]]
    run = simulate_run([*peaks, neighbour, isomer], Instrument(end_s=peaks[-1].rt_s + 30), seed=0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "warm-up.mzML")
        write_mzml(run, path)
        measure(path, Method.model_validate({"name": "warm-up", "compound": compounds}), (), None)
