"""What is proved, and at which sizes."""

from dataclasses import dataclass

import numpy as np

from squash_model import rtl, units
from squash_model.graph import Window
from squash_model.ops.add import Add
from squash_model.ops.depth_to_space import DepthToSpace
from squash_model.ops.mul import Mul
from squash_model.ops.resize import Resize
from squash_model.rtl import Bits
from squash_tb.cases import (
    board_cases,
    branch_cases,
    layer_cases,
    move_cases,
    packed_cases,
    stream_cases,
    unit_cases,
)
from squash_tb.cases.case import StreamCase, seeded
from squash_tb.cases.layer_cases import grid
from squash_tb.dut import Dut
from squash_tb.harness import Bus
from squash_tb.primitives import with_primitives

from .prover import EQUIVALENCE, INDUCTION, PROPERTIES, REACHABILITY, under_proof

# What a proof says of the values: right for any, right for the frames that it replays, or nothing.
ANY_DATA, FIXED_FRAMES, CONTROL_ONLY = "any data", "fixed frames", "control only"
_FRAMES = 2
_WIDE_INPUT = 24


@dataclass(frozen=True)
class Proof:
    name: str
    top: Dut
    data: str = ANY_DATA
    prover: str | None = None  # in place of the one that usually suits such data

    @property
    def engine(self) -> str:
        return self.prover or (INDUCTION if self.data == ANY_DATA else REACHABILITY)


def _table(bus: Bus, codes: np.ndarray, last: np.ndarray) -> Bits:
    """{tlast, tdata} of each beat, the first lowest."""
    words = [int.from_bytes(word.tobytes(), "little") % (1 << bus.width) for word in bus.pack(codes)]
    beats = [word | int(end) << bus.width for word, end in zip(words, last, strict=True)]
    return Bits(
        sum(beat << n * (bus.width + 1) for n, beat in enumerate(beats)), len(beats) * (bus.width + 1)
    )


def in_order(case: StreamCase, capacity: int, latency: int) -> Proof:
    """For any data. The case has one lane, and its model works on each code alone."""
    bits = np.arange(2 << case.source.width)
    codes = case.source.unpack((bits % (1 << case.source.width)).astype(np.uint8)[:, None])
    last = bits >> case.source.width if case.dut.has_port("m_axis_tlast") else np.zeros_like(bits)
    parameters: rtl.Parameters = {
        "IN_W": case.source.width,
        "OUT_W": case.sink.width,
        "CAPACITY": capacity,
        "PATIENCE": latency,
        "MAPPING": _table(case.sink, case.model(codes), last),
    }
    return Proof(case.name, under_proof(case.dut, "sq_prove_order", parameters))


def in_sequence(case: StreamCase, patience: int = 20, data: str = FIXED_FRAMES) -> Proof:
    """For two frames of seeded data, repeated for ever."""
    traffic = case.whole(case.draw(seeded(case.name), _FRAMES))
    out_beats = traffic.expected[0].size // case.sink.lanes
    expected = traffic.expected if data == FIXED_FRAMES else np.zeros_like(traffic.expected)
    out_last = case.out_last(traffic)
    if not case.dut.has_port("m_axis_tlast"):
        out_last[:] = False
    parameters: rtl.Parameters = {
        "IN_W": case.source.width,
        "OUT_W": case.sink.width,
        "FRAMES": _FRAMES,
        "IN_BEATS": len(traffic.last) // _FRAMES,
        "OUT_BEATS": out_beats,
        "PATIENCE": patience,
        "VALUES": int(data == FIXED_FRAMES),
        "INPUTS": _table(case.source, traffic.codes, traffic.last),
        "OUTPUTS": _table(case.sink, expected, out_last),
    }
    return Proof(case.name, under_proof(case.dut, "sq_prove_sequence", parameters), data)


def _standalone(top: str, module: str, parameters: rtl.Parameters) -> Dut:
    return Dut(top, parameters, [PROPERTIES / f"{top}.sv", *rtl.sources(module)])


