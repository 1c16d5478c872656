"""Runs by the thousand from one template. Each is another injection, and all have one size."""

import re
import tempfile
from datetime import timedelta
from functools import cache
from pathlib import Path

from support.lab import START, write_run


@cache
def _small_run():
    with tempfile.TemporaryDirectory() as folder:
        return write_run(Path(folder, "run.mzML")).read_bytes()


def run_content(number, template=None):
    """Return a run that starts `number` minutes after a template, which starts at START.

    Four of its first and last scans are blanked out, and which they are spells the number.
    """
    start = START + timedelta(minutes=number)
    text = (template or _small_run()).replace(
        START.isoformat().encode(), start.isoformat().encode(), 1
    )
    starts, content = [match.start() for match in re.finditer(b"<spectrum ", text)], bytearray(text)
    for digit, first in enumerate((1, 21, -45, -24)):
        scan = first + number // 19**digit % 19
        content[starts[scan] : starts[scan + 1]] = b" " * (starts[scan + 1] - starts[scan])
    return bytes(content)
