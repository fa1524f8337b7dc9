"""Building an ONNX graph one operator at a time. Values are known by their names."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from platform_plugins.version import VERSION

try:
    import onnx
    from onnx import helper, numpy_helper
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "exporting needs the onnx package: pip install 'platform-plugins[onnx]'", name="onnx"
    ) from error

LABEL, PROBABILITIES = "label", "probabilities"

# TreeEnsemble, new in version 5, is the first tree operator that keeps float64.
_ML = "ai.onnx.ml"
_OPSETS = [helper.make_opsetid("", 21), helper.make_opsetid(_ML, 5)]
_ML_OPERATORS = {"LabelEncoder", "TreeEnsemble"}


class ValueType(NamedTuple):
    dtype: DTypeLike
    description: str


class Graph:
    """Declare the inputs first: they get the names that they ask for, and all else gives way."""

    def __init__(self) -> None:
        self._graph = onnx.GraphProto(name="platform-plugins")
        self._names = {"", LABEL, PROBABILITIES}

    def inputs(self, kinds: dict[str, ValueType], *shape: int) -> list[str]:
        """One whose name is empty, or an output's, gains an underscore."""
        reserved, self._names = self._names, self._names | set(kinds)
        names = [self._unused(name) if name in reserved else name for name in kinds]
        for name, kind in zip(names, kinds.values(), strict=True):
            self._graph.input.append(_declared(name, kind.dtype, shape, kind.description))
        return names

    def output(self, name: str, value: str, dtype: DTypeLike, *shape: int) -> None:
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(_declared(name, dtype, shape))

    def apply(self, operator: str, *operands: Any, **attributes: Any) -> str:
        """An operand that is no name is a constant. An attribute that is an array is a tensor."""
        names = [value if isinstance(value, str) else self._constant(value) for value in operands]
        result = self._unused(f"{operator}_{len(self._graph.node)}")
        attributes = {
            key: numpy_helper.from_array(value) if isinstance(value, np.ndarray) else value
            for key, value in attributes.items()
        }
        domain = _ML if operator in _ML_OPERATORS else None
        node = helper.make_node(operator, names, [result], domain=domain, **attributes)
        self._graph.node.append(node)
        return result

    def cast(self, value: str, dtype: DTypeLike) -> str:
        return self.apply("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def model(self) -> onnx.ModelProto:
        return helper.make_model(
            self._graph,
            opset_imports=_OPSETS,
            ir_version=helper.find_min_ir_version_for(_OPSETS),
            producer_name="platform-plugins",
            producer_version=VERSION,
        )

    def _constant(self, value: Any) -> str:
        name = self._unused(f"constant_{len(self._graph.initializer)}")
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def _unused(self, name: str) -> str:
        while name in self._names:
            name += "_"
        self._names.add(name)
        return name


def as_text(value: object) -> str:
    """ONNX's strings are UTF-8."""
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def _declared(
    name: str, dtype: DTypeLike, shape: tuple[int, ...], description: str = ""
) -> onnx.ValueInfoProto:
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return helper.make_tensor_value_info(name, element, ["samples", *shape], description)
