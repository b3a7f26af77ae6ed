"""A core in the harness: the instance that joins it to sq_core_stream, and runs of it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from squash_model.fixed import QFormat

from ..dut import VERILOG, Dut
from ..harness import Bus, Result, prepare, stream
from ..launcher import Options, SimulationError
from .ports import Wiring, active_low
from .source import Source

FIXED, STREAM, SINGLE = range(3)  # as in sq_core_stream.sv
PATIENCE = 20_000  # clocks
MAX_LATENCY = 10_000
_DRAIN = 300  # clocks
_SIGNALS = {
    "x": "x",
    "y": "y",
    "clock": "clk",
    "out_ready": "1'b1",
    "in_valid": "in_valid",
    "start": "in_valid",
}


@dataclass(frozen=True)
class Drive:
    """How to feed a core, and when to take its output."""

    mode: int = FIXED
    latency: int = 0
    hold: int = 1
    reset_flipped: bool = False  # The reset's polarity is not what its name suggests.


@dataclass(frozen=True)
class Core:
    source: Source
    wiring: Wiring
    input: QFormat
    output: QFormat

    @cached_property
    def dut(self) -> Dut:
        wiring, connections = self.wiring, dict(self.wiring.ties)
        for port, role in wiring.roles.items():
            if role in ("reset", "enable"):
                level = "reset" if role == "reset" else "1'b1"
                connections[port] = f"~{level}" if active_low(port) else level
            else:
                connections[port] = _SIGNALS.get(role, f"its_{role}")
        answer = wiring.port("done", "out_valid")
        lines = [
            "wire its_done, its_out_valid, its_in_ready, its_busy;",
            self.instance(connections),
            f"assign in_ready = {'its_in_ready' if wiring.port('in_ready') else 1};",
            f"assign busy = {'its_busy' if wiring.port('busy') else 0};",
            f"assign out_valid = {connections[answer] if answer else '~busy'};",
        ]
        adapter = VERILOG / "sq_core_stream.sv"
        texts = {name: self._with_keywords(name, text) for name, text in self.source.texts.items()}
        texts["core.vh"] = "\n".join(lines) + "\n"
        widths = {"IN_W": self.input.width, "OUT_W": self.output.width}
        return Dut(adapter.stem, widths, [adapter], texts, self.source.defines)

    def instance(self, connections: Mapping[str, str]) -> str:
        """The core with its parameters. Escaped names spell any identifier."""
        source = self.source
        values = ", ".join(f".\\{name} ({value})" for name, value in source.parameters.items())
        ports = ", ".join(f".\\{port.name} ({connections.get(port.name, '')})" for port in source.ports)
        return f"\\{source.top} {f'#({values})' if values else ''} core ({ports});"

    @property
    def buses(self) -> tuple[Bus, Bus]:
        return Bus(self.input, 1, self.input.step), Bus(self.output, 1, self.output.step)

    def prepare(self, options: Options) -> None:
        prepare(self.dut, *self.buses, replace(options, waves=False))

    def play(self, codes: np.ndarray, drive: Drive, options: Options) -> Result:
        """One output for each of `codes`. In the result, `last` marks those with an X or Z."""
        settings = {**vars(drive), "pulse": bool(self.wiring.port("start"))}
        options = replace(
            options, plusargs=tuple(f"+{name}={int(value)}" for name, value in settings.items())
        )
        return stream(self.dut, *self.buses, codes, options, patience=PATIENCE, drain=_DRAIN)

    def follows_x(self, codes: np.ndarray, outputs: np.ndarray, drive: Drive, options: Options) -> np.ndarray:
        """Which `outputs` of a Verilator run change when it puts other bits in the place of each X."""
        try:
            return (
                self.play(codes, drive, replace(options, x_as=1, diagnose=False, waves=False)).codes[:, 0]
                != outputs
            )
        except SimulationError:  # Its handshake is among them.
            return np.ones(len(codes), bool)

    def _with_keywords(self, name: str, text: str) -> str:
        if self.source.old_keywords and re.search(r"\.s?v$", name):
            return f'`begin_keywords "1364-2005"\n`line 1 "{name}" 0\n{text}\n`end_keywords\n'
        return text
