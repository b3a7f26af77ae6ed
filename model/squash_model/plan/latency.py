"""A lone frame's way through a plan, with nothing held up by a full buffer."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from .block import Block
from .glue import Stream, lag
from .pace import Steps


class Leg(NamedTuple):
    """A stage on the longest path."""

    stage: int
    port: int  # by which the path enters it
    share: float  # of its clocks a frame that lie on the path


class _Passage(NamedTuple):
    steps: Steps
    arrivals: list[np.ndarray]  # of each input's pixels
    ends: np.ndarray


def latency(stages: Sequence[Block], streams: Sequence[Stream]) -> int:
    """Clocks from the first beat in to the last beat out."""
    (last,) = deque(_passages(stages, streams), maxlen=1)
    return round(last.ends[-1])


def longest_path(stages: Sequence[Block], streams: Sequence[Stream], clocks: Sequence[float]) -> list[Leg]:
    """From the last stage back to the first, if each took these `clocks` a frame in place of its own."""
    passages = list(_passages(stages, streams, clocks))
    legs, stage, pixel = [], len(stages) - 1, len(passages[-1].ends) - 1
    while stage:
        steps, arrivals, _ = passages[stage]
        last = int(steps.gives[pixel])
        needs = np.searchsorted(steps.takes, np.arange(min(last + 1, len(steps.clocks))), "right").clip(min=1)
        begun = np.cumsum(steps.clocks) - steps.clocks
        first = int(np.argmax(reduce(np.maximum, arrivals)[needs - 1] - begun[: len(needs)]))
        pixels = [min(int(needs[first]), len(each)) - 1 for each in arrivals]
        port = int(np.argmax([each[index] for each, index in zip(arrivals, pixels, strict=True)]))
        on_path = steps.clocks.take(np.arange(first, last + 1), mode="wrap").sum()
        legs.append(Leg(stage, port, on_path / steps.clocks.sum()))
        stage, pixel = [each.source for each in streams if each.sink == stage][port], pixels[port]
    return [*legs, Leg(0, 0, (pixel + 1) / stages[0].clocks)]


def _passages(
    stages: Sequence[Block], streams: Sequence[Stream], clocks: Sequence[float] | None = None
) -> Iterator[_Passage]:
    last_reader = {stream.source: stream.sink for stream in streams}
    times = {0: np.arange(1.0, stages[0].clocks + 1)}
    yield _Passage(stages[0].steps(), [], times[0][:1])
    for sink, stage in enumerate(stages[1:], 1):
        steps, arrivals = stage.result_steps(), []
        if clocks is not None:
            steps = replace(steps, clocks=steps.clocks * (clocks[sink] / steps.clocks.sum()))
        for stream, port in zip((each for each in streams if each.sink == sink), stage.inputs, strict=True):
            arrival = times[stream.source] + lag(stages[stream.source].output, port, stream.depth)
            if clocks is None and port.beats > stages[stream.source].output.beats:
                arrival = Steps.one_for_one(len(arrival), port.beats).starts(arrival, np.inf)
            arrivals.append(arrival)
        ends = steps.alone(reduce(np.maximum, arrivals)) + stage.latency
        times = {value: each for value, each in times.items() if last_reader[value] > sink} | {sink: ends}
        yield _Passage(steps, arrivals, ends)
