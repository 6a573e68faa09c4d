"""Multiplying by a matrix of weights in 8 bits. The input's range is measured in each run, so nothing is fitted."""

from functools import cache

import numpy as np

from recognition.arrays import Array
from recognition.network import Network
from recognition.zoo.graph import RUNTIME_DOMAIN, Graph

MAX_WEIGHT = 127
UNSIGNED_ZERO = 128


def product(graph: Graph, flow: str, weights: Array, bias: Array) -> str:
    """`weights` is (outputs, inputs). Signed weights are a quarter quicker, and give the same where they are safe."""
    return _product(graph, flow, weights, bias, signed=signed_weights_are_safe())


@cache
def signed_weights_are_safe() -> bool:
    """x86 processors without VNNI add pairs of such products in 16 bits, which the largest overflow."""
    graph, ones = Graph(), np.ones((64, 64), np.float32)
    sums = _product(graph, "ones", ones, np.zeros(len(ones), np.float32), signed=True)
    return bool(np.allclose(Network(graph.to_bytes("ones", list(ones.shape), sums))(ones), len(ones)))


def _product(graph: Graph, flow: str, weights: Array, bias: Array, *, signed: bool) -> str:
    scales = np.abs(weights).max(axis=1) / MAX_WEIGHT + np.finfo(np.float32).tiny
    kind, zero = (np.int8, 0) if signed else (np.uint8, UNSIGNED_ZERO)
    rounded = (np.round(weights / scales[:, None]) + zero).astype(kind)
    zeros = np.array([zero], kind)
    return graph.add("DynamicQuantizeMatMul", flow, rounded.T, scales, zeros, bias, domain=RUNTIME_DOMAIN)
