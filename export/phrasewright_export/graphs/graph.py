"""A small notation for writing ONNX graphs whose weights lie in one shared file."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import DTypeLike, NDArray
from onnx import helper, numpy_helper

# The newest that ONNX Runtime in the supported Triton image reads.
_IR_VERSION = 9
_OPSET = 17
_PAGE = 4096
NATIVE_DOMAIN = "phrasewright"

Operand = str | int | float | list[int] | NDArray[Any]
Dims = Sequence[int | str]


def element_type(dtype: DTypeLike) -> int:
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


class WeightFile:
    """Graphs that name the same weight share its bytes. Page alignment lets ONNX Runtime map them."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self._folder = folder
        self._tensors: dict[str, onnx.TensorProto] = {}

    def store(self, name: str, array: NDArray[Any], file_name: str) -> onnx.TensorProto:
        if name not in self._tensors:
            with (self._folder / file_name).open("ab") as file:
                file.write(bytes(-file.tell() % _PAGE))
                place = {"location": file_name, "offset": file.tell(), "length": array.nbytes}
                file.write(array.tobytes())
            tensor = onnx.TensorProto(
                name=name,
                dims=array.shape,
                data_type=element_type(array.dtype),
                data_location=onnx.TensorProto.EXTERNAL,
            )
            for key, value in place.items():
                tensor.external_data.add(key=key, value=str(value))
            self._tensors[name] = tensor
        return self._tensors[name]


class Graph:
    """`graph("Add", x, 1.0)` adds a node and returns its output's name. Numbers and lists become constants."""

    def __init__(self, weights: WeightFile, numbers: Iterator[int] | None = None) -> None:
        self._weights = weights
        self._numbers = numbers or itertools.count()
        self._nodes: list[onnx.NodeProto] = []
        self._initializers: dict[str, onnx.TensorProto] = {}
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def __call__(self, op: str, *operands: Operand, **attributes: Any) -> str:
        return self.several(1, op, *operands, **attributes)[0]

    def several(self, count: int, op: str, *operands: Operand, **attributes: Any) -> list[str]:
        outputs = [f"{op}_{next(self._numbers)}" for _ in range(count)]
        inputs = [self._name(operand) for operand in operands]
        self._nodes.append(helper.make_node(op, inputs, outputs, name=outputs[0], **attributes))
        return outputs

    def input(self, name: str, dtype: DTypeLike, dims: Dims) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, element_type(dtype), dims))
        return name

    def output(self, name: str, value: str, dtype: DTypeLike, dims: Dims) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, element_type(dtype), dims))

    def weight(self, name: str, array: NDArray[Any], file_name: str = "weights.bin") -> str:
        self._initializers[name] = self._weights.store(name, array, file_name)
        return name

    def size(self, value: str, axis: int) -> str:
        return self("Gather", self("Shape", value), axis)

    def cast(self, value: str, dtype: DTypeLike) -> str:
        return self("Cast", value, to=element_type(dtype))

    def branch(self) -> "Graph":
        return Graph(self._weights, self._numbers)

    def proto(self, name: str) -> onnx.GraphProto:
        initializers = list(self._initializers.values())
        return helper.make_graph(self._nodes, name, self._inputs, self._outputs, initializers)

    def save(self, path: Path) -> None:
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid("com.microsoft", 1)]
        if any(node.domain == NATIVE_DOMAIN for node in self._nodes):
            opsets.append(helper.make_opsetid(NATIVE_DOMAIN, 1))
        model = helper.make_model(self.proto(path.stem), ir_version=_IR_VERSION, opset_imports=opsets)
        path.write_bytes(model.SerializeToString())

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        if not isinstance(operand, np.ndarray):
            operand = np.array(operand, np.float32 if isinstance(operand, float) else np.int64)
        name = f"constant_{next(self._numbers)}"
        self._initializers[name] = numpy_helper.from_array(operand, name)
        return name
