"""How large an overlay is, and the size that each board's FPGA gets."""

from dataclasses import asdict, dataclass
from typing import NamedTuple

from ..errors import SquashError
from ..plan.cost import Cost
from ..rtl import Parameter
from ..targets import Family

_VERSION = 1  # of the commands, as in sq_overlay.v
_MOST_COUNT_BITS = 12


@dataclass(frozen=True)
class Size:
    """The parameters of sq_overlay."""

    lanes: int
    memory: int  # bytes
    weight_rows: int
    entries: int
    table: int
    single_port: bool = False
    patience_w: int = 28
    family: str = "portable"

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {name.upper(): v if isinstance(v, str) else int(v) for name, v in asdict(self).items()}

    @property
    def rows(self) -> int:
        """Of the main memory."""
        return self.memory // self.lanes

    @property
    def offsets(self) -> int:
        """The walker's offsets wrap at this."""
        return 2 << (self.rows - 1).bit_length()

    @property
    def longest_loop(self) -> int:
        return min(self.offsets // 2, 1 << _MOST_COUNT_BITS)

    @property
    def signature(self) -> int:
        sizes = 31 * (self.lanes + 31 * (self.table + 31 * self.entries)) + 127 * self.weight_rows
        return _VERSION + sizes + self.memory

    def cost(self, family: Family, dsp: bool) -> Cost:
        """A rough estimate. Its rates are from Yosys, for 4 lanes on iCE40 and 8 on ECP5."""
        products = self.lanes**2
        stored = self.weight_rows * products + 16 * self.entries + self.table
        stored += 0 if self.single_port else self.memory
        block = max(words * (bits // 8) for words, bits in family.ram_shapes)
        dsps = products // 2 if self.family == "ice40" else products * dsp
        return Cost(2150 + (44 if dsps else 200) * products, 2050 + 60 * products, stored / block, dsps)


class Fit(NamedTuple):
    size: Size
    clock_mhz: float  # the highest that is tried for its bitstream


FITS = {
    "up5k": Fit(Size(4, 128 << 10, 512, 256, 2048, single_port=True, family="ice40"), 36),
    "lfe5u-85f": Fit(Size(8, 64 << 10, 4608, 3072, 4096), 75),
    "gw1nr-9": Fit(Size(4, 28 << 10, 512, 512, 2048), 36),
    "gw2ar-18": Fit(Size(4, 64 << 10, 512, 512, 4096), 72),
}


def fit_for(device: str) -> Fit:
    if device not in FITS:
        raise SquashError(f"there is no overlay for the {device}: there is one for {', '.join(FITS)}")
    return FITS[device]
