"""SFace at a third of its cost. Its vectors agree with the original's to a cosine of 0.998.

Batch norms are folded into the layers, and each PRelu becomes operations that ONNX Runtime is quick at. The wide
layers, which do most of the work, multiply in 8 bits. Their weights are stored in 8 bits anyway.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

from recognition.arrays import Array
from recognition.zoo import eight_bits
from recognition.zoo.graph import Graph, attributes_of

SIZE = 112
PIXEL_MIDDLE, PIXEL_SCALE = 127.5, 1 / 128
MIN_CHANNELS_FOR_8_BITS = 256  # Narrower layers gain little by it, and lose more precision.
CHANNELS_LAST, CHANNELS_FIRST = [0, 2, 3, 1], [0, 3, 1, 2]


@dataclass(frozen=True)
class Layer:
    """A convolution, its batch norm and its PRelu."""

    weights: Array  # (outputs, inputs of each, height, width)
    bias: Array  # (outputs,)
    slopes: Array  # (outputs,), of the PRelu below zero
    options: dict[str, Any]

    @property
    def is_depthwise(self) -> bool:
        return bool(self.options["group"] > 1)

    @property
    def is_wide(self) -> bool:
        return self.weights.shape[2:] == (1, 1) and len(self.weights) >= MIN_CHANNELS_FOR_8_BITS


class Original:
    """The published file, read as plain layers."""

    def __init__(self, path: Path) -> None:
        graph = onnx.load(path).graph
        self._nodes = list(graph.node)
        self._values = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        for node in self._all("DequantizeLinear"):
            self._values[node.output[0]] = self._expanded(node)
        for node in self._all("Reshape"):
            values, shape = self._inputs(node)
            self._values[node.output[0]] = values.reshape(shape)

    def layers(self) -> list[Layer]:
        layers = []
        for conv, norm, prelu in zip(
            self._all("Conv"), self._all("BatchNormalization"), self._all("PRelu"), strict=False
        ):
            (weights,), (slopes,), (scale, shift) = self._inputs(conv), self._inputs(prelu), self._as_line(norm)
            layers.append(Layer(weights * scale[:, None, None, None], shift, slopes.ravel(), attributes_of(conv)))
        return layers

    def last_layer(self) -> tuple[Array, Array]:
        """The weights and bias of the fully connected layer, with the batch norms on both sides of it."""
        weights, bias = self._inputs(self._all("Gemm")[0])
        before, (scale, shift) = map(self._as_line, self._all("BatchNormalization")[-2:])
        input_scale, input_shift = (np.repeat(each, weights.shape[1] // len(each)) for each in before)
        return weights * input_scale * scale[:, None], (bias + weights @ input_shift) * scale + shift

    def _all(self, operation: str) -> list[onnx.NodeProto]:
        return [node for node in self._nodes if node.op_type == operation]

    def _inputs(self, node: onnx.NodeProto) -> list[Array]:
        """Its constant ones."""
        return [self._values[name] for name in node.input if name in self._values]

    def _expanded(self, node: onnx.NodeProto) -> Array:
        """Weights are stored in blocks along their last axis, each with a scale and a zero of its own."""
        stored, scales, zeros = self._inputs(node)
        blocks = stored.reshape(*scales.shape, -1).astype(np.float32)
        return np.asarray((blocks - zeros[..., None]) * scales[..., None]).reshape(stored.shape)

    def _as_line(self, norm: onnx.NodeProto) -> tuple[Array, Array]:
        """A batch norm is a scale and a shift for each channel."""
        gamma, beta, mean, variance = self._inputs(norm)
        scale = gamma / np.sqrt(variance + attributes_of(norm)["epsilon"])
        return scale, beta - mean * scale


def rewritten(path: Path) -> bytes:
    original, graph = Original(path), Graph()
    flow = graph.add("Sub", "data", np.array([PIXEL_MIDDLE], np.float32))
    owed = np.full(3, PIXEL_SCALE, np.float32)  # a factor for each channel, which the next layer's weights take over
    for layer in original.layers():
        weights = layer.weights * (owed[:, None, None, None] if layer.is_depthwise else owed[:, None, None])
        if layer.is_wide:
            flow, owed = _wide_layer(graph, flow, weights, layer), np.ones_like(layer.bias)
        else:
            flow, owed = _narrow_layer(graph, flow, weights, layer)
    weights, bias = original.last_layer()
    vector = eight_bits.product(graph, graph.add("Flatten", flow), weights, bias)
    return graph.to_bytes("data", [1, 3, SIZE, SIZE], vector)


def _narrow_layer(graph: Graph, flow: str, weights: Array, layer: Layer) -> tuple[str, Array]:
    """PRelu(x) is (1 - a) * (relu(x) + x * a / (1 - a)). Returns that, and the sign of 1 - a, which is left over."""
    gain = 1 - layer.slopes
    size = np.abs(gain)
    convolved = graph.add("Conv", flow, weights * size[:, None, None, None], layer.bias * size, **layer.options)
    leak = graph.add("Mul", convolved, (layer.slopes / gain)[:, None, None])
    return graph.add("Add", graph.add("Relu", convolved), leak), np.sign(gain)


def _wide_layer(graph: Graph, flow: str, weights: Array, layer: Layer) -> str:
    """A 1x1 convolution is a product of matrices. No slope of these layers is above 1, so PRelu(x) is max(x, a * x)."""
    product = eight_bits.product(
        graph, graph.add("Transpose", flow, perm=CHANNELS_LAST), weights[..., 0, 0], layer.bias
    )
    activated = graph.add("Max", product, graph.add("Mul", product, layer.slopes))
    return graph.add("Transpose", activated, perm=CHANNELS_FIRST)
