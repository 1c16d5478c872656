"""ANDI/AIA mass spectrometry files (ASTM E2077), which are netCDF."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import netcdf_file

from flavorwatch.arrays import Floats, Ints, ranges
from flavorwatch.chromatography.run import Run, Scans
from flavorwatch.errors import RefusedError
from flavorwatch.readers import limits
from flavorwatch.readers.assembly import Acquisition, assemble
from flavorwatch.readers.labels import Labels
from flavorwatch.readers.refusals import cut_off, damaged, zero_filled
from flavorwatch.readers.scan_segments import stated_segments
from flavorwatch.readers.start_times import read_start

_NEEDED = {"scan_acquisition_time", "point_count", "mass_values", "intensity_values"}
_UNWRITTEN = 9e36  # netCDF fills a new file's floats with a value just above this
_SIM = "selected ion detection"
# A file of simultaneous SIM and scan can bear either mark. No SIM group has more ions than this.
_MOST_MARKED_IONS = 128


def read_andi(path: Path) -> Run:
    """Read a file whose length has been checked against its header."""
    # From memory, so that an OSError is about the disk and never about a damaged offset.
    content = io.BytesIO(path.read_bytes())
    try:
        with netcdf_file(content) as file, np.errstate(all="ignore"):
            if not file.variables.keys() >= _NEEDED:
                raise RefusedError(
                    "this netCDF file holds no mass spectra (it may be an FID or UV trace); "
                    "export the MS signal as ANDI MS"
                )
            found, labels = _acquisition(file), _labels(file, path)
    except (ValueError, TypeError, LookupError, OverflowError):
        raise damaged("its netCDF variables are not those of ANDI") from None
    return assemble(found, labels)


def _spectra(file: Any) -> Scans:
    limits.SCANS.check(file.variables["point_count"].data.size)
    limits.POINTS.check(file.variables["mass_values"].data.size)
    sizes = file.variables["point_count"].data.astype(np.int64).ravel()
    times, mz = _values(file, "scan_acquisition_time"), _values(file, "mass_values")
    counts = _values(file, "intensity_values")
    if times.size != sizes.size or mz.size != counts.size:
        raise damaged("its arrays differ in length")
    if sizes.min(initial=0) < 0:
        raise damaged("a scan has a negative number of points")
    offsets = np.concatenate(([0], np.cumsum(sizes)))
    if (flags := _stored_flags(file, sizes, mz.size)).any():
        places = ranges(offsets[:-1] + np.cumsum(flags) - flags, sizes)
        mz, counts = mz[places], counts[places]
    points = offsets[-1]
    if points > mz.size or (sizes.size and times[-1] > _UNWRITTEN):
        raise cut_off()
    if points and (mz[points - 1] > _UNWRITTEN or counts[points - 1] > _UNWRITTEN):
        raise cut_off()
    if (points and mz[points - 1] == 0) or (mz.size and not points and not mz.any()):
        raise zero_filled()
    _check_totals(file, offsets, counts)
    if not _fits_index(file, sizes + flags):
        raise damaged("its scans do not start where its index says")
    unit = _text(getattr(file.variables["scan_acquisition_time"], "units", b"")).lower()
    times_s = times * 60 if unit.startswith("min") else times
    return Scans(times_s, offsets, mz[:points], counts[:points].astype(np.float32))


def _stored_flags(file: Any, sizes: Ints, stored: int) -> Ints:
    """Return how many entries follow each scan's points: a flagged peak's number, and its flags.

    Exporters that store none may leave anything in the count.
    """
    if "flag_count" in file.variables:
        flags: Ints = file.variables["flag_count"].data.astype(np.int64).ravel().clip(0, stored)
        if flags.any() and (sizes + flags).sum() <= stored and _fits_index(file, sizes + flags):
            return flags
    return np.zeros_like(sizes)


def _fits_index(file: Any, entries: Ints) -> bool:
    if "scan_index" not in file.variables:
        return True
    shifts = (_values(file, "scan_index") - (np.cumsum(entries) - entries))[entries > 0]
    return bool((shifts == shifts[:1]).all())


def _check_totals(file: Any, offsets: Any, counts: Floats) -> None:
    """Catch a file that lacks its last intensities, in layouts where they follow all the masses."""
    filled = np.flatnonzero(np.diff(offsets))
    if filled.size and "total_intensity" in file.variables:
        last = filled[-1]
        stated = _values(file, "total_intensity")[last]
        if stated > 0 and not counts[offsets[last] : offsets[last + 1]].any():
            raise zero_filled()


def _values(file: Any, name: str) -> Floats:
    variable = file.variables[name]
    values: Floats = variable.data.astype(np.float64).ravel()
    values *= float(getattr(variable, "scale_factor", 1)) or 1
    values += float(getattr(variable, "add_offset", 0))
    return values


def _acquisition(file: Any) -> Acquisition:
    """Add the kind of scan, and its range. Many exporters write 0, -9999 or the masses seen."""
    spectra = _spectra(file)
    is_marked = _text(getattr(file, "test_scan_function", b"")).lower() == _SIM
    if is_marked and np.diff(spectra.offsets).max(initial=0) <= _MOST_MARKED_IONS:
        return Acquisition(sim_spectra=spectra)
    if not {"mass_range_min", "mass_range_max"} <= file.variables.keys():
        return Acquisition(spectra)
    lows, highs = _values(file, "mass_range_min"), _values(file, "mass_range_max")
    stated = (lows > 0) & (lows < highs) & (highs < _UNWRITTEN)
    if not stated.any():
        return Acquisition(spectra)
    window_mz = float(lows[stated].min()), float(highs[stated].max())
    if stated.size != spectra.times_s.size:
        return Acquisition(spectra, window_mz)
    return Acquisition(spectra, window_mz, stated_segments(spectra, lows, highs * stated))


def _labels(file: Any, path: Path) -> Labels:
    stamp = _text(getattr(file, "experiment_date_time_stamp", b""))
    instruments = [
        _text(file.variables[name].data[:1].tobytes())
        for name in ("instrument_model", "instrument_name")
        if name in file.variables
    ]
    names = [_text(getattr(file, name, b"")) for name in ("sample_name", "experiment_title")]
    return Labels(
        read_start(stamp, path),
        next(filter(None, names), ""),
        next(filter(None, instruments), ""),
        # This is where ChemStation's export names the method.
        acquisition_method=_text(getattr(file, "external_file_ref_0", b"")),
    )


def _text(value: object) -> str:
    return value.decode(errors="replace").strip("\0 ") if isinstance(value, bytes) else ""
