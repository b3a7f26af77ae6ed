"""The largest model that squash takes. Each limit is far beyond what an FPGA holds."""

from ..errors import SquashError

FILE_BYTES = 1 << 30  # with the external data
NODES = 10_000
WEIGHTS = 1 << 26  # in all the constants together
TENSOR_VALUES = 1 << 27  # in one tensor, with any fixed batch
SIDE = 1 << 16  # rows, columns or channels of a map; the length of a kernel, a stride or a pad
OLDEST_OPSET = 7


def require(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise SquashError(f"the model is too large: {amount:,} {what}, and the limit is {limit:,}")
