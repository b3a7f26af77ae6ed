"""Altera Cyclone V. Its LUTs are ALUTs, two to an ALM, and its DSPs are 18x18 multipliers."""

from .records import Device, EngineRates, Family, LutRam, Rates, Synthesis

FAMILY = Family(
    "cyclonev",
    lut_inputs=6,
    ram_shapes=((256, 40), (512, 20), (1024, 10), (2048, 5), (4096, 2), (8192, 1)),
    multiplier=(18, 18),
    rates=Rates(
        adder=1.1,
        comparator=1.1,
        accumulator=1,
        pair=2.55,
        product=1.9,
        block_ram_price=24,
        lut_rams=(LutRam(32, 1, 1, 1),),
    ),
    engine=EngineRates(direct=1.42, counted=1.78, phased=1.47, result_bit=2.2, merges_registers=False),
    synthesis=Synthesis(
        "synth_intel_alm -family cyclonev -noiopad -noclkbuf",
        cells={
            "luts": {"MISTRAL_ALUT*": 1, "MISTRAL_NOT": 1, "MISTRAL_MLAB": 1},
            "flip_flops": {"MISTRAL_FF": 1},
            "block_rams": {"MISTRAL_M10K": 1},
            "dsps": {"MISTRAL_MUL9X9": 1, "MISTRAL_MUL18X18": 1, "MISTRAL_MUL27X27": 2},
        },
    ),
)

DEVICES = (
    Device("5ceba4", FAMILY, 36960, 73920, 308, 132),
    Device("5csema5", FAMILY, 64140, 128280, 397, 174),
    Device("5cseba6", FAMILY, 83820, 167640, 553, 224),
    Device("5cgxfc9", FAMILY, 227120, 454240, 1220, 684),
)
