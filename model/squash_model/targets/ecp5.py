"""Lattice ECP5."""

from .records import Device, EngineRates, Family, LutRam, Rates, Router, Synthesis

FAMILY = Family(
    "ecp5",
    lut_inputs=4,
    ram_shapes=((512, 36), (1024, 18), (2048, 9), (4096, 4), (8192, 2), (16384, 1)),
    multiplier=(18, 18),
    rates=Rates(
        adder=1.08,
        comparator=1.1,
        accumulator=1,
        pair=2.55,
        product=2.45,
        block_ram_price=128,
        lut_rams=(LutRam(16, 4, 6, 4),),
    ),
    engine=EngineRates(direct=1.15, counted=1.87, phased=2.17, result_bit=2.2),
    synthesis=Synthesis(
        "synth_ecp5 -nowidelut",
        cells={
            "luts": {"LUT4": 1, "CCU2C": 2, "TRELLIS_DPR16X4": 6},
            "flip_flops": {"TRELLIS_FF": 1},
            "block_rams": {"DP16KD": 1, "PDPW16KD": 1},
            "dsps": {"MULT18X18D": 1},
            "free": {"PFUMX": 1, "L6MUX21": 1},
        },
    ),
    router=Router(
        "+/lattice/cells_sim_ecp5.v +/lattice/cells_bb_ecp5.v",
        "lpf",
        "--textcfg",
        "ecppack",
        ".bit",
        reference="lfe5u-25f",
    ),
)

_PACKAGES = {"bg": "CABGA", "mg": "CSFBGA", "tg": "TQFP"}


def _part(series: str, size: int, cells: int, block_rams: int, dsps: int, packages: str) -> Device:
    return Device(
        f"lfe5{series}-{size}f",
        FAMILY,
        cells,
        cells,
        block_rams,
        dsps,
        nextpnr=f"{size}k" if series == "u" else f"{series}-{size}k",
        packages=tuple((package, _PACKAGES[package[:2]] + package[2:]) for package in packages.split()),
        grades=("8",) if series == "um5g" else ("6", "7", "8"),
        pattern=f"(?:lfe5)?{'u?' if series == 'u' else series}{size}(?:[kf]|$)",
    )


DEVICES = (
    _part("u", 12, 12096, 32, 28, "bg381 bg256 mg285 tg144"),
    _part("u", 25, 24288, 56, 28, "bg381 bg256 mg285 tg144"),
    _part("u", 45, 43848, 108, 72, "bg381 bg256 bg554 mg285 tg144"),
    _part("u", 85, 83640, 208, 156, "bg381 bg554 bg756 mg285"),
    _part("um", 45, 43848, 108, 72, "bg381 bg554 mg285"),
    _part("um", 85, 83640, 208, 156, "bg381 bg554 bg756 mg285"),
    _part("um5g", 45, 43848, 108, 72, "bg381 bg554 mg285"),
    _part("um5g", 85, 83640, 208, 156, "bg381 bg554 bg756 mg285"),
)
