"""What the names of one run share, in a sheet and on disk, in any format."""

import unicodedata
from functools import lru_cache

from flavorwatch.readers.paths import ANDI_ENDINGS, MZML_ENDINGS, SCAN_FILE
from flavorwatch.readers.vendors import OTHER_FORMATS

_ENDINGS = frozenset((*MZML_ENDINGS, *ANDI_ENDINGS, *OTHER_FORMATS, ".d", ".ms"))


def file_stem(path: str) -> str:
    """Return a run's name without its folder or format. The dot in `lot 1.5` is no extension."""
    folder, _, name = path.strip().replace("\\", "/").rstrip("/").rpartition("/")
    if name.lower() == SCAN_FILE and folder.lower().endswith(".d"):
        return file_stem(folder)
    last = name.rfind(".")
    for dot in (name.rfind(".", 0, last), last):
        if dot > 0 and name[dot:].lower() in _ENDINGS:
            # Converters may keep the first extension, as in T1F7.D.mzML.
            return file_stem(name[:dot])
    return unicodedata.normalize("NFC", name)


def folder_name(path: str | None, depth: int = 1) -> str:
    """Return the name of a file's folder, by which runs of the same name are told apart.

    With a `depth` of 2 it has its parent's name before it, if the path gives one.
    """
    folders = (path or "").replace("\\", "/").rstrip("/").split("/")[:-1]
    return unicodedata.normalize("NFC", "/".join(folders[-depth:])).casefold()


@lru_cache(maxsize=4096)
def file_key(path: str) -> str:
    """Return the key by which a sheet's row finds its run."""
    return file_stem(path).casefold()
