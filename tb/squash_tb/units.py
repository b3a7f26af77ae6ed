"""Sweeps activation units through the RTL, and judges their outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from squash_model import rtl, units
from squash_model.fixed import Format

from .checker import first_mismatch
from .dut import VERILOG, Dut
from .harness import NO_STALLS, Bus, Stalls, stream
from .launcher import Options, SimulationError

_BANK = VERILOG / "sq_unit_bank.v"
_BANK_SETTING_BYTES = 29


@dataclass(frozen=True)
class Unit:
    """An activation unit with its parameters."""

    function: str
    in_width: int = 16
    in_frac: int = 12
    out_frac: int = 12
    q: int = 4
    pipeline: int = 1

    def __post_init__(self) -> None:
        units.check_format(self.function, self.in_width, self.in_frac, self.out_frac, self.q)

    def __str__(self) -> str:
        return f"sq_{self.function} ({', '.join(f'{name}={n}' for name, n in self.parameters.items())})"

    @property
    def parameters(self) -> dict[str, int]:
        level = {"Q": self.q} if units.FUNCTIONS[self.function].has_q else {}
        formats = {"IN_W": self.in_width, "IN_FRAC": self.in_frac, "OUT_FRAC": self.out_frac}
        return {**formats, **level, "PIPELINE": self.pipeline}

    @property
    def input(self) -> Format:
        return Format(self.in_width, signed=True)

    @property
    def output(self) -> Format:
        return units.describe(self.function).output_format(self.in_width, self.in_frac, self.out_frac)

    @property
    def ceiling(self) -> float:
        """The value just above y's range."""
        return (self.output.max + 1) * 2.0**-self.out_frac

    def bare(self) -> Dut:
        """The unit's own module, with ports clk, ce, x and y."""
        return Dut(f"sq_{self.function}", self.parameters)

    def wrapped(self, lanes: int = 1, sources: Sequence[Path] | None = None) -> tuple[Dut, Bus, Bus]:
        """The unit behind AXI4-Stream, with its two buses."""
        return (
            Dut(
                "sq_activation_axis", {"FUNCTION": self.function, **self.parameters, "LANES": lanes}, sources
            ),
            Bus(self.input, lanes, 2.0**-self.in_frac),
            Bus(self.output, lanes, 2.0**-self.out_frac),
        )

    def every_code(self) -> np.ndarray:
        return np.arange(self.input.min, self.input.max + 1)

    def twin(self, codes: np.ndarray) -> np.ndarray:
        return units.twin(self.function, codes, self.in_width, self.in_frac, self.out_frac, self.q)


@dataclass(frozen=True)
class Sweep:
    """What a unit's RTL gave for some input codes."""

    unit: Unit
    codes: np.ndarray
    outputs: np.ndarray

    @property
    def x(self) -> np.ndarray:
        return self.codes * 2.0**-self.unit.in_frac

    @property
    def y(self) -> np.ndarray:
        return self.outputs * 2.0**-self.unit.out_frac

    @property
    def error(self) -> np.ndarray:
        """Against the true function, as far as the output's range can follow it."""
        return self.y - np.minimum(units.exact(self.unit.function, self.x), self.unit.ceiling)

    def faults(self) -> tuple[int, str | None]:
        """How many samples differ from the twin or break a promise, and the first of them in words.

        The promises are checked too because a twin reads the same tables as its hardware.
        """
        unit, promise = self.unit, units.FUNCTIONS[self.unit.function]
        expected = unit.twin(self.codes)
        if mismatch := first_mismatch(expected, self.outputs, self.codes):
            return int((expected != self.outputs).sum()), f"{unit}: {mismatch}"
        ideal = np.minimum(units.algorithm(unit.function, self.x, unit.q), unit.ceiling) * 2.0**unit.out_frac
        blur = np.floor(4 * np.spacing(np.abs(ideal)))  # 0, unless y has more bits than a float
        order = np.argsort(self.codes, kind="stable")
        too_far = np.flatnonzero(np.abs(self.outputs - ideal) > promise.steps + blur)
        backwards = order[1:][(np.diff(self.outputs[order]) < 0) & promise.monotonic]
        for bad, what in ((too_far, f"over {promise.steps} steps out"), (backwards, "a step backwards")):
            if len(bad):
                at = bad[0]
                where = f"input {self.codes[at]} gives {self.outputs[at]}, ideally {ideal[at]:.2f}"
                return len(bad), f"{unit}: {len(bad)} samples are {what}; {where}"
        return 0, None

    def check(self, options: Options) -> None:
        """Raise, with the seed and the replay command, on any fault."""
        if failure := self.faults()[1]:
            raise SimulationError(options.explain(failure))


