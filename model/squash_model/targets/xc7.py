"""AMD 7 series. Block RAMs are counted in 36 kbit, and each has two halves."""

from collections.abc import Iterable

from .records import Cell, Device, EngineRates, Family, LutRam, Rates, Synthesis


def _route_throughs(cells: Iterable[Cell]) -> int:
    """A CARRY4's select input comes only from the LUT beside it, so each needs a LUT of its own."""
    lut_outputs: set[str] = set()
    selects: list[str] = []
    for kind, nets in cells:
        if kind == "CARRY4":
            selects += [net for pin, net in nets.items() if pin.startswith("S[")]
        elif kind.startswith("LUT") or kind == "INV":
            lut_outputs.update(net for pin, net in nets.items() if pin in ("O", "O6"))
    return len(selects) - len(lut_outputs.intersection(selects))


FAMILY = Family(
    "xc7",
    lut_inputs=6,
    ram_shapes=((512, 36), (1024, 18), (2048, 9), (4096, 4), (8192, 2), (16384, 1)),
    ram_share=0.5,
    multiplier=(25, 18),
    usable=0.83,
    has_leaves=True,
    rates=Rates(
        adder=1.0,
        comparator=0.7,
        accumulator=1,
        pair=2.2,
        product=1.75,
        block_ram_price=129,
        lut_rams=(LutRam(32, 6, 4, 8), LutRam(64, 3, 4, 8)),
        rom_bits=64,
        shift_registers=True,
        least_dsp_bits=9,
        dsp_registers=0,
        adder_after_dsp=0.3,
        dsp_adds=True,
        rows_in_adders=True,
    ),
    engine=EngineRates(
        direct=1.02, counted=1.03, phased=1.06, result_bit=1.2, slice_bit=1.0, four_slots=0.76, slots=4
    ),
    synthesis=Synthesis(
        "synth_xilinx -family xc7 -nowidelut -noiopad -flatten",
        cells={
            "luts": {
                **dict.fromkeys(["LUT[1-6]", "LUT6_2", "INV", "SRL16E", "SRLC16E", "SRLC32E"], 1),
                **dict.fromkeys(["RAM32X1S", "RAM64X1S"], 1),
                **dict.fromkeys(["RAM32X1D", "RAM64X1D", "RAM128X1S"], 2),
                **dict.fromkeys(["RAM32M", "RAM64M", "RAM128X1D", "RAM256X1S"], 4),
            },
            "flip_flops": {"FD[RSCP]E": 1},
            "block_rams": {"RAMB36E1": 1, "RAMB18E1": 0.5},
            "dsps": {"DSP48E1": 1},
            "free": {"CARRY4": 1, "MUXF[78]": 1, "BUFG": 1},
        },
        block_ram=True,
        route_throughs=_route_throughs,
        cell_models="xilinx/cells_sim.v",
        models_block_ram=False,
    ),
)

DEVICES = (
    Device("xc7a35t", FAMILY, 20800, 41600, 50, 90),
    Device("xc7a100t", FAMILY, 63400, 126800, 135, 240),
    Device("xc7a200t", FAMILY, 134600, 269200, 365, 740),
    Device("xc7s50", FAMILY, 32600, 65200, 75, 120),
    Device("xc7k325t", FAMILY, 203800, 407600, 445, 840),
    Device("xc7z010", FAMILY, 17600, 35200, 60, 80),
    Device("xc7z020", FAMILY, 53200, 106400, 140, 220),
)
