"""Exact integer convolution at floating-point speed.

Every partial sum of a Conv lies between its extremes. If those fit a type's significand, then no order of
addition and no fused multiply-add can round, so any kernel that only multiplies and adds is exact.
"""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .stages import Conv, Map, Pads, Window

Step = Callable[[np.ndarray], np.ndarray]

_PATCH_VALUES = 1 << 18  # gathered for one matrix product
_SESSION_PRODUCTS = 1 << 16  # in a frame; below this a session takes longer to open than it saves


def convolver(stage: Conv, source: Map) -> Step:
    """A function from frames of codes to their sums, as whole numbers of some numeric type."""
    output = stage.output(source)
    width = max(output.format.width, source.format.width)
    dtype = np.float32 if width <= 24 else np.float64 if width <= 53 else np.int64
    if dtype is np.float32 and output.pixels > 1 and output.pixels * stage.weights.size >= _SESSION_PRODUCTS:
        kernel = _by_onnxruntime(stage, source)
    else:
        kernel = _by_matrix(stage, output, dtype)
    return lambda values: kernel(padded(values, stage.window.pads, stage.pad_value, dtype))


def padded(values: np.ndarray, pads: Pads, fill: np.ndarray, dtype: type) -> np.ndarray:
    """The frames as `dtype`, inside a border of each channel's `fill`."""
    if not any(pads):
        return np.ascontiguousarray(values, dtype)
    top, left, bottom, right = pads
    frames, rows, columns, channels = values.shape
    result: np.ndarray = np.empty((frames, top + rows + bottom, left + columns + right, channels), dtype)
    result[:] = np.tile(fill.astype(dtype), (result.shape[2], 1))
    result[:, top : top + rows, left : left + columns] = values
    return result


def patches(frames: np.ndarray, window: Window) -> np.ndarray:
    """A view [frames, rows, columns, kernel rows, kernel columns, channels] of frames already padded."""
    view = sliding_window_view(frames, window.kernel, axis=(1, 2))  # type: ignore[call-overload]
    return view[:, :: window.stride[0], :: window.stride[1]].transpose(0, 1, 2, 4, 5, 3)


def _by_matrix(stage: Conv, output: Map, dtype: type) -> Step:
    matrix: np.ndarray = np.ascontiguousarray(stage.weights.reshape(output.channels, -1).T, dtype)
    taps = len(matrix)
    lines = max(1, _PATCH_VALUES // (taps * output.columns))  # output rows in one product
    frames = max(1, lines // output.rows)

    def kernel(values: np.ndarray) -> np.ndarray:
        view = patches(values, stage.window)
        sums: np.ndarray = np.empty((len(values), *output.shape), dtype)
        for frame in range(0, len(values), frames):
            for line in range(0, output.rows, lines):
                part = np.s_[frame : frame + frames, line : line + lines]
                np.matmul(view[part].reshape(-1, taps), matrix, out=sums[part].reshape(-1, output.channels))
        return sums

    return kernel


def _by_onnxruntime(stage: Conv, source: Map) -> Step:
    """Its float32 Conv multiplies and adds directly (it has no Winograd or FFT form), and gathers nothing."""
    from onnx import TensorProto, helper, numpy_helper

    from ..runtime import session

    top, left, bottom, right = stage.window.pads
    shape = ("N", top + source.rows + bottom, left + source.columns + right, source.channels)
    graph = helper.make_graph(
        [
            helper.make_node("Transpose", ["codes"], ["planes"], perm=[0, 3, 1, 2]),
            helper.make_node("Conv", ["planes", "weights"], ["sum_planes"], strides=stage.window.stride),
            helper.make_node("Transpose", ["sum_planes"], ["sums"], perm=[0, 2, 3, 1]),
        ],
        "conv",
        [helper.make_tensor_value_info("codes", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("sums", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(stage.weights.transpose(0, 3, 1, 2).astype(np.float32), "weights")],
    )
    model = helper.make_model(graph, ir_version=7, opset_imports=[helper.make_opsetid("", 13)])
    runner = session(model, threads=1)
    return lambda values: runner.run(None, {"codes": values})[0]
