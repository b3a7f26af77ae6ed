"""The network under training. A quantised one passes integer codes from layer to layer, as the RTL does."""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .architecture import PIXEL_BITS, Geometry, LayerShape
from .recipes import CODES, MAX_WEIGHT, QUANTISED_RELU, SHIFT_TANH, Recipe

TANH, RELU = CODES[SHIFT_TANH], CODES[QUANTISED_RELU]
STEEPEST = 4  # gain of a channel, over its layer's median. A channel that hardly varies asks for far more.
CLASSIFIER_DENSITY = 2  # roughly the mean magnitude of its integer weights


def with_gradient_of(smooth: Tensor, value: Tensor) -> Tensor:
    """Exactly `value` on the way forward, and `smooth` on the way back."""
    return value.detach() + (smooth - smooth.detach())


def rounded(x: Tensor) -> Tensor:
    return with_gradient_of(x, x.round())


class ShiftTanh(torch.autograd.Function):
    """The output code of sq_shift_tanh, for a real input. The gradient is that of the true tanh."""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        ctx.save_for_backward(x)
        codes, half = (x * 2**TANH.in_frac).round_(), 2 ** (TANH.in_frac - 1)
        twice = codes.clamp(-half, half).add_(codes.clamp_(-3 * half, 3 * half))
        return twice.mul_(2.0 ** (TANH.out_frac - TANH.in_frac - 1)).round_().clamp_(TANH.low, TANH.high)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        (x,) = ctx.saved_tensors
        return torch.ops.aten.tanh_backward(gradient, x.tanh()).mul_(2**TANH.out_frac)


class QuantisedRelu(torch.autograd.Function):
    """The requantiser's own clipping, for an input in codes. The gradient passes where it does not clip."""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        ctx.save_for_backward(x)
        return x.clamp(RELU.low, RELU.high).round_()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        (x,) = ctx.saved_tensors
        return torch.ops.aten.hardtanh_backward(gradient, x, RELU.low, RELU.high)


class Layer(nn.Module):
    """A convolution with its max pool, or a dense layer; then batch norm and activation.

    The gain is positive, so the pool can come first, and the rest runs on fewer values.
    """

    mask: Tensor  # 1 for each weight that is kept
    rounded: Tensor  # in a pruned layer, each weight that has its final value, and 0 for the others
    step: Tensor  # in a pruned layer, the size of each output's weight of 1
    multiplier: Tensor
    shift: Tensor

    def __init__(self, shape: LayerShape, geometry: Geometry, recipe: Recipe) -> None:
        super().__init__()
        self.shape, self.geometry, self.recipe, outputs = shape, geometry, recipe, shape.outputs
        self.weight = nn.Parameter(functional.normalize(torch.randn(outputs, geometry.inputs)))
        self.log_gain = nn.Parameter(torch.zeros(outputs))
        # Starting on the lower knee makes a tanh respond to few inputs, as a ReLU does.
        is_relu = recipe.activation in ("relu", QUANTISED_RELU)
        self.bias = nn.Parameter(torch.full((outputs,), 0.0 if is_relu else -1.0))
        self.norm = (nn.BatchNorm2d if shape.kernel else nn.BatchNorm1d)(outputs, affine=False)
        self.register_buffer("mask", torch.ones_like(self.weight))
        self.register_buffer("multiplier", torch.zeros(outputs))
        self.register_buffer("shift", torch.tensor(0))
        self.register_buffer("rounded", torch.zeros_like(self.weight))
        self.register_buffer("step", torch.ones(outputs, 1))
        self.regrows = True  # whether pruned weights get a gradient

    @property
    def folded(self) -> bool:
        return bool(self.multiplier.any())

    def free(self) -> Tensor:
        """1 for each weight that is kept and not yet rounded."""
        return self.mask * (self.rounded == 0)

    def matrix(self) -> Tensor:
        """The weights as [outputs, inputs]. With a quantised recipe they end as integers."""
        if self.shape.kept:
            weights = self.weight / self.step
            values = torch.where(self.rounded != 0, self.rounded, weights) * self.mask
            return with_gradient_of(weights if self.regrows else weights * self.free(), values)
        weights = self.weight * (self.recipe.density / self.weight.abs().mean(1, keepdim=True))
        return (
            rounded(weights.clamp(-MAX_WEIGHT, MAX_WEIGHT)) * self.mask if self.recipe.quantised else weights
        )

    def weights(self) -> Tensor:
        """The same as [outputs, channels, rows, columns], for a convolution."""
        if not self.shape.kernel:
            return self.matrix()
        return self.matrix().view(self.shape.outputs, *self.geometry.kernel, -1).permute(0, 3, 1, 2)

    def scale_and_bias(self) -> tuple[Tensor, Tensor]:
        """The activation's input is sum x scale + bias. Once folded, no rounding of it can meet a tie."""
        if not self.folded:
            scale = self.log_gain.exp() / (self.norm.running_var + self.norm.eps).sqrt()
            return scale, self.bias - scale * self.norm.running_mean
        unit = 2.0 ** -(int(self.shift) + CODES[self.recipe.activation].in_frac)
        scale = self.multiplier * unit
        return scale, rounded(self.bias / scale - self.norm.running_mean) * scale + unit / 2

    @torch.no_grad()
    def fold(self) -> None:
        """Fix the weights, and turn the batch norm into the hardware's multipliers and one shift."""
        codes = CODES[self.recipe.activation]
        gains, top = self.scale_and_bias()[0] * 2**codes.in_frac, 2**codes.multiplier_bits - 1
        steepest = min(gains.max(), STEEPEST * gains.median())
        self.shift.fill_(max(math.floor(math.log2(top / steepest)), 1))
        self.multiplier.copy_((gains * 2.0 ** int(self.shift)).round().clamp(1, top))

    def sums(self, x: Tensor) -> Tensor:
        weights, geometry = self.weights().detach() if self.folded else self.weights(), self.geometry
        if not self.shape.kernel:
            return functional.linear(x.flatten(1), weights)
        sums = functional.conv2d(x, weights, None, geometry.stride, geometry.padding)
        if not self.shape.pool:
            return sums
        return functional.max_pool2d(sums, sums.shape[2:] if self.shape.pool == "g" else geometry.pool)

    def forward(self, x: Tensor) -> Tensor:
        sums, activation = self.sums(x), self.recipe.activation
        unit = 2**RELU.in_frac if activation == QUANTISED_RELU else 1
        if self.training and not self.folded:
            norm, gain, bias = self.norm, self.log_gain.exp() * unit, self.bias * unit
            x = functional.batch_norm(
                sums, norm.running_mean, norm.running_var, gain, bias, True, norm.momentum
            )
        else:
            scale, bias = (unit * each.view(-1, *[1] * (sums.ndim - 2)) for each in self.scale_and_bias())
            x = sums * scale + bias
        if self.recipe.quantised:
            return (ShiftTanh if activation == SHIFT_TANH else QuantisedRelu).apply(x)
        return getattr(torch, activation)(x)


