"""Fitted models as ONNX, which runs without this package."""

from typing import TYPE_CHECKING

from platform_plugins.core.fitted import FittedModel

if TYPE_CHECKING:
    from onnx import ModelProto


def to_onnx(fitted: FittedModel) -> "ModelProto":
    from platform_plugins.export.graph import Graph
    from platform_plugins.export.inputs import read_features
    from platform_plugins.export.trees import predict

    graph = Graph()
    predict(graph, fitted, read_features(graph, fitted))
    return graph.model()