def sweep(
    unit: Unit,
    options: Options,
    codes: np.ndarray | None = None,
    *,
    sources: Sequence[Path] | None = None,
    stalls: Stalls = NO_STALLS,
) -> Sweep:
    """Stream `codes`, by default all, through sq_activation_axis as the library or `sources` has it."""
    codes = unit.every_code() if codes is None else codes
    result = stream(*unit.wrapped(sources=sources), codes, options, stalls=stalls)
    return Sweep(unit, codes, result.codes[:, 0])


def sweep_together(
    bank: Sequence[Unit], options: Options, codes: np.ndarray | None = None, *, stalls: Stalls = NO_STALLS
) -> list[Sweep]:
    """Sweep many units in one build. `codes` suit the widest input; the others read their low bits."""
    widest = max(bank, key=lambda unit: unit.in_width)
    codes = widest.every_code() if codes is None else codes
    lane = Format(max(unit.output.width for unit in bank), signed=False)
    settings = b"".join(
        (u.function.encode() + bytes([u.in_width, u.in_frac, u.out_frac, u.q, u.pipeline])).rjust(
            _BANK_SETTING_BYTES, b"\0"
        )
        for u in reversed(bank)
    )
    parameters: rtl.Parameters = {
        "UNITS": len(bank),
        "IN_W": widest.in_width,
        "OUT_W": lane.width,
        "SETTINGS": rtl.Bits(int.from_bytes(settings, "big"), 8 * len(settings)),
    }
    dut = Dut(_BANK.stem, parameters, [_BANK, *rtl.sources(used_by=[_BANK.read_text()])])
    source, sink = Bus(widest.input, 1, 2.0**-widest.in_frac), Bus(lane, len(bank), 2.0 ** (1 - lane.width))
    outputs = stream(dut, source, sink, codes, options, stalls=stalls).codes
    return [
        Sweep(u, _low_bits(codes, u.input), _low_bits(outputs[:, i], u.output)) for i, u in enumerate(bank)
    ]


def _low_bits(words: np.ndarray, codes: Format) -> np.ndarray:
    spare = 64 - codes.width
    return words << spare >> spare if codes.signed else words & codes.max


def sweep_iterative(
    samples: Sequence[tuple[Unit, np.ndarray]],
    options: Options,
    *,
    derivative: bool = True,
    stalls: Stalls = NO_STALLS,
) -> tuple[list[Sweep], int]:
    """Send each CRI unit's codes through one sq_cri_iterative, all shuffled together. Also counts the clocks.

    The units differ only in their function and level.
    """
    first = samples[0][0]
    choices = [(unit.function == "cri_derivative") << 2 | (unit.q - 1) for unit, _ in samples]
    mask = (1 << first.in_width) - 1
    beats = np.concatenate(
        [c << first.in_width | codes & mask for c, (_, codes) in zip(choices, samples, strict=True)]
    )
    order = np.random.default_rng(options.seed).permutation(len(beats))
    parameters = {name: value for name, value in first.parameters.items() if name != "Q"}
    dut = Dut("sq_cri_iterative", {**parameters, "DERIVATIVE": int(derivative)})
    source, sink = Bus(Format(first.in_width + 3, signed=False)), first.wrapped()[2]
    result = stream(dut, source, sink, beats[order], options, stalls=stalls)
    outputs = np.split(
        result.codes[np.argsort(order), 0], np.cumsum([len(codes) for _, codes in samples])[:-1]
    )
    return [Sweep(*sample, y) for sample, y in zip(samples, outputs, strict=True)], result.clocks
