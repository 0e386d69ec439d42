"""Networks in ONNX Runtime, which starts at once and is the fastest float32 or int8 on a CPU.

A graph is laid out straight from a network's published tensors, because exporting one would cost
each worker the seconds that importing PyTorch and the network's own library takes.
"""

import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

_LARGE = 4096
"""Values from which a tensor is handed to the runtime as it is, not copied into the graph."""


def cpu_session(model: bytes | str, tensors: dict[str, np.ndarray] | None = None) -> Any:
    """Open a serialized model or a file, within the threads that this process was given."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    threads = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0  # 0 is every core
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(each) for each in (tensors or {}).values()]
    if tensors:
        options.add_external_initializers(list(tensors), values)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class Graph:
    """Call it to add an operator. A value is its name, and an array is a constant."""

    INPUT = "input"

    def __init__(self, shape: Sequence[int | None]) -> None:
        self._shape = shape
        self._nodes: list[Any] = []
        self._constants: dict[str, np.ndarray] = {}

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        from onnx import helper

        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def compile(self, output: str) -> Callable[[np.ndarray], np.ndarray]:
        from onnx import TensorProto, helper, numpy_helper

        large = {name: value for name, value in self._constants.items() if value.size >= _LARGE}

        def declared(name: str, value: np.ndarray) -> TensorProto:
            if name not in large:
                return numpy_helper.from_array(value, name)
            kind = helper.np_dtype_to_tensor_dtype(value.dtype)
            tensor = TensorProto(name=name, data_type=kind, dims=value.shape)
            tensor.data_location = TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value=name)
            return tensor

        graph = helper.make_graph(
            self._nodes,
            "network",
            [helper.make_tensor_value_info(self.INPUT, TensorProto.FLOAT, self._shape)],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            [declared(name, value) for name, value in self._constants.items()],
        )
        model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 20)])
        session = cpu_session(model.SerializeToString(), large)
        return lambda values: session.run(None, {Graph.INPUT: values})[0]

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants[name] = np.asarray(value, order="C")
        return name
