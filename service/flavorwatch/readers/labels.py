"""What a file says about its run, apart from the signal."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Labels:
    """Texts as the file has them, padding included, and empty where it has none."""

    acquired_at: datetime | None = None
    sample_name: str = ""
    instrument: str = ""
    simulated: bool = False
    acquisition_method: str = ""