def monotonic(function: str, out_frac: int = 12, q: int = 4) -> Proof:
    level = f"-q{q}" if units.FUNCTIONS[function].has_q else ""
    parameters = {"IN_W": _WIDE_INPUT, "IN_FRAC": _WIDE_INPUT - 4, "OUT_FRAC": out_frac, "Q": q}
    top = _standalone("sq_prove_monotonic", "sq_activation", {"FUNCTION": function, **parameters})
    return Proof(f"monotonic-{function}{level}-{out_frac}", top)


def same_adder(*widths: int) -> Proof:
    top = _standalone(
        "sq_prove_add3", "sq_add3", dict(zip(("A_W", "B_W", "C_W", "Y_W"), widths, strict=True))
    )
    return Proof("add3-xc7-" + "-".join(map(str, widths)), with_primitives(top, "xc7"))


def plain_sum(*widths: int) -> Proof:
    parameters = dict(zip(("A_W", "B_W", "C_W", "D_W", "Y_W"), widths, strict=True))
    return Proof("add4-" + "-".join(map(str, widths)), _standalone("sq_prove_add4", "sq_add4", parameters))


def _streams() -> list[Proof]:
    return [
        in_order(stream_cases.register_slice(2), capacity=2, latency=1),
        in_order(stream_cases.fifo(2, 1), capacity=1, latency=1),
        *(in_order(stream_cases.fifo(2, depth), capacity=depth + 1, latency=2) for depth in (2, 3, 4, 5)),
        in_order(unit_cases.unit_case("relu", 3, 1, 2, pipeline=0), capacity=1, latency=1),
        in_order(unit_cases.unit_case("shift_tanh", 4, 2, 2), capacity=2, latency=2),
        *(
            in_order(unit_cases.unit_case(name, 4, 1, 4, pipeline=0), capacity=1, latency=1)
            for name, unit in units.FUNCTIONS.items()
            if not unit.monotonic
        ),
        in_order(unit_cases.unit_case("gelu", 4, 2, 3), capacity=7, latency=7),
        in_order(unit_cases.unit_case("silu", 6, 4, 7, pipeline=0), capacity=1, latency=1),
        *(in_sequence(stream_cases.reduce(2, 3, adds)) for adds in (False, True)),
        in_sequence(unit_cases.iterative_case(3, 1, 2, derivative=False, pipeline=0, beats=2)),
        *(in_sequence(stream_cases.gearbox(*lanes)) for lanes in ((3, 1), (1, 3))),
        *(in_sequence(stream_cases.repack(*sizes)) for sizes in ((3, 2, 6), (2, 3, 6))),
        in_sequence(stream_cases.frame_in(3)),
        in_sequence(stream_cases.frame_out(3)),
    ]


def _layers() -> list[Proof]:
    cases = [
        layer_cases.window("window", grid(2, 3, 1, 1), Window((2, 2), pads=(0, 1, 1, 0))),
        layer_cases.window("window-3x3", grid(3, 3, 1, 1), Window((3, 3), pads=(1, 1, 1, 1))),
        layer_cases.window("window-strided-planes", grid(3, 2, 2, 1), Window((2, 1), (2, 1), (1, 0, 0, 0))),
        layer_cases.window("window-enlarged", grid(1, 2, 1, 2), Window((2, 2), pads=(1, 1, 1, 1))),
        layer_cases.window("window-small-map", grid(1, 2, 1, 2), Window((2, 2), pads=(0, 0, 1, 1))),
        layer_cases.pad("pad", grid(1, 2, 1, 2), (1, 1, 0, 1)),
        layer_cases.pool("max-pool", grid(2, 4, 1, 2), 1, Window((2, 2), (2, 2))),
        layer_cases.pool("max-pool-overlapping", grid(2, 3, 1, 2), 1, Window((2, 2), pads=(0, 1, 1, 0))),
        layer_cases.pool("mean-pool", grid(1, 3, 1, 2), 1, Window((1, 2), pads=(0, 0, 0, 1)), 0),
        layer_cases.pool("max-pool-few", grid(1, 4, 1, 2), 1, Window((1, 3))),
        layer_cases.pool("max-pool-sliding", grid(1, 4, 1, 2), 1, Window((1, 3)), sliding=(False, True)),
        layer_cases.pool("mean-pool-whole", grid(2, 1, 2, 1), 2, Window((2, 1)), 0, dividers=1),
        layer_cases.requantise("requantise", grid(1, 1, 2, 2), 1, -2, 1, dsps=0),
        layer_cases.serial_requantise(),
        layer_cases.constant("parallel", grid(1, 2, 1, 2), 1, Window((1, 2)), 1),
        layer_cases.constant("serial", grid(1, 2, 1, 2), 1, Window((1, 2)), 2),
        layer_cases.constant("serial-phases", grid(1, 1, 6, 1), 1, Window((1, 1)), 3),
        layer_cases.folded("folded", grid(2, 2, 1, 1), 1, Window((2, 2)), (1, 1), weight_width=2),
    ]
    return [in_sequence(case) for case in cases]


