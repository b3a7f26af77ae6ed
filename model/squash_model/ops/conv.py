"""Convolutions and dense layers.

On codes they run at floating-point speed, and are still exact. Every partial sum lies between the extremes.
If those fit a type's significand, then no order of addition and no fused multiply-add can round.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..fixed import REAL, Format
from ..graph import Kernel, Map, Op, Window
from .pad import pad_value_faults, padded

_PATCH_VALUES = 1 << 18  # gathered for one matrix product
_BAND_VALUES = 1 << 20  # of a frame; a larger one is convolved a band of rows at a time
_SESSION_PRODUCTS = 1 << 16  # in a frame; below this a session takes longer to open than it saves


@dataclass(frozen=True, eq=False)
class Conv(Op):
    """The sums of weight x value, with no bias. A dense layer is a Conv whose window is the whole map.

    On codes, each pad is smaller than the kernel.
    """

    weights: np.ndarray  # [outputs, kernel rows, kernel columns, channels of a group]
    window: Window
    pad_value: np.ndarray  # what padding reads as [channels]
    steps: np.ndarray | None = None  # of float weights that are integers times a step [outputs]
    groups: int = 1  # The outputs and the channels are cut into this many runs, and each sees only its own.

    def is_dense(self, source: Map) -> bool:
        return self.window.kernel == source.shape[:2] and not any(self.window.pads) and self.groups == 1

    def extremes(self, codes: Format) -> tuple[np.ndarray, np.ndarray]:
        """Each output's least and greatest sum over all inputs."""
        flat = self.weights.reshape(len(self.weights), -1).astype(np.int64)
        up, down = flat.clip(min=0).sum(1), flat.clip(max=0).sum(1)
        return up * codes.min + down * codes.max, up * codes.max + down * codes.min

    def output(self, source: Map) -> Map:
        sums = REAL
        if not source.is_real:
            low, high = self.extremes(source.format)
            sums = Format.holding(min(low.min(), -2), high.max(), signed=True)
        return Map(*self.window.positions(source), len(self.weights), sums)

    def range(self, ranges: list[np.ndarray], source: Map) -> np.ndarray:
        return np.array(self.extremes(source.format))

    def faults(self, source: Map) -> Iterator[str]:
        yield from self.window.faults(source)
        outputs, *kernel, channels = self.weights.shape
        if (*kernel, channels * self.groups) != (
            *self.window.kernel,
            source.channels,
        ) or outputs % self.groups:
            yield f"weights of shape {self.weights.shape} do not match the window and the channels"
        yield from pad_value_faults(self.pad_value, source)

    def kernel(self, source: Map) -> Kernel:
        output, window = self.output(source), self.window
        width = max(output.format.width, source.format.width)
        dtype = np.float32 if width <= 24 else np.float64 if width <= 53 else np.int64
        is_large = output.pixels > 1 and output.pixels * self.weights.size >= _SESSION_PRODUCTS
        if dtype is np.float32 and is_large:
            unpadded = _by_onnxruntime(self, source)
        else:
            unpadded = _by_matrix(self, output, dtype)
        band = max(1, _BAND_VALUES * output.rows // max(source.size, output.size))
        if band >= output.rows:
            return lambda values: unpadded(padded(values, window.pads, self.pad_value, dtype))

        def in_bands(values: np.ndarray) -> np.ndarray:
            sums: np.ndarray = np.empty((len(values), *output.shape), dtype)
            top, left, bottom, right = window.pads
            spare = source.rows + top + bottom - (output.rows - 1) * window.stride[0]
            for start in range(0, output.rows, band):
                stop = min(start + band, output.rows)
                rows = np.arange(start * window.stride[0], (stop - 1) * window.stride[0] + spare) - top
                pads = (int((rows < 0).sum()), left, int((rows >= source.rows).sum()), right)
                real = values[:, max(rows[0], 0) : max(rows[-1] + 1, 0)]
                sums[:, start:stop] = unpadded(padded(real, pads, self.pad_value, dtype))
            return sums

        return in_bands


def patches(frames: np.ndarray, window: Window) -> np.ndarray:
    """A view [frames, rows, columns, kernel rows, kernel columns, channels] of frames already padded."""
    view = sliding_window_view(frames, window.extent, axis=(1, 2))  # type: ignore[call-overload]
    view = view[:, :: window.stride[0], :: window.stride[1], :, :: window.dilation[0], :: window.dilation[1]]
    return view.transpose(0, 1, 2, 4, 5, 3)


def _by_matrix(conv: Conv, output: Map, dtype: type) -> Kernel:
    groups, taps = conv.groups, conv.weights[0].size
    matrices: np.ndarray = np.ascontiguousarray(conv.weights.reshape(groups, -1, taps).swapaxes(1, 2), dtype)
    lines = max(1, _PATCH_VALUES // (groups * taps * output.columns))  # output rows in one product
    frames = max(1, lines // output.rows)

    def kernel(values: np.ndarray) -> np.ndarray:
        view = patches(values, conv.window)
        by_group = np.moveaxis(view.reshape(*view.shape[:-1], groups, -1), -2, 0)
        sums: np.ndarray = np.empty((*view.shape[:3], output.channels), dtype)
        for frame in range(0, len(values), frames):
            for line in range(0, view.shape[1], lines):
                part = np.s_[frame : frame + frames, line : line + lines]
                results = sums[part].reshape(-1, groups, output.channels // groups).swapaxes(0, 1)
                np.matmul(by_group[:, *part].reshape(groups, -1, taps), matrices, out=results)
        return sums

    return kernel


def _by_onnxruntime(conv: Conv, source: Map) -> Kernel:
    """Its float32 Conv multiplies and adds directly (it has no Winograd or FFT form), and gathers nothing."""
    from onnx import TensorProto, helper, numpy_helper

    from ..runtime import session

    shape = ("N", "rows", "columns", source.channels)
    settings: dict[str, Any] = {
        "strides": conv.window.stride,
        "dilations": conv.window.dilation,
        "group": conv.groups,
    }
    graph = helper.make_graph(
        [
            helper.make_node("Transpose", ["codes"], ["planes"], perm=[0, 3, 1, 2]),
            helper.make_node("Conv", ["planes", "weights"], ["sum_planes"], **settings),
            helper.make_node("Transpose", ["sum_planes"], ["sums"], perm=[0, 2, 3, 1]),
        ],
        "conv",
        [helper.make_tensor_value_info("codes", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("sums", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(conv.weights.transpose(0, 3, 1, 2).astype(np.float32), "weights")],
    )
    model = helper.make_model(graph, ir_version=7, opset_imports=[helper.make_opsetid("", 13)])
    runner = session(model, threads=1)
    return lambda values: runner.run(None, {"codes": values})[0]
