"""What a training run is made from: the networks, their number formats and the settings of one run."""

from dataclasses import dataclass

from squash_model.errors import SquashError

MAX_SIDE = 1024
KERNEL = 5
MAX_WEIGHT = 7  # 4 bits, symmetric
IN_FRAC = 5  # of an activation unit's 8-bit input
OUT_FRAC = 3  # of its output, which is 4 bits with the sign
MULTIPLIER_BITS = 6  # of a layer's largest requantising multiplier

HARDWARE_ACTIVATION = "shift_tanh"
FLOAT_ACTIVATIONS = ("relu", "tanh", "sigmoid")


@dataclass(frozen=True)
class Augmentation:
    """The largest random change to a training image."""

    shift: int = 0  # pixels
    mirror: bool = False
    warp: float = 0.0  # added to each entry of the 2x2 identity matrix: turns, zooms and shears


@dataclass(frozen=True)
class Architecture:
    """5x5 convolutions, each followed by a 2x2 max pool, then dense layers, then the classifier."""

    shape: tuple[int, int, int]  # rows, columns, channels
    convolutions: tuple[tuple[int, int], ...]  # channels, padding
    hidden: tuple[int, ...]
    augmentation: Augmentation

    def final_map(self) -> tuple[int, int]:
        """The rows and columns that are left after the last pool."""
        rows, columns, _ = self.shape
        for _, padding in self.convolutions:
            rows, columns = ((size + 2 * padding - KERNEL + 1) // 2 for size in (rows, columns))
        return rows, columns


ARCHITECTURES = {
    "cnn3": Architecture((32, 32, 3), ((32, 2), (32, 2), (64, 2)), (), Augmentation(shift=2, mirror=True)),
    "lenet5": Architecture((28, 28, 1), ((6, 2), (16, 0)), (120, 84), Augmentation(shift=2, warp=0.15)),
}


@dataclass(frozen=True)
class Recipe:
    """With the images, this decides a run's result."""

    architecture: Architecture
    activation: str = HARDWARE_ACTIVATION
    epochs: int = 30
    seed: int = 0
    batch: int = 64
    rate: float = 0.01  # the first step's length, relative to the length of a channel's weights
    density: float = 1.3  # the mean magnitude of the integer weights, which decides the logic's area
    validation: float = 0.04  # the share of the images that is scored and never trained on
    bfloat16: bool = False  # for all but the exact epoch

    @property
    def quantised(self) -> bool:
        return self.activation == HARDWARE_ACTIVATION

    def __post_init__(self) -> None:
        rows, columns, _ = self.architecture.shape
        for holds, rule in (
            (
                min(self.architecture.final_map()) >= 1,
                f"{rows}x{columns} is too small for this network's pools",
            ),
            (max(rows, columns) <= MAX_SIDE, f"the shape's sides must be at most {MAX_SIDE}"),
            (self.epochs >= 1 + self.quantised, f"epochs must be at least {1 + self.quantised}"),
            (0 <= self.seed < 2**63, "seed must be from 0 to 2^63 - 1"),
            (self.batch >= 2, "batch must be at least 2"),
            (0 < self.rate <= 1, "rate must be above 0 and at most 1"),
            (0.5 <= self.density <= 4, "density must be from 0.5 to 4"),
            (0 <= self.validation <= 0.5, "validation must be from 0 to 0.5"),
        ):
            if not holds:
                raise SquashError(rule)
