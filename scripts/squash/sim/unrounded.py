"""The floating-point truth for sq_cnn3: its stored network with no rounding of any activation."""

from collections.abc import Sequence

import numpy as np
import onnx
from onnx import helper, numpy_helper

from squash_model.model import Model
from squash_model.runtime import session


class Unrounded:
    """`channels` gives how many of each layer's `whole_channels` the datapath keeps."""

    def __init__(self, model: Model, channels: Sequence[int], whole_channels: Sequence[int]) -> None:
        self._layout, self._channels = model.input_layout, channels[-1]
        proto = onnx.load_from_string(model.to_bytes())
        graph, rounded = proto.graph, set()
        constants = {tensor.name for tensor in graph.initializer}
        for node in graph.node:
            if node.op_type == "QuantizeLinear" and node.input[0] not in constants:
                rounded.add(node.output[0])
            elif not (node.op_type == "DequantizeLinear" and node.input[0] in rounded):
                continue
            node.CopyFrom(helper.make_node("Identity", node.input[:1], node.output[:1]))
        del graph.value_info[:]

        # A channel that the datapath leaves out is multiplied by zero.
        pools = [node for node in graph.node if node.op_type == "MaxPool"][: len(channels)]
        for pool, kept, whole in zip(pools, channels, whole_channels, strict=False):
            name = pool.output[0]
            mask = (np.arange(whole) < kept).astype(np.float32).reshape(1, -1, 1, 1)
            graph.initializer.append(numpy_helper.from_array(mask, f"{name} mask"))
            pool.output[0] = f"{name} whole"
            masking = helper.make_node("Mul", [f"{name} whole", f"{name} mask"], [name])
            graph.node.insert(list(graph.node).index(pool) + 1, masking)
        self._outputs = [name, graph.output[0].name]
        graph.output.append(onnx.ValueInfoProto(name=name))
        self._session = session(proto, threads=1)

    def run(self, images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The last pool's maps [n, rows, columns, channels], and the network's outputs."""
        feed = {self._session.get_inputs()[0].name: np.ascontiguousarray(self._layout.to_tensors(images))}
        maps, outputs = self._session.run(self._outputs, feed)
        return maps.transpose(0, 2, 3, 1)[..., : self._channels], outputs
