"""Taking up a changed configuration, method or bundle without a restart."""

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from flavorwatch.processing.marks import Marks, marks_of
from flavorwatch.processing.processing_method import ProcessingMethod, load_processing_method
from flavorwatch.settings import Settings, split_model

log = logging.getLogger(__name__)

_RELOADED = {"method", "models", "name_patterns", "timezone"}


class Reloader:
    """Keeps the last good processing. `problem` says why the files' newer state is not in use."""

    def __init__(self, config: Path | None, load_settings: Callable[[], Settings]) -> None:
        self._config, self._load_settings = config, load_settings
        self.settings = self._newest = load_settings()
        self._loaded = self._seen = self._marks()
        self.processing: ProcessingMethod = load_processing_method(self.settings)
        self.problem: str | None = None

    def poll(self) -> None:
        """Reload if the files have changed, and have then stayed the same since the last poll."""
        earlier, self._seen = self._seen, self._marks()
        if self._seen == self._loaded or self._seen != earlier:
            return
        self._loaded = self._seen
        try:
            self._newest = self._load_settings()
            self.processing = load_processing_method(self._newest)
        except Exception as error:  # However the files are broken, the runs go on.
            self.problem = f"The last good method and models stay in use. {error}"
            return
        log.info("Took up the changed method and models.")
        changed = [name for name, value in self.settings if value != getattr(self._newest, name)]
        pending = ", ".join(name for name in changed if name not in _RELOADED)
        self.problem = (
            f"Restart the daemon to take up the change to {pending}." if pending else None
        )

    def _marks(self) -> dict[Path, Marks]:
        marks = {}
        models = (Path(split_model(each)[1]) for each in self._newest.models)
        named = self._config, *self._newest.method, *models
        for path in filter(None, named):
            with suppress(OSError):
                for file in path.iterdir() if path.is_dir() else [path]:
                    marks[file] = marks_of(file)
        return marks
