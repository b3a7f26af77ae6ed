"""Drives sq_neuron's packets through the RTL, beside its twin."""

from dataclasses import dataclass, field

import numpy as np

from squash_model.units.neuron import INFER, LEARN, LOAD, READ, Neuron, train_in_float

from .checker import first_mismatch
from .dut import Dut
from .harness import NO_STALLS, Bus, Result, Stalls, stream
from .options import Options


@dataclass
class Script:
    """Packets for a neuron, and the answers that its twin gives."""

    neuron: Neuron
    packets: list[np.ndarray] = field(default_factory=list)
    answers: list[np.ndarray] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.weights = np.zeros(self.neuron.inputs + 1, np.int64)

    def load(self, weights: np.ndarray) -> None:
        self.packets.append(np.append(LOAD, weights))
        self.weights = weights

    def read(self) -> None:
        self.packets.append(np.array([READ]))
        self.answers.append(self.weights)

    def infer(self, x: np.ndarray) -> None:
        self.packets.append(np.append(INFER, x))
        self.answers.append(self.neuron.infer(self.weights, x[None]))

    def learn(self, x: np.ndarray, target: int) -> None:
        self.packets.append(np.append(target << 2 | LEARN, x))
        y, self.weights = self.neuron.learn(self.weights, x, target)
        self.answers.append(np.array([y]))

    @property
    def expected(self) -> np.ndarray:
        return np.concatenate(self.answers)

    def play(self, options: Options, stalls: Stalls = NO_STALLS, reset_at: int = 0) -> Result:
        """What the RTL answers."""
        neuron, beats = self.neuron, sum(map(len, self.answers))
        return stream(
            Dut("sq_neuron", neuron.parameters),
            Bus(neuron.weight, scale=2.0**-neuron.in_frac),
            Bus(neuron.weight, scale=2.0**-neuron.out_frac),
            np.concatenate(self.packets),
            options,
            out_beats=beats,
            stalls=stalls,
            patience=2000 + neuron.inputs,
            reset_at=reset_at,
        )


@dataclass(frozen=True)
class Lesson:
    """How a neuron did on a two-class task."""

    accuracy: float  # of the RTL's own outputs on the test samples
    float_accuracy: float  # of the same neuron in floating point
    values: int  # outputs and weights compared with the twin
    mismatches: int
    failure: str | None


def teach(
    neuron: Neuron,
    train: tuple[np.ndarray, np.ndarray],
    test: tuple[np.ndarray, np.ndarray],
    options: Options,
) -> Lesson:
    """One pass over `train`, reading all weights back after every step, and then `test`.

    Each is input codes [samples, inputs], and labels of 0 or 1.
    """
    script = Script(neuron)
    for x, label in zip(*train, strict=True):
        script.learn(x, int(label) << neuron.out_frac)
        script.read()
    for x in test[0]:
        script.infer(x)
    expected, actual = script.expected, script.play(options).codes[:, 0]
    decided = actual[-len(test[0]) :] >= 1 << (neuron.out_frac - 1)
    step = 2.0**-neuron.in_frac
    weights = train_in_float(train[0] * step, train[1], 2.0**-neuron.rate_shift)
    float_decided = test[0] * step @ weights[:-1] + weights[-1] >= 0
    failure = first_mismatch(expected, actual)
    return Lesson(
        float(np.mean(decided == test[1])),
        float(np.mean(float_decided == test[1])),
        len(actual),
        int((expected != actual).sum()),
        failure and options.explain(f"sq_neuron: {failure}"),
    )
