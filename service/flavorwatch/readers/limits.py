"""The largest run that is read. Each limit is far above what a GC-MS writes."""

from dataclasses import dataclass

from flavorwatch.errors import RefusedError

MB = 10**6


@dataclass(frozen=True)
class Limit:
    """A largest amount of something in one run."""

    most: int
    of: str

    def check(self, amount: float) -> None:
        """Refuse the run if `amount` is past the limit."""
        if amount > self.most:
            raise RefusedError(
                f"the run is past the limit of {self.most:,} {self.of}; if it is a real run, "
                "export it centroided or export a shorter time range"
            )


FILE_BYTES = Limit(4_000 * MB, "bytes in a file")
UNPACKED_BYTES = Limit(4_000 * MB, "bytes after decompression")
SPECTRUM_BYTES = Limit(64 * MB, "bytes in one spectrum, or outside the spectra")
SCANS = Limit(500_000, "scans")
POINTS = Limit(300_000_000, "data points")
# Measured arrays unpack to at most a few times their text, and a stretch of mzML is 8 MB or so.
STRETCH_BYTES = Limit(256 * MB, "bytes unpacked from one stretch of compressed arrays")
