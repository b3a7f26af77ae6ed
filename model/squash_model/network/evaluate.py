"""The bit-exact value of a network, and of each of its stages."""

from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial

import numpy as np

from ..cores import jobs
from ..errors import SquashError
from ..fixed import Format
from ..units import twin
from .convolve import Step, convolver, padded
from .stages import Activation, Conv, Map, Network, Pad, Pool, Requantise, Stage, Window

_GROUP_VALUES = 1 << 18  # of the largest map, over the frames that go through the stages together
_TABLE_BITS = 16


def evaluate(network: Network, codes: np.ndarray) -> np.ndarray:
    """The output codes, int64 [frames, rows, columns, channels], for input codes of that layout."""
    return _run(network, codes, first=len(network.stages))[0]


def trace(network: Network, codes: np.ndarray) -> list[np.ndarray]:
    """Every stage's output codes, in order."""
    return _run(network, codes, first=1)


def _run(network: Network, codes: np.ndarray, first: int) -> list[np.ndarray]:
    """The codes of network.maps[first:]. Small groups of frames run side by side, each in the cache."""
    codes, source, steps = np.asarray(codes), network.input, _steps(network)
    if codes.shape[1:] != source.shape or codes.dtype.kind not in "iu":
        raise SquashError(
            f"the network takes integer codes of shape {('N', *source.shape)}, "
            f"not {codes.dtype} of shape {codes.shape}"
        )
    if codes.size and not source.format.min <= int(codes.min()) <= int(codes.max()) <= source.format.max:
        raise SquashError(f"the network's input codes lie in {source.format.min}..{source.format.max}")
    results = [np.empty((len(codes), *each.shape), np.int64) for each in network.maps[first:]]
    size = max(1, _GROUP_VALUES // max(each.pixels * each.channels for each in network.maps))

    def run_group(start: int) -> None:
        values = codes[start : start + size]
        for number, step in enumerate(steps):
            values = step(values)
            if number >= first:
                results[number - first][start : start + size] = values

    with ThreadPoolExecutor(jobs()) as pool:
        list(pool.map(run_group, range(0, len(codes), size)))
    return results


@lru_cache(maxsize=4)
def _steps(network: Network) -> list[Step]:
    """Step i gives network.maps[i]."""
    return [np.asarray, *map(_step, network.stages, network.maps)]


def _step(stage: Stage, source: Map) -> Step:
    match stage:
        case Conv():
            return convolver(stage, source)
        case Pool(kind="max"):
            return partial(_slide, np.maximum, stage.window, source)
        case Pool():
            return _average(stage, source)
        case Pad():
            return partial(padded, pads=stage.pads, fill=stage.value, dtype=np.int64)
        case Requantise():
            return _requantise(stage, source)
        case Activation():
            return _activation(stage, source.format)


def _slide(combine: np.ufunc, window: Window, source: Map, values: np.ndarray) -> np.ndarray:
    """Combine the cells of each window that lie inside the map: down the rows, then along the columns."""
    for axis, count in enumerate(window.positions(source)):
        stride, pad, size = window.stride[axis], window.pads[axis], source.shape[axis]
        first = np.maximum(np.arange(count) * stride - pad, 0)
        result = values.take(first, axis + 1)
        cells, results = values.swapaxes(0, axis + 1), result.swapaxes(0, axis + 1)
        for tap in range(1, window.kernel[axis]):
            # The windows in which this tap is inside the map, and is not the first cell that is.
            start, stop = max(0, (pad - tap) // stride + 1), min(count, (size - 1 + pad - tap) // stride + 1)
            if start < stop:
                taken = cells[start * stride + tap - pad :: stride][: stop - start]
                combine(results[start:stop], taken, out=results[start:stop])
        values = result
    return values


def _integer_type(magnitude: int) -> type:
    return np.int32 if magnitude < 1 << 31 else np.int64


def _average(stage: Pool, source: Map) -> Step:
    cells = _slide(np.add, stage.window, source, np.ones((1, source.rows, source.columns, 1), np.int64))
    dtype = _integer_type(int(cells.max()) << (source.format.width + stage.extra_bits + 2))
    cells = cells.astype(dtype)

    def step(values: np.ndarray) -> np.ndarray:
        sums = _slide(np.add, stage.window, source, values.astype(dtype, copy=False))
        return ((sums << (stage.extra_bits + 1)) + cells) // (2 * cells)

    return step


def _requantise(stage: Requantise, source: Map) -> Step:
    reach = (int(np.abs(stage.multiplier).max(initial=1)) << source.format.width) + int(
        np.abs(stage.offset).max()
    )
    dtype = _integer_type(max(reach, -stage.low, stage.high, 1 << stage.shift))
    # A whole row of constants gives numpy a long inner loop.
    multiplier: np.ndarray = np.tile(stage.multiplier.astype(dtype), (source.columns, 1))
    offset: np.ndarray = np.tile(stage.offset.astype(dtype), (source.columns, 1))

    def step(values: np.ndarray) -> np.ndarray:
        result: np.ndarray = values.astype(dtype)
        result *= multiplier
        result += offset
        if stage.ties_to_even:
            result[result & ((1 << stage.shift) - 1) == 0] &= ~(1 << stage.shift)
        result >>= stage.shift
        return result.clip(stage.low, stage.high, out=result)

    return step


def _activation(stage: Activation, codes: Format) -> Step:
    width = codes.width + (not codes.signed)

    def unit(values: np.ndarray) -> np.ndarray:
        return twin(stage.function, values.astype(np.int64), width, stage.in_frac, stage.out_frac, stage.q)

    if width > _TABLE_BITS:
        return unit
    table = unit(np.arange(codes.min, codes.max + 1)).astype(np.int32)
    return lambda values: table.take(values.astype(np.intp) - codes.min)
