"""Any number of images through a datapath's RTL, on all cores, in flat memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from tqdm import tqdm

from squash_model.errors import SquashError
from squash_model.graph import Map
from squash_model.images import Images
from squash_tb import tools
from squash_tb.frames import Datapath
from squash_tb.harness import NO_STALLS, Result, Stalls
from squash_tb.options import Options
from squash_tb.parallel import run_all

from .progress import working

_MOST_FRAMES = 250
_MOST_CLOCKS = {"verilator": 20_000_000, "icarus": 100_000}  # of one simulation: tens of seconds
_MOST_VALUES = 1 << 22
_RATE_FRAMES = 5
_RATE_CLOCKS = 3000  # A frame may leave a few dozen clocks late, and the next make up for it.
_LONG_FRAME = 1_000_000  # clocks, beside which the start-up of a stream is lost


@dataclass(frozen=True)
class Batch:
    first: int  # the index of its first image
    pixels: np.ndarray
    codes: np.ndarray  # that came out of the RTL
    options: Options | None  # with the command that replays just this batch, if it was simulated


def choose(images: Images, first: int, limit: int | None) -> Images:
    """At most `limit` images, from index `first` on."""
    if not 0 <= first < len(images) or (limit is not None and limit < 1):
        raise SquashError(f"first must be from 0 to {len(images) - 1}, and limit at least 1")
    if first == 0 and limit is None:
        return images
    return images.subset(range(first, min(first + (limit or len(images)), len(images))))


def batch_size(*maps: Map) -> int:
    """How many frames of these maps to hold in memory at once."""
    values = max(each.pixels * each.channels for each in maps)
    return max(1, min(_MOST_FRAMES, _MOST_VALUES // values))


def simulate(
    datapath: Datapath,
    images: Images,
    encode: Callable[[np.ndarray], np.ndarray],
    options: Options,
    stalls: Stalls = NO_STALLS,
    first: int = 0,
    cluster: str | None = None,
) -> Iterator[Batch]:
    """Yield the RTL's output, batch by batch. `first` is the index of images[0] in the user's whole set.

    `options.replay` may hold {first} and {limit}. A batch's stalls follow the seed and its first index.
    """
    encode(images.take([0]))  # Images that the design refuses should not wait for a build.
    size = min(
        batch_size(datapath.source, datapath.result),
        max(_MOST_CLOCKS[options.simulator] // datapath.latency, 2),
    )
    if not options.waves:
        size = min(size, max(-(-len(images) // tools.jobs()), 8))
    if not cluster:
        with working(f"Building {datapath.dut.module} for {options.simulator}"):
            datapath.prepare(options)

    def jobs() -> Iterator[tuple[int, np.ndarray, np.ndarray, Options]]:
        for start, pixels in zip(range(first, first + len(images), size), images.batches(size), strict=True):
            replay = options.replay.replace("{first}", str(start)).replace("{limit}", str(len(pixels)))
            label = options.label or datapath.dut.module
            label += "" if start == first else f"-{start}"
            yield start, pixels, encode(pixels), replace(options, replay=replay, label=label)

    with tqdm(desc="Simulating", total=len(images), unit="frame", leave=False, disable=None) as bar:
        for batch in run_all(partial(_run, datapath, stalls), jobs(), cluster=cluster):
            bar.update(len(batch.pixels))
            yield batch


def _run(datapath: Datapath, stalls: Stalls, job: tuple[int, np.ndarray, np.ndarray, Options]) -> Batch:
    start, pixels, codes, options = job
    return Batch(start, pixels, datapath.run(codes, options, stalls=stalls, variation=start).codes, options)


def measure_rate(datapath: Datapath, frame: np.ndarray, planned: int, options: Options) -> float:
    """Clocks a frame, with copies of `frame` back to back and no stalls."""
    copies = max(_RATE_FRAMES, _RATE_CLOCKS // planned) if datapath.latency < _LONG_FRAME else 3
    return _unstalled(datapath, np.repeat(frame[None], copies, axis=0), options, "rate").clocks_per_frame


def measure_latency(datapath: Datapath, frame: np.ndarray, options: Options) -> int:
    """Clocks from a lone frame's first beat in, which is on clock 1, to its last beat out."""
    return int(_unstalled(datapath, frame[None], options, "latency").frame_ends[0]) - 1


def _unstalled(datapath: Datapath, frames: np.ndarray, options: Options, purpose: str) -> Result:
    label = f"{options.label or datapath.dut.module}-{purpose}"
    replay = options.replay.replace("{first}", "0").replace("{limit}", "1")
    return datapath.run(frames, replace(options, label=label, replay=replay))
