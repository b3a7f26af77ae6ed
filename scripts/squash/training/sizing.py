"""Chooses a network for a budget before training, by planning stand-ins that have random weights."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch

from squash_model.errors import SquashError
from squash_model.plan import Plan

from .architecture import PIXEL_BITS, Architecture
from .bodies import MOST_KEPT, WIDTHS, Body, bodies, pruned
from .budget import Budget, layers_in_ram
from .export import to_onnx
from .layers import Net
from .pruning import settle
from .recipes import Recipe

MARGIN = 0.04  # of the logic, for trained weights and for synthesis, which may both take more
SHARES = np.geomspace(0.22, MOST_KEPT, 64).tolist()  # of the weights that are kept. With fewer, narrow it.
_STEPS_IN_DEVIATION = 6  # of the narrowed pixels, or half as many for a strided body
_IMAGES = 8  # that set a stand-in's batch norms


class Sized(NamedTuple):
    architecture: Architecture
    plan: Plan


@dataclass(frozen=True)
class Sizer:
    """`recipe` gives the shape and the formats. Its layers are what is to be chosen."""

    budget: Budget
    recipe: Recipe
    classes: int
    deviation: float  # of the pixels, in the channel that varies least
    input_bits: int | None = None  # if the user has chosen them

    def given(self) -> Sized:
        """The recipe's own network, if it fits."""
        return self._accepted(self._planned(self.recipe.architecture), "this network")

    def best(self) -> Sized:
        """The deepest body that fits, as wide as it can be, and then with as many weights."""
        for body in bodies(self.recipe.architecture.shape):
            narrowest = self._sparsest(body, body.least_width)
            if self._fits(narrowest):
                break
        self._accepted(narrowest, "even the smallest network")
        return self._filled(self._largest(narrowest, body.widths, lambda width: self._sparsest(body, width)))

    def _largest[T](self, first: Sized, sizes: Sequence[T], make: Callable[[T], Sized]) -> Sized:
        """By bisection. `first` is of the first size, and fits."""
        low, high, best = 0, len(sizes), first
        while high - low > 1:
            tried = make(sizes[middle := (low + high + 1) // 2])
            low, high, best = (middle, high, tried) if self._fits(tried) else (low, middle, best)
        return best

    def _sparsest(self, body: Body, width: int) -> Sized:
        """A layer whose weights the planner puts in RAM keeps all of them."""
        shape = self.recipe.architecture.shape
        architecture = Architecture(shape, body.layers(shape, width), self._bits(body, width))
        plan = self.budget.plan(self._stand_in(pruned(architecture, SHARES[0])))
        return self._planned(pruned(architecture, SHARES[0], layers_in_ram(plan)))

    def _filled(self, sparsest: Sized) -> Sized:
        architecture = sparsest.architecture
        whole = frozenset(number for number, layer in enumerate(architecture.layers) if not layer.kept)
        if len(whole) == len(architecture.layers):
            return sparsest
        return self._largest(
            sparsest, SHARES, lambda share: self._planned(pruned(architecture, share, whole))
        )

    def _bits(self, body: Body, width: int) -> int:
        """Of each pixel. Only the widest network has logic to spare for bits that tell little."""
        if self.input_bits or width == WIDTHS[-1]:
            return self.input_bits or PIXEL_BITS
        step = self.deviation / _STEPS_IN_DEVIATION * (2 if body.strided else 1)
        return PIXEL_BITS - int(math.log2(max(step, 1)))

    def _planned(self, architecture: Architecture) -> Sized:
        return Sized(architecture, self.budget.plan(self._stand_in(architecture)))

    @torch.no_grad()
    def _stand_in(self, architecture: Architecture) -> bytes:
        torch.manual_seed(0)
        rows, columns, channels = architecture.shape
        net = Net(
            replace(self.recipe, architecture=architecture), torch.full((channels,), 128.0), self.classes
        )
        for layer in net.layers:
            layer.weight[0].abs_()  # One output with a single sign makes the sums as wide as they can be.
            settle(layer)
        net.fold([torch.randint(256, (_IMAGES, channels, rows, columns)).float()])
        return to_onnx(net)

    def _fits(self, sized: Sized) -> bool:
        return self.budget.holds(sized.plan, MARGIN)

    def _accepted(self, sized: Sized, name: str) -> Sized:
        if not self._fits(sized):
            raise SquashError(
                f"{name} does not fit {self.budget} with {MARGIN:.0%} to spare: {sized.architecture} needs "
                f"{self.budget.describe(sized.plan)}. Give more clocks, a larger device or a smaller --shape"
            )
        return sized
