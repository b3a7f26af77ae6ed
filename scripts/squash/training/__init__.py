"""Training in the hardware's own arithmetic. PyTorch is imported only once a request has been checked."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from squash_model import targets
from squash_model.errors import SquashError

from .architecture import PIXEL_BITS, Architecture, Shape
from .budget import Budget
from .data import Labelled
from .recipes import CODES, OWN_NETWORK, PRESETS, Recipe


def train_model(
    images: Path | str,
    output: Path | str,
    *,
    labels: Path | str | None = None,
    test: Path | str | None = None,
    test_labels: Path | str | None = None,
    device: str | None = None,
    clocks_per_frame: int | None = None,
    network: str | None = None,
    input_bits: int | None = None,
    shape: Shape | None = None,
    fit: str = "resize",
    mirror: bool | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Train a classifier, save it as ONNX, and return the run's record. `settings` are a Recipe's fields."""
    if (device is None) != (clocks_per_frame is None):
        raise SquashError("give both --device and --clocks-per-frame, or neither")
    part, output = None if device is None else targets.device(device), Path(output)
    if output.is_dir() or output.suffix != ".onnx":
        raise SquashError(f"{output} must name a file that ends in .onnx")
    preset = PRESETS.get(network or ("" if part else "cnn3"), OWN_NETWORK._replace(layers=network or "1"))
    bits = PIXEL_BITS if input_bits is None else input_bits
    architecture = Architecture.parse(shape or preset.shape, preset.layers, bits)
    given = {name: value for name, value in settings.items() if value is not None}
    recipe = Recipe(architecture, preset.augmentation, **preset.settings | given)
    if part and not recipe.quantised:
        raise SquashError(
            f"{recipe.activation} is float: with --device, --activation is {' or '.join(CODES)}"
        )
    pixels = architecture.shape[0] * architecture.shape[1]
    if clocks_per_frame is not None and clocks_per_frame < pixels:
        raise SquashError(
            f"{clocks_per_frame} clocks a frame is too few: at a clock a pixel it takes at least {pixels}"
        )
    if find_spec("torch") is None:
        raise SquashError("training needs PyTorch: run pip install '.[train]' in squash's source folder")
    from .job import Job, train_and_save

    budget = Budget(part, clocks_per_frame) if part and clocks_per_frame else None
    scored = None if test is None else Labelled(test, test_labels)
    job = Job(Labelled(images, labels), scored, output, fit, mirror, budget, not network, input_bits)
    return train_and_save(recipe, job)
