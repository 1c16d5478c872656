"""What a file says about its run, apart from the signal."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Labels:
    """Texts as the file has them, padding included, and empty where it has none.

    `start` is the file's own words for its start time if they could not be read as one.
    """

    start: datetime | str | None = None
    sample_name: str = ""
    instrument: str = ""
    simulated: bool = False
    acquisition_method: str = ""
