"""Each run's packed scans, in a file whose hash is among the records."""

import hashlib
import shutil

from flavorwatch.files import replacing
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.records import ScansRecord

# A run that packs to more than this is left to its own file.
LARGEST_MB = 50

# Scans never take the last of the disk, which is kept for results.
RESERVE_MB = 1000


def keep_scans(layout: Layout, run_id: str, packed: bytes) -> str | None:
    """Write a run's scans and return their hash, unless they are too large or the disk is full."""
    try:
        spare = shutil.disk_usage(layout.folder).free - RESERVE_MB * 10**6
        if not 0 < len(packed) <= min(LARGEST_MB * 10**6, spare):
            return None
        with replacing(layout.scans(run_id), durable=True) as temporary:
            temporary.write_bytes(packed)
    except OSError:
        return None
    return hashlib.sha256(packed).hexdigest()


def read_scans(layout: Layout, run_id: str, record: ScansRecord | None) -> bytes | None:
    """Return a run's packed scans, if they were kept and are as they were recorded."""
    try:
        packed = layout.scans(run_id).read_bytes()
    except OSError:
        return None
    return packed if record and hashlib.sha256(packed).hexdigest() == record.sha256 else None
