"""YuNet for a picture of any size, with its twelve outputs joined into one."""

from pathlib import Path

import onnx

from recognition.zoo.graph import Graph

PARTS = ("cls", "obj", "bbox", "kps")


def rewritten(path: Path, strides: tuple[int, ...]) -> bytes:
    """Its output has a row for each cell of each stride: two scores, the box and five landmarks."""
    original, graph = onnx.load(path).graph, Graph()
    graph.nodes += original.node
    graph.constants += original.initializer
    by_stride = [graph.add("Concat", *(f"{part}_{stride}" for part in PARTS), axis=2) for stride in strides]
    return graph.to_bytes("input", [1, 3, "height", "width"], graph.add("Concat", *by_stride, axis=1))
