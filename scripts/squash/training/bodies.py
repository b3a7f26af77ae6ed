"""The kinds of network that are tried for a part. Each is given its width and its sparsity later."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from .architecture import Architecture, LayerShape, Shape

WIDTHS = (2, 4, 6, 8, 12, 16, 20, 24, 32, 40, 48)  # of the first layer
MOST_KEPT = 0.7  # of a layer's weights. The rest are nearer to zero than to 1, 2 or 4.
_STRIDED_FROM = 12  # pixels on a side
_MOST_POSITIONS = 16  # that the classifier reads. A larger map is pooled whole.


class Body(NamedTuple):
    """Stages of 3x3 layers that each end in a pool, and a last layer on what is left."""

    doubled: int  # stages after the first that have two layers
    least_width: int  # below which a shallower body makes better use of the logic
    strided: bool = False  # whether the first layer is 5x5, on every other pixel

    @property
    def widths(self) -> list[int]:
        return [width for width in WIDTHS if width >= self.least_width]

    def layers(self, shape: Shape, width: int) -> tuple[LayerShape, ...]:
        layers = [LayerShape(width, 5, stride=2, valid=True, pool="p")] if self.strided else []
        stage, final_side = len(layers), 6 if self.strided else 4
        while max(sides := _sides(shape, layers)) > final_side and min(sides) > 1:
            layer = LayerShape(width * min(2**stage, 4), 3)
            layers += [layer] if 1 <= stage <= self.doubled else []
            layers.append(replace(layer, pool="p"))
            stage += 1
        last = LayerShape(width * min(2 ** max(stage, 1), 4), 3, valid=min(sides) >= 3)
        rows, columns, _ = Architecture(shape, (*layers, last)).geometry[-1].result
        return *layers, replace(last, pool="g" if rows * columns > _MOST_POSITIONS else "")


def bodies(shape: Shape) -> Iterator[Body]:
    """The deepest first."""
    yield from (Body(doubled=2, least_width=20), Body(doubled=1, least_width=12))
    if min(_sides(shape, [])) >= _STRIDED_FROM:
        yield from (Body(doubled=0, least_width=8), Body(doubled=0, least_width=2, strided=True))
    else:
        yield Body(doubled=0, least_width=2)


def _sides(shape: Shape, layers: list[LayerShape]) -> list[int]:
    """What the layers leave of each side that they slide along."""
    left = Architecture(shape, tuple(layers)).geometry[-1].result if layers else shape
    return [size for size, side in zip(left, shape[:2], strict=False) if side > 1] or [1]


def pruned(architecture: Architecture, share: float, whole: frozenset[int] = frozenset()) -> Architecture:
    """Keep about this share of all the weights, and more of a small layer's. The layers `whole` keep all."""
    sizes = [
        layer.outputs * each.inputs
        for layer, each in zip(architecture.layers, architecture.geometry, strict=True)
    ]
    gain = share * sum(sizes) / sum(size**0.6 for size in sizes)
    layers = (
        replace(
            layer,
            kept=None
            if number in whole
            else max(int(min(gain * size**0.6, MOST_KEPT * size)), layer.outputs),
        )
        for number, (layer, size) in enumerate(zip(architecture.layers, sizes, strict=True))
    )
    return replace(architecture, layers=tuple(layers))
