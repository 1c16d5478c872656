"""Running one ONNX file. This is the only module that imports onnxruntime."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.errors import UserError

# onnxruntime calls home unless this is set before its import; its own switch comes too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

_SETTINGS = {
    "session.intra_op.allow_spinning": "0",
    # Weights in other files would escape the hash, so they are sought where no file can be.
    "session.model_external_initializers_file_folder_path": os.devnull,
}


class Session:
    """A model with one input, rows [n, inputs], whose first output has a row for each."""

    def __init__(self, content: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        # An arena for each target costs a megabyte, and saves no time on single rows.
        options.enable_cpu_mem_arena = False
        for key, value in _SETTINGS.items():
            options.add_session_config_entry(key, value)
        with _failing_to("load"):
            self._session = onnxruntime.InferenceSession(
                content, options, ["CPUExecutionProvider"], enable_fallback=False
            )
            first = self._session.get_inputs()[0]
        self._name = first.name
        self._precision = np.float64 if first.type == "tensor(double)" else np.float32

    def run(self, rows: Floats) -> Floats:
        """Return the outputs, [n, k]."""
        with _failing_to("run"):
            outputs = self._session.run(None, {self._name: rows.astype(self._precision)})[0]
            return np.asarray(outputs, dtype=np.float64).reshape(len(rows), -1)


@contextmanager
def _failing_to(action: str) -> Iterator[None]:
    try:
        yield
    # The errors of onnxruntime share no narrower base class.
    except Exception as error:
        cause = " ".join(str(error).split())[:300]
        raise UserError(f"onnxruntime cannot {action} the model ({cause}).") from error
