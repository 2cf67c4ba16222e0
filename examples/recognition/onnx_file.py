# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes a perceptron as an ONNX file, so that the example needs no training library.

ONNX is a protocol buffer, and the numbers here are those of its fields. With PyTorch,
torch.onnx.export takes this file's place.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

FLOAT, IR_VERSION, OPERATOR_SET = 1, 7, 13


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _message(*fields: tuple[int, int | str | bytes]) -> bytes:
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += _varint(number << 3) + _varint(value)
        else:
            data = value.encode() if isinstance(value, str) else value
            encoded += _varint(number << 3 | 2) + _varint(len(data)) + data
    return encoded


def _port(name: str, shape: Sequence[int | str]) -> bytes:
    sizes = ((1, _message((1 if isinstance(size, int) else 2, size))) for size in shape)
    return _message((1, name), (2, _message((1, _message((1, FLOAT), (2, _message(*sizes)))))))


def _node(operator: str, inputs: Sequence[str], output: str) -> tuple[int, bytes]:
    return 1, _message(*((1, name) for name in inputs), (2, output), (4, operator))


def _constant(name: str, values: NDArray[Any]) -> tuple[int, bytes]:
    data = np.asarray(values, "<f4").tobytes()
    return 5, _message(*((1, size) for size in values.shape), (2, FLOAT), (8, name), (9, data))


def perceptron(
    shape: Sequence[int | str], layers: Sequence[tuple[NDArray[Any], NDArray[Any]]]
) -> bytes:
    """A model of inputs of `shape`. Each layer is its weights, as [in, out], and its biases."""
    graph, last = [_node("Flatten", ["chips"], "flat")], "flat"
    for n, (weights, biases) in enumerate(layers):
        if n > 0:
            graph.append(_node("Relu", [last], last := f"rectified{n}"))
        graph += [_constant(f"weights{n}", weights), _constant(f"biases{n}", biases)]
        graph.append(_node("Gemm", [last, f"weights{n}", f"biases{n}"], last := f"layer{n}"))
    ports = (11, _port("chips", shape)), (12, _port(last, [shape[0], len(layers[-1][1])]))
    whole = _message(*graph, (2, "perceptron"), *ports)
    return _message((1, IR_VERSION), (7, whole), (8, _message((2, OPERATOR_SET))))
