"""Lattice iCE40. A flip-flop takes a whole cell, unless it follows a LUT of its own."""

from .records import Device, EngineRates, Family, Rates, Router, Synthesis

FAMILY = Family(
    "ice40",
    lut_inputs=4,
    ram_shapes=((256, 16), (512, 8), (1024, 4), (2048, 2)),
    multiplier=(16, 16),
    usable=0.9,
    rates=Rates(
        adder=1.0,
        comparator=1.0,
        accumulator=0,
        pair=1.7,
        product=2.3,
        block_ram_price=64,
        least_dsp_bits=11,
        dsp_registers=1.7,
        dsp_adds=True,
        flip_flop_cells=0.6,
    ),
    engine=EngineRates(direct=1.28, counted=1.8, phased=2.08, result_bit=2.2),
    synthesis=Synthesis(
        "synth_ice40",
        cells={
            "luts": {"SB_LUT4": 1},
            "flip_flops": {"SB_DFF*": 1},
            "block_rams": {"SB_RAM40_4K*": 1},
            "dsps": {"SB_MAC16": 1},
            "free": {"SB_CARRY": 1},
        },
        with_dsp=" -dsp",
        without_dsp="",
        cell_models="ice40/cells_sim.v",
    ),
    router=Router("+/ice40/cells_sim.v", "pcf", "--asc", "icepack", ".bin", reference="hx8k"),
)


def _part(name: str, cells: int, block_rams: int, dsps: int, packages: str) -> Device:
    spellings = tuple((package.removesuffix("tr"), package) for package in packages.split())
    return Device(name, FAMILY, cells, cells, block_rams, dsps, name, spellings)


DEVICES = (
    _part("hx1k", 1280, 16, 0, "tq144 vq100 cb132"),
    _part("hx4k", 3520, 20, 0, "tq144 cb132 bg121"),
    _part("hx8k", 7680, 32, 0, "ct256 cm225 cb132 bg121"),
    _part("lp1k", 1280, 16, 0, "cm81 cm36 cm49 cm121 cb81 cb121 qn84 swg16tr"),
    _part("lp8k", 7680, 32, 0, "cm81 cm121 cm225"),
    _part("up3k", 2800, 20, 4, "uwg30"),
    _part("up5k", 5280, 30, 8, "sg48 uwg30"),
)
