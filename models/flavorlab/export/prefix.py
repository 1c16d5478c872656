"""Putting a change of units in front of a finished ONNX model."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from flavorwatch.arrays import Floats, Mask


def behind_conversion(content: bytes, given: Mask, factors: Floats, shifts: Floats) -> bytes:
    """Return a model that takes only the `given` inputs, and multiplies and shifts them first.

    The arrays have an entry for each of the original's inputs. One that is not given has a factor
    of NaN, to leave a gap, or of 0, to take its shift as its value.
    """
    model = onnx.load_model_from_string(content)
    graph = model.graph
    constants = {tensor.name for tensor in graph.initializer}
    old = next(value for value in graph.input if value.name not in constants)
    rows, spread, scaled, shifted = (f"{old.name}_{step}" for step in ("lab", "all", "mul", "add"))
    arrays = {
        f"{rows}_places": np.maximum(np.cumsum(given) - 1, 0),
        f"{rows}_factors": factors,
        f"{rows}_shifts": shifts,
    }
    places, times, plus = arrays
    nodes = [
        helper.make_node("Gather", [rows, places], [spread], axis=1),
        helper.make_node("Mul", [spread, times], [scaled]),
        helper.make_node("Add", [scaled, plus], [shifted]),
        helper.make_node("Cast", [shifted], [old.name], to=old.type.tensor_type.elem_type),
    ]
    for place, node in enumerate(nodes):
        graph.node.insert(place, node)
    graph.initializer.extend(numpy_helper.from_array(a, name) for name, a in arrays.items())
    old.CopyFrom(helper.make_tensor_value_info(rows, TensorProto.DOUBLE, ["n", int(given.sum())]))
    return bytes(model.SerializeToString())
