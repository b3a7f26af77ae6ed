"""How large an overlay is, and the size that each board's FPGA gets."""

from dataclasses import asdict, dataclass

from ..errors import SquashError
from ..rtl import Parameter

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


SIZES = {
    "up5k": Size(4, 128 << 10, 512, 256, 2048, single_port=True, family="ice40"),
    "lfe5u-85f": Size(8, 64 << 10, 4608, 3072, 4096),
}


def size_for(device: str) -> Size:
    if device not in SIZES:
        raise SquashError(f"there is no overlay for the {device}: there is one for {', '.join(SIZES)}")
    return SIZES[device]
