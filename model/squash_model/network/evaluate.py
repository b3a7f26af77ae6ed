"""The bit-exact value of a network, and of each of its nodes."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ..cores import jobs
from ..errors import SquashError
from ..graph import Graph, Map

_GROUP_VALUES = 1 << 18  # of the largest map, over the frames that go through the nodes together
_WORKING_VALUES = 1 << 25  # the same, over all the threads


def evaluate(network: Graph, codes: np.ndarray) -> np.ndarray:
    """The output codes, int64 [frames, rows, columns, channels], for input codes of that layout."""
    return _run(network, codes, [len(network.nodes)])[0]


def trace(network: Graph, codes: np.ndarray) -> list[np.ndarray]:
    """Every node's output codes, in order."""
    return _run(network, codes, range(1, len(network.maps)))


def _run(network: Graph, codes: np.ndarray, wanted: Sequence[int]) -> list[np.ndarray]:
    """The codes of the `wanted` values."""
    codes, source = np.asarray(codes), network.input
    if codes.shape[1:] != source.shape or codes.dtype.kind not in "iu":
        raise SquashError(
            f"the network takes integer codes of shape {('N', *source.shape)}, "
            f"not {codes.dtype} of shape {codes.shape}"
        )
    if codes.size and not source.format.min <= int(codes.min()) <= int(codes.max()) <= source.format.max:
        raise SquashError(f"the network's input codes lie in {source.format.min}..{source.format.max}")
    results = {value: np.empty((len(codes), *network.maps[value].shape), np.int64) for value in wanted}

    def run_group(part: slice) -> None:
        for value, frames in enumerate(network.values(codes[part])):
            if value in results:
                results[value][part] = frames

    in_groups(run_group, len(codes), network.maps)
    return list(results.values())


def in_groups(work: Callable[[slice], None], frames: int, maps: Sequence[Map]) -> None:
    """Do the work on small groups of frames side by side, so that each group's `maps` stay in the cache."""
    largest = max(each.size for each in maps)
    size = max(1, _GROUP_VALUES // largest)
    parts = [slice(start, min(start + size, frames)) for start in range(0, frames, size)]
    for part in parts[:1]:  # This makes the kernels, which the threads then share.
        work(part)
    with ThreadPoolExecutor(min(jobs(), max(1, _WORKING_VALUES // largest))) as pool:
        list(pool.map(work, parts[1:]))
