"""Running networks with ONNX Runtime."""

import os
from pathlib import Path

from recognition.arrays import Array

ASSETS = Path(__file__).parent / "assets"

# ONNX Runtime reports to its makers, and stores an id for the machine, unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


class Network:
    """One network, which any number of threads may run at once."""

    def __init__(self, model: Path | bytes) -> None:
        import onnxruntime  # Most commands run no network.

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Cameras run side by side, and more threads would only spin.
        options.enable_mem_pattern = False  # It would keep a plan for every size of picture that it is ever given.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name
        self._outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, batch: Array) -> Array:
        """Run on a float32 batch of shape (n, channels, height, width)."""
        output: Array = self._session.run(self._outputs, {self._input: batch})[0]
        return output
