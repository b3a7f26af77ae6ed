"""The network under training. A quantised one passes integer codes from layer to layer, as the RTL does."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .recipes import IN_FRAC, KERNEL, MAX_WEIGHT, MULTIPLIER_BITS, OUT_FRAC, Recipe

MAX_CODE = (1 << OUT_FRAC) - 1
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
        codes, half = (x * 2**IN_FRAC).round_(), 2 ** (IN_FRAC - 1)
        twice = codes.clamp(-half, half).add_(codes.clamp_(-3 * half, 3 * half))
        return twice.mul_(2.0 ** (OUT_FRAC - IN_FRAC - 1)).round_().clamp_(-MAX_CODE, MAX_CODE)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        (x,) = ctx.saved_tensors
        return torch.ops.aten.tanh_backward(gradient, x.tanh()).mul_(2**OUT_FRAC)


class Layer(nn.Module):
    """A convolution with its max pool, or a dense layer if `padding` is None; then batch norm and activation.

    The gain is positive, so the pool can come first, and the rest runs on a quarter of the values.
    """

    multiplier: Tensor
    shift: Tensor

    def __init__(self, inputs: int, outputs: int, padding: int | None, recipe: Recipe) -> None:
        super().__init__()
        self.padding, self.recipe = padding, recipe
        taps = 1 if padding is None else KERNEL**2
        self.weight = nn.Parameter(functional.normalize(torch.randn(outputs, taps * inputs)))
        self.log_gain = nn.Parameter(torch.zeros(outputs))
        # Starting on the lower knee makes a tanh respond to few inputs, as a ReLU does.
        self.bias = nn.Parameter(torch.full((outputs,), 0.0 if recipe.activation == "relu" else -1.0))
        self.norm = (nn.BatchNorm1d if padding is None else nn.BatchNorm2d)(outputs, affine=False)
        self.register_buffer("multiplier", torch.zeros(outputs))
        self.register_buffer("shift", torch.tensor(0))

    @property
    def folded(self) -> bool:
        return bool(self.multiplier.any())

    def weights(self) -> Tensor:
        """[outputs, channels, rows, columns] or [outputs, inputs]; integers if the recipe is quantised."""
        weights = self.weight * (self.recipe.density / self.weight.abs().mean(1, keepdim=True))
        if self.recipe.quantised:
            weights = rounded(weights.clamp(-MAX_WEIGHT, MAX_WEIGHT))
        if self.padding is None:
            return weights
        return weights.view(len(weights), KERNEL, KERNEL, -1).permute(0, 3, 1, 2)

    def scale_and_bias(self) -> tuple[Tensor, Tensor]:
        """The activation's input is sum x scale + bias. Once folded, no rounding of it can meet a tie."""
        if not self.folded:
            scale = self.log_gain.exp() / (self.norm.running_var + self.norm.eps).sqrt()
            return scale, self.bias - scale * self.norm.running_mean
        unit = 2.0 ** -(int(self.shift) + IN_FRAC)
        scale = self.multiplier * unit
        return scale, rounded(self.bias / scale - self.norm.running_mean) * scale + unit / 2

    @torch.no_grad()
    def fold(self) -> None:
        """Fix the weights, and turn the batch norm into the hardware's multipliers and one shift."""
        gains = self.scale_and_bias()[0] * 2**IN_FRAC
        self.shift.fill_(math.floor(math.log2((2**MULTIPLIER_BITS - 1) / gains.max())))
        self.multiplier.copy_((gains * 2.0 ** int(self.shift)).round().clamp(min=1))

    def forward(self, x: Tensor) -> Tensor:
        weights = self.weights().detach() if self.folded else self.weights()
        if self.padding is None:
            sums = functional.linear(x.flatten(1), weights)
        else:
            sums = functional.max_pool2d(functional.conv2d(x, weights, padding=self.padding), 2)
        if self.training and not self.folded:
            norm = self.norm
            x = functional.batch_norm(
                sums, norm.running_mean, norm.running_var, self.log_gain.exp(), self.bias, True, norm.momentum
            )
        else:
            scale, bias = (each.view(-1, *[1] * (sums.ndim - 2)) for each in self.scale_and_bias())
            x = sums * scale + bias
        if self.recipe.quantised:
            return ShiftTanh.apply(x)
        return getattr(torch, self.recipe.activation)(x)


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
        scale = step / 2**OUT_FRAC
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
        self.recipe = recipe
        self.register_buffer("mean", mean.round().view(1, -1, 1, 1))  # whole, so that padding is a pixel code
        architecture = recipe.architecture
        layers, width = [], architecture.shape[2]
        for channels, padding in architecture.convolutions:
            layers.append(Layer(width, channels, padding, recipe))
            width = channels
        width *= math.prod(architecture.final_map())
        for neurons in architecture.hidden:
            layers.append(Layer(width, neurons, None, recipe))
            width = neurons
        self.layers = layers
        self.chain = nn.Sequential(*layers)
        self.classifier = Classifier(width, classes, recipe)

    def forward(self, pixels: Tensor) -> Tensor:
        return self.classifier(self.chain(pixels - self.mean))
