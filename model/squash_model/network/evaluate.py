"""The bit-exact value of a network, and of each of its nodes."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ..cores import jobs
from ..errors import SquashError
from ..graph import Graph

GROUP_VALUES = 1 << 18  # of the largest map, over the frames that go through the nodes together


def evaluate(network: Graph, codes: np.ndarray) -> np.ndarray:
    """The output codes, int64 [frames, rows, columns, channels], for input codes of that layout."""
    return _run(network, codes, [len(network.nodes)])[0]


def trace(network: Graph, codes: np.ndarray) -> list[np.ndarray]:
    """Every node's output codes, in order."""
    return _run(network, codes, range(1, len(network.maps)))


def _run(network: Graph, codes: np.ndarray, wanted: Sequence[int]) -> list[np.ndarray]:
    """The codes of the `wanted` values. Small groups of frames run side by side, each in the cache."""
    codes, source = np.asarray(codes), network.input
    if codes.shape[1:] != source.shape or codes.dtype.kind not in "iu":
        raise SquashError(
            f"the network takes integer codes of shape {('N', *source.shape)}, "
            f"not {codes.dtype} of shape {codes.shape}"
        )
    if codes.size and not source.format.min <= int(codes.min()) <= int(codes.max()) <= source.format.max:
        raise SquashError(f"the network's input codes lie in {source.format.min}..{source.format.max}")
    results = {value: np.empty((len(codes), *network.maps[value].shape), np.int64) for value in wanted}
    size = max(1, GROUP_VALUES // max(each.size for each in network.maps))

    def run_group(start: int) -> None:
        for value, frames in enumerate(network.values(codes[start : start + size])):
            if value in results:
                results[value][start : start + size] = frames

    run_group(0)  # This also makes the kernels, which the threads then share.
    with ThreadPoolExecutor(jobs()) as pool:
        list(pool.map(run_group, range(size, len(codes), size)))
    return list(results.values())
