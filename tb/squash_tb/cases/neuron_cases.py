"""Cases for sq_neuron. A frame is a short lesson that starts by loading the weights, so each stands alone."""

from functools import partial

import numpy as np

from squash_model.fixed import Format
from squash_model.units.neuron import INFER, LEARN, LOAD, READ, Neuron
from squash_tb.dut import Dut
from squash_tb.harness import Bus
from squash_tb.neuron import Script

from .case import StreamCase, hard_frames

_LESSON = (LOAD, LEARN, LEARN, INFER, READ, LEARN, READ)
_FRAMES = 160
_MOST_SETTLE_CLOCKS = 24  # from a packet's last input to its answer, with any units


def _beats_in(neuron: Neuron) -> list[int]:
    return [1 + {LOAD: neuron.inputs + 1, READ: 0}.get(command, neuron.inputs) for command in _LESSON]


def _draw(neuron: Neuron, rng: np.random.Generator, frames: int) -> np.ndarray:
    parts = []
    for command, beats in zip(_LESSON, _beats_in(neuron), strict=True):
        targets = rng.integers(-2, 3 << neuron.out_frac >> 1, (frames, 1)).clip(0, 1 << neuron.out_frac)
        parts.append(targets << 2 | command)  # Only LEARN may heed the target.
        codes = neuron.weight if command == LOAD else Format(neuron.in_w, signed=True)
        parts.append(rng.permutation(hard_frames(codes, (beats - 1,), rng, frames)))
    return np.concatenate(parts, axis=1)


def _answers(neuron: Neuron, frames: np.ndarray) -> np.ndarray:
    script = Script(neuron)
    for frame in frames:
        for command, packet in zip(_LESSON, np.split(frame, np.cumsum(_beats_in(neuron))), strict=False):
            if command == LOAD:
                script.load(packet[1:])
            elif command == LEARN:
                script.learn(packet[1:], int(packet[0]) >> 2)
            elif command == INFER:
                script.infer(packet[1:])
            else:
                script.read()
    return script.expected.reshape(len(frames), -1)


def neuron_case(neuron: Neuron) -> StreamCase:
    answers = tuple(neuron.inputs + 1 if command == READ else 1 for command in _LESSON if command != LOAD)
    passes = len(_LESSON) + _LESSON.count(LEARN)
    return StreamCase(
        f"neuron-{neuron.units}-{neuron.inputs}",
        Dut("sq_neuron", neuron.parameters),
        Bus(neuron.weight),
        Bus(neuron.weight),
        partial(_draw, neuron),
        partial(_answers, neuron),
        _FRAMES,
        clocks_per_frame=passes * (neuron.inputs + 2 + _MOST_SETTLE_CLOCKS),
        packets=answers,
    )


def directed() -> list[StreamCase]:
    return [
        neuron_case(Neuron(4, 4, 3, 8, 5, 5, 0, "precise")),
        neuron_case(Neuron(2, 3, 1, 8, 6, 4, 1, "cri", 1)),
    ]


def drawn(rng: np.random.Generator) -> StreamCase:
    inputs, in_width, out_frac, rate_shift, q = (
        int(n) for n in rng.integers([1, 2, 3, 0, 1], [20, 11, 14, 6, 5])
    )
    weight_width = int(rng.integers(max(out_frac + 3, in_width), 29))
    in_frac, weight_frac = int(rng.integers(in_width)), int(rng.integers(weight_width - 6, weight_width - 1))
    formats = in_width, in_frac, weight_width, weight_frac, out_frac
    return neuron_case(Neuron(inputs, *formats, rate_shift, str(rng.choice(["precise", "cri"])), q))