def _branches() -> list[Proof]:
    """Whole planned networks, so these prove that their FIFOs let no stalls deadlock them."""
    cases = [
        branch_cases.residual(grid(1, 3, 1, 1), Window((1, 2), pads=(0, 0, 0, 1)), Add("residual", (1, -2))),
        branch_cases.residual(grid(1, 2, 1, 1), Window((1, 2)), Mul("excite")),
        branch_cases.twice("concat", grid(1, 1, 1, 1)),
        branch_cases.lookup("lookup", grid(1, 1, 2, 1), 1, per_channel=True),
    ]
    return [in_sequence(case) for case in cases]


def _moves() -> list[Proof]:
    cases = [
        move_cases.enlarge(Resize("resize", (2, 2)), grid(2, 1, 1, 2), 1, ram_rows=2),
        move_cases.enlarge(DepthToSpace("depth-to-space", (2, 2)), grid(1, 1, 4, 1), 1, ram_rows=2),
        move_cases.crop("crop", grid(2, 3, 1, 2), (1, 1, 0, 0)),
        move_cases.argmax("argmax", grid(1, 1, 4, 2), 2),
    ]
    return [in_sequence(case) for case in cases]


def _boards() -> list[Proof]:
    return [
        in_sequence(board_cases.timers(256, beats=1), patience=70),
        Proof("uart", _standalone("sq_prove_uart", "sq_shell", {}), prover=REACHABILITY),
    ]


def _overlay() -> list[Proof]:
    rules = [PROPERTIES / f"sq_{name}.sv" for name in ("prove_overlay", "free_source", "stream_rules")]
    modules = rtl.sources("sq_overlay_loader", "sq_overlay_sequencer")
    control = Dut(
        "sq_prove_overlay", {}, [*rules, *(file for file in modules if file.stem != "sq_overlay_crc")]
    )
    products = _standalone("sq_prove_products", "sq_overlay_products", {})
    return [
        Proof("overlay-control", control, CONTROL_ONLY, INDUCTION),
        Proof("overlay-products-ice40", with_primitives(products, "ice40"), prover=EQUIVALENCE),
    ]


def _controls() -> list[Proof]:
    """With its values, this pipeline is too deep for the provers."""
    packed = packed_cases.packed("packed", grid(1, 2, 1, 1), 3, Window((1, 2)), (1, 1, 2), 1, weight_width=2)
    return [in_sequence(packed, patience=40, data=CONTROL_ONLY)]


def _units() -> list[Proof]:
    return [
        monotonic(name, q=q)
        for name, unit in units.FUNCTIONS.items()
        for q in ((1, 2, 3, 4) if unit.has_q else (4,))
        if unit.monotonic
    ]


def proofs() -> list[Proof]:
    return [
        *_streams(),
        *_boards(),
        *_layers(),
        *_branches(),
        *_moves(),
        *_controls(),
        *_overlay(),
        same_adder(3, 1, 2, 6),
        same_adder(6, 8, 7, 10),
        plain_sum(3, 3, 3, 3, 9),
        plain_sum(5, 4, 2, 1, 6),
        *_units(),
    ]
