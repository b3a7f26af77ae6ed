"""QONNX's own nodes, as the qonnx package computes them."""

from typing import TYPE_CHECKING

import numpy as np
import onnx
from onnx import helper

from ..runtime import session

if TYPE_CHECKING:
    from .survey import OnnxNode, Survey

DOMAINS = ("qonnx.custom_op.general", "finn.custom_op.general", "onnx.brevitas")
QUANTISERS = ("qonnx.Quant", "qonnx.IntQuant", "qonnx.BipolarQuant", "qonnx.Trunc")


def execute(node: OnnxNode, feeds: dict[str, np.ndarray]) -> np.ndarray:
    from qonnx.custom_op.registry import getCustomOp

    proto = onnx.NodeProto()
    proto.CopyFrom(node.proto)
    proto.domain = DOMAINS[0]
    # Only Trunc has a second version, and it has one more input. Files often leave the opset out.
    values = dict(feeds)
    getCustomOp(proto, 2 if len(proto.input) == 6 else 1).execute_node(values, None)
    return np.asarray(values[node.output], np.float32)


class NodeRunner:
    """Runs a model a node at a time, as qonnx does, but opens each node's onnxruntime session only once."""

    def __init__(self, model: onnx.ModelProto, survey: Survey) -> None:
        self._survey = survey
        self._sessions = {
            node: session(_alone(node, model), threads=1)
            for node in survey.nodes
            if node.op not in QUANTISERS
        }
        self._last_readers = {name: node for node in survey.nodes for name in node.data_inputs}

    def run(self, outputs: list[str], feeds: dict[str, np.ndarray]) -> list[np.ndarray]:
        values = self._survey.constants | feeds
        for node in self._survey.nodes:
            given = {name: values[name] for name in node.proto.input if name}
            if node in self._sessions:
                values[node.output] = self._sessions[node].run([node.output], given)[0]
            else:
                values[node.output] = execute(node, given)
            for name in set(node.data_inputs):
                if self._last_readers[name] is node:
                    del values[name]
        return [values[name] for name in outputs]


def _alone(node: OnnxNode, model: onnx.ModelProto) -> onnx.ModelProto:
    """Its constants are inputs too. Otherwise onnxruntime reorders its sums, and ties fall differently."""
    survey, names = node.survey, dict.fromkeys(filter(None, node.proto.input))
    inputs = [helper.make_tensor_value_info(name, survey.types[name], None) for name in names]
    graph = helper.make_graph(
        [node.proto], node.name, inputs, [helper.make_empty_tensor_value_info(node.output)]
    )
    opsets = [helper.make_opsetid("", survey.opset)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=max(model.ir_version, 4))
