"""The one way in which a function becomes a Numba kernel."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

Function = TypeVar("Function", bound=Callable[..., object])


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Damaged machine code can unpickle, and then crash or give wrong numbers. A checksum tells."""

    def save(self, key: object, compiled: object) -> None:
        content = dumps(compiled)
        super().save(key, (content, zlib.crc32(content)))

    def load(self, key: object) -> object:
        content, checksum = super().load(key) or (b"", None)
        return pickle.loads(content) if zlib.crc32(content) == checksum else None


class _ExpendableCache(FunctionCache):  # type: ignore[misc]
    """A cache that only ever saves time: if it is damaged or its disk is full, Numba compiles."""

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: object, context: object) -> object:
        try:
            # Numba's own method first loads its whole compiler, which takes a third of a second.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    """Compile a function on first use, and cache it if possible. It runs without the GIL."""
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath={"contract"})(function)
    # Numba raises this if it finds no folder to write to, as in a read-only install.
    with suppress(RuntimeError):
        compiled._cache = _ExpendableCache(function)
    return cast(Function, compiled)
