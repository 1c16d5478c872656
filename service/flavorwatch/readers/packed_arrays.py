"""The arrays of a packed run, rearranged so that they compress well and come back bit for bit.

An array is stored as planes: the lowest byte of each value, then the next byte of each, and so on.
Before that, masses on an instrument's grid become steps through a table, and whole counts become
integers.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Planes = list[NDArray[np.uint8]]
Layout = dict[str, Any]

_LONGEST_TABLE = 2**16


def to_planes(values: Array, planes: Planes) -> Layout:
    """Add an array's planes to a list, and return what `from_planes` needs to find them."""
    if values.ndim != 1 or values.dtype.kind not in "buif":
        raise TypeError(f"a packed run has no way to hold {values.ndim}-D {values.dtype} arrays")
    if tabled := _tabled(values):
        return {"table": _added(tabled[0], planes), "steps": _added(tabled[1], planes)}
    with np.errstate(invalid="ignore"):
        whole = values.astype(np.uint32)
    if values.itemsize >= whole.itemsize and _is_identical(whole.astype(values.dtype), values):
        return {"whole": _added(whole, planes), "type": values.dtype.name}
    return _added(values, planes)


def from_planes(layout: Layout, content: NDArray[np.uint8]) -> Array:
    """Return a new array from its layout, and all the planes one after another."""
    if "table" in layout:
        places = np.cumsum(from_planes(layout["steps"], content), dtype=np.uint16)
        return from_planes(layout["table"], content).take(places)
    if "whole" in layout:
        return from_planes(layout["whole"], content).astype(layout["type"])
    kind, size = np.dtype(layout["type"]), layout["size"]
    planes = content[layout["at"] :][: kind.itemsize * size].reshape(kind.itemsize, size)
    little_endian = np.column_stack(list(planes)).view(kind.newbyteorder("<"))
    return little_endian.ravel().astype(kind, copy=False)


def _tabled(values: Array) -> tuple[Array, Array] | None:
    """Return the distinct values and the steps among them, if they are few and mostly rise."""
    # Imported here, so that unpacking does not pay for Numba.
    from flavorwatch.readers.distinct import numbered

    if 4 * np.count_nonzero(values[1:] < values[:-1]) > values.size:
        return None
    bits = values.view(f"u{values.itemsize}").astype(np.uint64, copy=False)
    firsts, numbers = numbered(bits, min(values.size // 2, _LONGEST_TABLE))
    if numbers.size < values.size:
        return None
    order = values[firsts].argsort(kind="stable")
    places = order.argsort().astype(np.uint16).take(numbers)
    # A step down, as at the start of each scan, wraps round.
    return values[firsts[order]], np.diff(places, prepend=np.uint16(0))


def _added(values: Array, planes: Planes) -> Layout:
    at = sum(plane.size for plane in planes)
    little_endian = np.ascontiguousarray(values, values.dtype.newbyteorder("<"))
    planes.extend(little_endian.view(np.uint8).reshape(values.size, values.itemsize).T)
    return {"type": values.dtype.name, "size": values.size, "at": at}


def _is_identical(first: Array, second: Array) -> bool:
    """Compare bits, because 0.0 equals -0.0 and NaN equals nothing."""
    bits = f"u{first.itemsize}"
    return np.array_equal(first.view(bits), second.view(bits))