class Classifier(nn.Module):
    """The last dense layer. All classes share one scale, so the hardware compares plain sums.

    It learns on inputs less their running mean, which ends up in the bias.
    """

    centre: Tensor

    def __init__(self, inputs: int, classes: int, recipe: Recipe) -> None:
        super().__init__()
        self.quantised = recipe.quantised
        self.weight = nn.Parameter(torch.randn(classes, inputs) * 0.01)
        self.bias = nn.Parameter(torch.zeros(classes))
        self.register_buffer("centre", torch.zeros(inputs))

    def terms(self) -> tuple[Tensor, Tensor, float]:
        """Weights, bias and scale: the class scores are (weights . x + bias) x scale."""
        if not self.quantised:
            return self.weight, self.bias - self.weight @ self.centre, 1.0
        step = 2.0 ** round(math.log2(self.weight.detach().abs().mean() / CLASSIFIER_DENSITY))
        scale = step / 2**TANH.out_frac
        weights = rounded((self.weight / step).clamp(-MAX_WEIGHT, MAX_WEIGHT))
        return weights, rounded(self.bias / scale - weights @ self.centre), scale

    @torch.autocast("cpu", enabled=False)
    def forward(self, x: Tensor) -> Tensor:
        x = x.flatten(1).float()
        if self.training:
            self.centre.lerp_(x.detach().mean(0), 0.05)
        weights, bias, scale = self.terms()
        return functional.linear(x, weights, bias) * scale


class Net(nn.Module):
    """Raw pixels [images, channels, rows, columns] to class scores."""

    mean: Tensor

    def __init__(self, recipe: Recipe, mean: Tensor, classes: int) -> None:
        super().__init__()
        self.recipe, architecture = recipe, recipe.architecture
        self.input_step = 2 ** (PIXEL_BITS - architecture.input_bits)
        whole = self._narrowed(mean.round())  # so that padding is a pixel code
        self.register_buffer("mean", whole.view(1, -1, 1, 1))
        self.layers = [
            Layer(*each, recipe) for each in zip(architecture.layers, architecture.geometry, strict=True)
        ]
        self.chain = nn.Sequential(*self.layers)
        self.classifier = Classifier(math.prod(architecture.geometry[-1].result), classes, recipe)

    @torch.no_grad()
    def fold(self, batches: Iterable[Tensor]) -> None:
        """Set the batch norms to their mean over these images, and fold them."""
        self.train()
        for layer in self.layers:
            layer.multiplier.zero_()
        for count, batch in enumerate(batches, 1):
            for layer in self.layers:
                layer.norm.momentum = 1 / count
            self(batch)
        for layer in self.layers:
            layer.fold()

    def _narrowed(self, pixels: Tensor) -> Tensor:
        return (pixels / self.input_step).floor_()

    def forward(self, pixels: Tensor) -> Tensor:
        return self.classifier(self.chain(self._narrowed(pixels) - self.mean))
