"""Keras's dilated convolutions, which the converter writes as a plain one on a batch of subsampled maps."""

from dataclasses import replace

import numpy as np
from ai_edge_litert.schema_py_generated import Padding

from .file import Operand, Operator

_RESHAPES = ("RESHAPE", "SQUEEZE", "EXPAND_DIMS")


def fuse_dilations(operators: list[Operator]) -> list[Operator]:
    """Make one convolution of each SPACE_TO_BATCH_ND, convolution and BATCH_TO_SPACE_ND."""
    readers: dict[Operand, list[Operator]] = {}
    for operator in operators:
        for operand in operator.data:
            readers.setdefault(operand, []).append(operator)
    replacements: dict[Operator, list[Operator]] = {}
    for first in (each for each in operators if each.op == "SPACE_TO_BATCH_ND"):
        chain = [first]
        while (
            chain[-1].op != "BATCH_TO_SPACE_ND" and len(following := readers.get(chain[-1].output, [])) == 1
        ):
            chain += following
        if fused := _fused(chain):
            replacements |= {each: [] for each in chain} | {first: fused}
    return [new for each in operators for new in replacements.get(each, [each])]


def _fused(chain: list[Operator]) -> list[Operator] | None:
    first, last, layers = chain[0], chain[-1], [each for each in chain[1:-1] if each.op not in _RESHAPES]
    if last.op != "BATCH_TO_SPACE_ND" or [each.op for each in layers] not in (
        ["CONV_2D"],
        ["DEPTHWISE_CONV_2D"],
    ):
        return None
    conv, (source, block, pads), (_, last_block, crops) = layers[0], first.inputs, last.inputs
    steps = [conv.option(name) for name in ("strideH", "strideW", "dilationHFactor", "dilationWFactor")]
    is_plain = conv.option("padding") == Padding.VALID and steps == [1] * 4
    if not (is_plain and np.array_equal(block.value, last_block.value) and (pads.value >= crops.value).all()):
        return None

    # A 1-D layer runs along one axis of a map whose other has a single cell.
    axes = [0, 1] if len(block.value) == 2 else [int(conv.data[0].shape[1] == 1)]
    dilation, border = np.ones(2, int), np.zeros((2, 2), int)
    dilation[axes], border[axes] = block.value, pads.value - crops.value

    def as_map(outer: Operand, inner: Operand) -> Operand:
        sizes = np.ones(2, int)
        sizes[axes] = outer.shape[1:-1]
        return replace(inner, shape=(outer.shape[0], *sizes.tolist(), outer.shape[-1]))

    for outer, inner in (first.output, conv.data[0]), (last.data[0], conv.output):
        if as_map(outer, inner).shape != inner.shape:
            return None
    before, after = as_map(source, conv.data[0]), as_map(last.output, conv.output)
    dilated = replace(conv, inputs=[before, *conv.inputs[1:]], outputs=[after], dilated=(dilation, border))
    return [
        replace(first, op="RESHAPE", inputs=[source], outputs=[before]),
        dilated,
        replace(last, op="RESHAPE", inputs=[after]),
    ]
