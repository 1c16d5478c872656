"""An ONNX model from elsewhere, reduced to what a bundle runs: rows in, one array out."""

from dataclasses import dataclass
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from onnx import TensorProto, helper

from flavorwatch.errors import UserError
from flavorwatch.scoring.bundle import MAX_FILE_MB
from flavorwatch.tables.text import read_bytes

_NUMBERS = (TensorProto.FLOAT, TensorProto.DOUBLE)


@dataclass(frozen=True)
class ExternalModel:
    """`input_count` is 0 if the model does not say. A regressor has no `classes`."""

    name: str
    onnx: bytes
    input_count: int
    classes: tuple[str, ...]


def read_external(path: Path, classes: tuple[str, ...]) -> ExternalModel:
    """Read a model. `classes` names its outputs, in place of any labels that it has itself."""
    try:
        model = onnx.load_model_from_string(read_bytes(path, MAX_FILE_MB))
    except DecodeError as error:
        raise UserError(f"{path} is not an ONNX model. Export it again.") from error
    graph = model.graph
    if any(tensor.data_location == TensorProto.EXTERNAL for tensor in graph.initializer):
        raise UserError(f"{path} keeps its weights in other files. Export it as one file.")
    constants = {tensor.name for tensor in graph.initializer}
    inputs = [value.type.tensor_type for value in graph.input if value.name not in constants]
    if len(inputs) != 1 or inputs[0].elem_type not in _NUMBERS or len(inputs[0].shape.dim) != 2:
        raise UserError(f"{path} must take one array of floats, [rows, inputs]. Export it so.")
    # Exporters often fix the number of rows at that of their example.
    inputs[0].shape.dim[0].dim_param = "n"
    classes = classes or _own_classes(graph)
    _keep_numbers(graph, path)
    count = inputs[0].shape.dim[1].dim_value
    return ExternalModel(path.name, model.SerializeToString(), count, classes)


def _own_classes(graph: onnx.GraphProto) -> tuple[str, ...]:
    for attribute in (attribute for node in graph.node for attribute in node.attribute):
        if attribute.name.startswith("classlabels_"):
            return tuple(map(bytes.decode, attribute.strings)) or tuple(map(str, attribute.ints))
    return ()


def _keep_numbers(graph: onnx.GraphProto, path: Path) -> None:
    """Leave one output. Classifiers put a label first, and may zip probabilities into maps."""
    outputs = [(value.name, value.type.tensor_type.elem_type) for value in graph.output]
    for node in [node for node in graph.node if node.op_type == "ZipMap"]:
        outputs.insert(0, (node.input[0], TensorProto.FLOAT))
        graph.node.remove(node)
    numeric = [(name, kind) for name, kind in outputs if kind in _NUMBERS]
    if not numeric:
        raise UserError(f"{path} gives neither values nor probabilities. Export it with them.")
    graph.ClearField("output")
    graph.ClearField("value_info")
    graph.output.append(helper.make_tensor_value_info(*numeric[0], None))
