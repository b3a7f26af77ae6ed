"""What a training run is made from: the papers' networks, the number formats and the settings of one run."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from squash_model.errors import SquashError

from .architecture import Architecture, Shape

MAX_WEIGHT = 7  # 4 bits, symmetric


class Codes(NamedTuple):
    """The formats round a 4-bit activation."""

    in_frac: int  # of the requantiser's result
    out_frac: int
    low: int
    high: int
    multiplier_bits: int  # of a layer's largest requantising multiplier


SHIFT_TANH, QUANTISED_RELU = "shift_tanh", "quantised_relu"
CODES = {SHIFT_TANH: Codes(5, 3, -7, 7, 6), QUANTISED_RELU: Codes(2, 2, 0, 15, 5)}
FLOAT_ACTIVATIONS = ("relu", "tanh", "sigmoid")


@dataclass(frozen=True)
class Augmentation:
    """The largest random change to a training image."""

    shift: int = 0  # pixels
    mirror: bool = False
    warp: float = 0.0  # added to each entry of the 2x2 identity matrix: turns, zooms and shears


class Preset(NamedTuple):
    shape: Shape
    layers: str
    augmentation: Augmentation
    settings: dict[str, Any]  # that differ from a Recipe's own


PRESETS = {
    "cnn3": Preset((32, 32, 3), "32x5p,32x5p,64x5p", Augmentation(shift=2, mirror=True), {}),
    "lenet5": Preset((28, 28, 1), "6x5p,16x5vp,120,84", Augmentation(shift=2, warp=0.15), {}),
}
# For layers that the user gives, or a budget chooses. Small sparse networks learn best with long steps.
OWN_NETWORK = PRESETS["cnn3"]._replace(
    settings={
        "activation": QUANTISED_RELU,
        "rate": 0.03,
        "norm_rate": 0.01,
        "classifier_rate": 0.01,
        "density": 2.0,
    }
)


@dataclass(frozen=True)
class Recipe:
    """With the images, this decides a run's result."""

    architecture: Architecture
    augmentation: Augmentation = Augmentation()
    activation: str = SHIFT_TANH
    epochs: int = 30
    seed: int = 0
    batch: int = 64
    rate: float = 0.01  # the first step's length, relative to the length of a channel's weights
    norm_rate: float = 0.003  # AdamW's, for the batch norms
    classifier_rate: float = 0.002
    density: float = 1.3  # the mean magnitude of the integer weights of a layer that is not pruned
    validation: float = 0.04  # the share of the images that is scored and never trained on
    bfloat16: bool = False  # for all but the exact epoch
    signed: bool = False  # whether the inputs are -128..127, which training sees with 128 added

    @property
    def quantised(self) -> bool:
        return self.activation in CODES

    def __post_init__(self) -> None:
        activations = *CODES, *FLOAT_ACTIVATIONS
        for holds, rule in (
            (self.activation in activations, f"activation must be one of {', '.join(activations)}"),
            (self.epochs >= 1 + self.quantised, f"epochs must be at least {1 + self.quantised}"),
            (0 <= self.seed < 2**63, "seed must be from 0 to 2^63 - 1"),
            (self.batch >= 2, "batch must be at least 2"),
            (0 < self.rate <= 1, "rate must be above 0 and at most 1"),
            (0.5 <= self.density <= 4, "density must be from 0.5 to 4"),
            (0 <= self.validation <= 0.5, "validation must be from 0 to 0.5"),
        ):
            if not holds:
                raise SquashError(rule)
