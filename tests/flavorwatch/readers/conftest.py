"""A small simulated run, written in each format."""

import struct
from datetime import datetime

import numpy as np
import pytest
from scipy.io import netcdf_file

from flavorwatch.readers.formats import read_run
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.mzml import mzml_bytes
from flavorwatch.simulate.peaks import TruePeak


@pytest.fixture(scope="session")
def run():
    return simulate_run(
        [TruePeak("limonene", 20, 1e4)],
        Instrument(end_s=30, scan_interval_s=0.25),
        sample_name="Château <7> & co",
        acquired_at=datetime.fromisoformat("2026-03-02T09:30:00+01:00"),
    )


@pytest.fixture(scope="session")
def mzml(run):
    return mzml_bytes(run)


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Read bytes as a file of the given name."""
    folder = tmp_path_factory.mktemp("runs")

    def read(content, name="run.mzML"):
        (folder / name).write_bytes(content)
        return read_run(folder / name)

    return read


@pytest.fixture(scope="session")
def assert_same():
    def assert_same(found, expected, rtol=1e-12):
        np.testing.assert_array_equal(found.offsets, expected.offsets)
        for name in ("times_s", "mz", "counts"):
            np.testing.assert_allclose(getattr(found, name), getattr(expected, name), rtol=rtol)

    return assert_same


@pytest.fixture(scope="session")
def andi_bytes(tmp_path_factory):
    path = tmp_path_factory.mktemp("andi") / "run.cdf"

    def andi_bytes(scans, mass_scale=1.0, function="Mass Scan", flags=0, **by_scan):
        """Follow each scan's points with the number and flags of `flags` flagged peaks."""
        ends = np.repeat(scans.offsets[1:], flags)
        with netcdf_file(path, "w") as file:
            file.experiment_title = b"lot 7 \xd6\xf9"
            file.experiment_date_time_stamp = b"20260302093000+0100"
            file.test_scan_function = function
            file.createDimension("point_number", None)
            file.createDimension("scan_number", scans.times_s.size)
            for name, kind, axis, values in (
                ("scan_acquisition_time", "d", "scan_number", scans.times_s),
                (
                    "scan_index",
                    "i",
                    "scan_number",
                    scans.offsets[:-1] + flags * np.arange(scans.times_s.size),
                ),
                ("point_count", "i", "scan_number", np.diff(scans.offsets)),
                ("mass_values", "f", "point_number", np.insert(scans.mz / mass_scale, ends, 0)),
                ("intensity_values", "f", "point_number", np.insert(scans.counts, ends, 16)),
                *((name, "d", "scan_number", values) for name, values in by_scan.items()),
            ):
                file.createVariable(name, kind, (axis,))[:] = values
            file.variables["mass_values"].scale_factor = mass_scale
        return path.read_bytes()

    return andi_bytes


@pytest.fixture(scope="session")
def agilent_bytes():
    def agilent_bytes(scans):
        body = b""
        for i, time_s in enumerate(scans.times_s):
            points = slice(*scans.offsets[i : i + 2])
            pairs = np.column_stack((scans.mz[points] * 20, np.rint(scans.counts[points])))
            body += struct.pack(">2xI6xH4x", round(time_s * 1000), len(pairs))
            body += pairs.astype(">u2").tobytes() + bytes(10)
        header = bytearray(512)
        struct.pack_into("4s20p", header, 0, b"\x01\x32", b"GC / MS Data File")
        struct.pack_into("20p", header, 0x18, b"lot 7")
        struct.pack_into("30p", header, 0xB2, b"02 Mar 26  02:05 pm")
        struct.pack_into(">II", header, 0x104, (512 + len(body)) // 2 + 1, 257)
        struct.pack_into(">I", header, 0x116, scans.times_s.size)
        struct.pack_into("<H", header, 0x142, scans.times_s.size)
        return bytes(header) + body + b"\1" * 12 * scans.times_s.size

    return agilent_bytes
