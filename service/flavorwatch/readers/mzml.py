"""mzML through pyopenms, with a guard for each thing that it gets wrong without an error."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyopenms

from flavorwatch.arrays import Mask
from flavorwatch.chromatography.run import Run, Scans
from flavorwatch.errors import RefusedError
from flavorwatch.readers import limits
from flavorwatch.readers.assembly import assemble
from flavorwatch.readers.mzml_chromatograms import read_chromatograms
from flavorwatch.readers.mzml_header import read_header
from flavorwatch.readers.mzml_text import documents
from flavorwatch.readers.openms import load
from flavorwatch.readers.scan_segments import stated_segments
from flavorwatch.readers.spectra import join, take

_SMALLEST_SPECTRUM_BYTES = 40
_FILLED_SPECTRUM = re.compile(rb'<spectrum [^<>]*defaultArrayLength="[1-9]')
_MODES = pyopenms.InstrumentSettings.ScanMode
_FULL_SCAN_MODES = [
    _MODES[name].value for name in ("UNKNOWN", "MASSSPECTRUM", "MS1SPECTRUM", "MSNSPECTRUM")
]
_SIM_MODES = [_MODES.SIM.value, _MODES.SRM.value]
_NEGATIVE = pyopenms.IonSource.Polarity.NEGATIVE
_SETTINGS = np.dtype(
    [("full", "?"), ("sim", "?"), ("negative", "?"), ("low_mz", "f8"), ("high_mz", "f8")]
)


def read_mzml(path: Path) -> Run:
    """Read mzML 1.1, with or without gzip."""
    parts, settings = list[Scans](), []
    scans = points = 0
    for document, encoding in documents(path):
        if not parts:
            labels = read_header(document, encoding, path)
        if len(document) > (limits.SCANS.most - scans) * _SMALLEST_SPECTRUM_BYTES:
            limits.SCANS.check(scans + document.count(b"<spectrum "))
        experiment = load(document)
        part, part_settings = _spectra(experiment)
        parts.append(part)
        settings.append(part_settings)
        limits.SCANS.check(scans := scans + part.times_s.size)
        limits.POINTS.check(points := points + part.mz.size)
    # pyopenms knows arrays by their names, and takes a spectrum with others for an empty one.
    if not points and _FILLED_SPECTRUM.search(document):
        raise RefusedError(
            'no spectrum has an "m/z array" and an "intensity array"; export the MS signal again'
        )
    spectra, setting = join(parts), np.concatenate(settings)
    parts.clear()

    is_full, window_mz = _main_scan_function(setting)
    full = take(spectra, is_full)
    found = replace(
        read_chromatograms(experiment, document, has_spectra=scans > 0),
        spectra=full,
        window_mz=window_mz,
        segments=stated_segments(full, setting["low_mz"][is_full], setting["high_mz"][is_full]),
        sim_spectra=take(spectra, setting["sim"]),
    )
    return assemble(found, labels)


def _spectra(experiment: Any) -> tuple[Scans, Any]:
    """Return every spectrum, and a record of how each was acquired."""
    views = experiment.spectrum_views()
    _, levels, mz, counts, offsets = experiment.get2DPeakDataSemiWide(experiment.getMSLevels())
    # The times that come in bulk have only single precision.
    times_s = np.array([view.getRT() for view in views], float)
    settings = [view.getInstrumentSettings() for view in views]
    # `value` is a Python property, which would double the cost of this function.
    modes = np.array([each.getScanMode()._value_ for each in settings], int)
    record = np.zeros(len(views), _SETTINGS)
    record["full"] = np.isin(modes, _FULL_SCAN_MODES) & (levels <= 1)
    record["sim"] = np.isin(modes, _SIM_MODES)
    record["negative"] = [each.getPolarity() is _NEGATIVE for each in settings]
    # A sample shows whether all scans share one window. Its step is prime, for those taking turns.
    windows = [*map(_window_mz, settings[:4] + settings[::13] + settings[-4:])]
    windows = windows[:1] if len(set(windows)) == 1 else [*map(_window_mz, settings)]
    record["low_mz"], record["high_mz"] = np.reshape(windows, (-1, 2)).T
    return Scans(times_s, offsets, mz, counts), record


def _window_mz(settings: Any) -> tuple[float, float]:
    windows = settings.getScanWindows()
    return (windows[0].begin, windows[-1].end) if windows else (0.0, 0.0)


def _main_scan_function(setting: Any) -> tuple[Mask, tuple[float, float] | None]:
    """Keep one of the polarities or mass ranges that take turns, which would saw the trace."""
    positive = setting["full"] & ~setting["negative"]
    is_full = positive if positive.any() else setting["full"]
    low_mz, high_mz = setting["low_mz"], setting["high_mz"]
    widths = (high_mz - low_mz)[is_full]
    if not widths.size or not 0 < widths.max() < np.inf:
        return is_full, None
    windows = np.unique(low_mz + 1j * high_mz, return_inverse=True)[1]
    used = windows[is_full]
    # Many different windows are only the spans of the ions that each scan saw.
    if np.unique(used).size <= 4 and np.count_nonzero(np.diff(used)) > used.size / 4:
        is_full = is_full & (windows == used[widths.argmax()])
    stated = is_full & (high_mz > low_mz)
    return is_full, (float(low_mz[stated].min()), float(high_mz[stated].max()))
