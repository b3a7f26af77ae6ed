"""What squash knows of an FPGA family and of its devices."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..errors import SquashError
from .pll import Pll

Cell = tuple[str, dict[str, str]]  # of a netlist: its type, and the net on each pin


class LutRam(NamedTuple):
    words: int
    bits: int
    luts: int
    price: float  # to Yosys, in bits of flip-flops


@dataclass(frozen=True)
class Rates:
    """What each piece of logic takes after synthesis: LUTs for one bit, unless it says otherwise."""

    adder: float
    comparator: float
    accumulator: float  # beside its adder, to start each sum afresh
    pair: float  # of two rows of a multiplier written as shifts and adds
    product: float  # of one partial product, where a plain product finds no DSP block
    block_ram_price: float  # of the smallest block to Yosys, in bits of flip-flops
    lut_rams: tuple[LutRam, ...] = ()
    rom_bits: int = 16  # of a table in LUTs, that Yosys prices as one flip-flop
    shift_registers: bool = False  # whether a LUT can be one
    least_dsp_bits: int = 0  # narrower products stay in LUTs
    dsp_registers: float = 2.7  # flip-flops for each bit of a product, that stay outside a DSP block
    adder_after_dsp: float = 0.9  # the share of it that stays outside the block
    dsp_adds: bool = False  # whether a DSP block takes in the adder and the registers of a chain of products
    rows_in_adders: bool = False  # whether an adder's LUTs can also make a row of a product
    bare_carries: bool = False  # whether a carry chain's inputs have no LUT before them, to invert one
    flip_flop_cells: float = 0  # logic cells that a flip-flop takes for itself


@dataclass(frozen=True)
class EngineRates:
    """LUTs for each 6-input LUT in the graph of a constant-weight engine. See `squash bench fit`."""

    direct: float
    counted: float
    phased: float
    result_bit: float  # for each bit of the results
    slice_bit: float = 2.0  # in place of that, at one clock a result
    four_slots: float = 1.25  # what adders of four operands take, over what those of three do
    merges_registers: bool = True  # whether the registers of one input bit become one
    slots: int = 3  # operands in an adder: 4 where synthesis fits a full adder into a carry chain's LUTs


@dataclass(frozen=True)
class Synthesis:
    """How Yosys maps to the family, and how its cells are counted."""

    command: str
    cells: Mapping[str, Mapping[str, float]]  # for each resource, what a cell takes, by its type's pattern
    with_dsp: str = ""
    without_dsp: str = " -nodsp"
    block_ram: bool = False  # whether a lone module may use block RAM by default
    route_throughs: Callable[[Iterable[Cell]], int] | None = None  # LUTs that only placement would add
    cell_models: str | None = None  # for simulation, under Yosys's share/
    models_block_ram: bool = True


@dataclass(frozen=True)
class Router:
    """How nextpnr places and routes for the family. Its files are named `pins`, `routed` and `packed`."""

    program: str
    cell_files: str  # that declare the family's cells to Yosys
    part_options: Callable[[Device], list[str]]
    pins: str  # the kind of pin file
    pin_lines: str  # that put {port} on {pin}
    file_options: tuple[str, ...]  # to read the pins and write the routed design
    packer: Callable[[Device], list[str]]  # the command that makes a bitstream of that
    suffix: str  # a bitstream's
    reference: str | None  # the device on which the library's Fmax is measured, if any
    pll: Pll
    pads: tuple[str, ...] = ()  # Yosys commands for a top's ports, where nextpnr adds no buffers itself
    large_options: tuple[str, ...] = ()  # that give a large design a faster clock

    def pin_file(self, pins: Mapping[str, str]) -> str:
        return "".join(self.pin_lines.format(port=port, pin=pin) for port, pin in pins.items())


@dataclass(frozen=True, eq=False)
class Family:
    """All that differs between one architecture and another."""

    name: str
    lut_inputs: int
    ram_shapes: tuple[tuple[int, int], ...]  # words and bits of the smallest block, with two ports
    multiplier: tuple[int, int]  # the signed operand widths of one DSP multiplier
    rates: Rates
    engine: EngineRates
    synthesis: Synthesis
    router: Router | None = None
    ram_share: float = 1  # the smallest block's share of one counted block RAM
    usable: float = 0.75  # the share of the logic beyond which routing fails or slows the clock
    has_leaves: bool = False  # whether rtl/ has modules written in its primitives

    def block_rams(self, words: int, bits: int) -> float:
        """How many block RAMs a memory takes, in the best single shape."""
        return self.ram_share * min(
            -(-words // depth) * -(-bits // width) for depth, width in self.ram_shapes
        )


@dataclass(frozen=True)
class Device:
    """One part, with the resources that its data sheet gives. Its first package and grade are the default."""

    name: str
    family: Family = field(repr=False)
    luts: int
    flip_flops: int
    block_rams: int
    dsps: int
    nextpnr: str | None = None  # nextpnr's name for it
    packages: tuple[tuple[str, str], ...] = ()  # each as a part's number spells it, and as nextpnr does
    grades: tuple[str, ...] = ()  # of speed, where nextpnr tells them apart
    pattern: str | None = None  # of its spellings, in lower case and without dashes, if it has several
    pin_counts: tuple[tuple[str, int], ...] = ()  # for a design's ports, by nextpnr's name for the package
    spare_pins: tuple[str, ...] = ()  # a clock pin and two more, where nextpnr chooses none itself

    @property
    def package(self) -> str | None:
        return self.packages[0][1] if self.packages else None

    @property
    def grade(self) -> str | None:
        return self.grades[0] if self.grades else None

    def in_package(self, name: str) -> Device:
        """The device with that package as its only one."""
        for spellings in self.packages:
            if name.lower() in map(str.lower, spellings):
                return replace(self, packages=(spellings,))
        known = " or ".join(spellings[1] for spellings in self.packages)
        raise SquashError(f"this {self.name} comes in the package {known}, not {name!r}")
