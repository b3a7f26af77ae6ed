"""Models from both of PyTorch's exporters give what PyTorch itself computes."""

import numpy as np
import pytest

from squash_model.errors import SquashError
from squash_model.onnx_import import load_model
from squash_model.quantise import quantise
from support.onnx_models import pixels, run

nn = pytest.importorskip("torch.nn")
torch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings("ignore")


class Apply(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


class Beside(nn.Module):
    """join(skip(x), layers(x))"""

    def __init__(self, join, *layers, skip=()):
        super().__init__()
        self.join, self.layers, self.skip = join, nn.Sequential(*layers), nn.Sequential(*skip)

    def forward(self, x):
        return self.join(self.skip(x), self.layers(x))


def conv_norm(inputs, outputs, kernel=3, stride=1, groups=1):
    return nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False), nn.BatchNorm2d(
        outputs
    )


def resnet():
    return [
        *(*conv_norm(3, 4), nn.ReLU(), nn.MaxPool2d(3, 1, 1)),
        *(Beside(torch.add, *conv_norm(4, 4), nn.ReLU(), *conv_norm(4, 4)), nn.ReLU()),
        Beside(
            torch.add, *conv_norm(4, 8, stride=2), nn.ReLU(), *conv_norm(8, 8), skip=conv_norm(4, 8, 1, 2)
        ),
        *(nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(8, 5)),
    ]


def mobilenet_v3():
    gate = nn.AdaptiveAvgPool2d(1), nn.Conv2d(12, 4, 1), nn.ReLU(), nn.Conv2d(4, 12, 1), nn.Hardsigmoid()
    inverted = *conv_norm(4, 12, 1), nn.Hardswish(), *conv_norm(12, 12, 5, groups=12), nn.Hardswish()
    return [
        *(*conv_norm(3, 4, stride=2), nn.Hardswish()),
        Beside(torch.add, *inverted, Beside(torch.mul, *gate), *conv_norm(12, 4, 1)),
        *(*conv_norm(4, 8, 1), nn.Hardswish(), nn.AdaptiveAvgPool2d(1), nn.Flatten()),
        *(nn.Linear(8, 8), nn.Hardswish(), nn.Dropout(), nn.Linear(8, 5)),
    ]


def unet():
    def stack(a, b):
        return torch.cat([a, b], 1)

    bottom = Beside(
        stack, nn.MaxPool2d((2, 1)), *conv_norm(6, 4), nn.SiLU(), nn.Upsample(scale_factor=(2, 1))
    )
    middle = nn.MaxPool2d(2), *conv_norm(4, 6), nn.LeakyReLU(), bottom, nn.ConvTranspose2d(10, 4, 2, 2)
    return [
        *conv_norm(3, 4),
        nn.ReLU(),
        Beside(stack, *middle),
        *conv_norm(8, 4),
        nn.GELU(),
        nn.Conv2d(4, 2, 1),
    ]


NETWORKS = {
    "resnet": resnet,
    "mobilenet_v3": mobilenet_v3,
    "unet": unet,
    "activations": lambda: [
        *(nn.Conv2d(3, 8, 3, dilation=2), nn.PReLU(8), nn.PixelShuffle(2), nn.Conv2d(2, 4, 3), nn.Mish()),
        *(nn.Conv2d(4, 4, 1), nn.GELU("tanh"), nn.MaxPool2d(2), nn.Conv2d(4, 4, 1), nn.SELU()),
        *(nn.Conv2d(4, 4, 1), nn.Softplus(), nn.Flatten(2), nn.Conv1d(4, 3, 3), nn.ELU(), nn.Linear(61, 4)),
    ],
    "lenet": lambda: [
        *(nn.Conv2d(3, 4, 5, padding=2), nn.Tanh(), nn.AvgPool2d(2), nn.Conv2d(4, 6, 3), nn.Sigmoid()),
        *(nn.MaxPool2d(2, ceil_mode=True), Apply(lambda x: x.view(x.size(0), -1)), nn.Dropout()),
        *(nn.Linear(36, 8), nn.ReLU(), nn.BatchNorm1d(8), nn.Linear(8, 5, bias=False), nn.LogSoftmax(1)),
    ],
    "modern": lambda: [
        *(nn.ZeroPad2d((1, 0, 2, 1)), nn.Conv2d(3, 6, 3, 2, bias=False), nn.BatchNorm2d(6), nn.ReLU6()),
        *(nn.Conv2d(6, 6, (2, 3), padding="same"), nn.ReLU(), nn.BatchNorm2d(6), nn.MaxPool2d(3, 2, 1)),
        *(nn.AvgPool2d(3, 1, 1), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(6, 5), nn.Softmax(1)),
    ],
    "functional": lambda: [
        Apply(lambda x: (x - torch.tensor([0.4, 0.5, 0.6]).view(1, 3, 1, 1)) / 0.25),
        *(nn.Conv2d(3, 4, 3, padding=1), nn.Hardtanh(), nn.AvgPool2d(2, 2, 1, True, count_include_pad=False)),
        *(nn.Flatten(), nn.BatchNorm1d(4 * 7 * 8), nn.Linear(4 * 7 * 8, 5)),
    ],
    "ceiling": lambda: [
        *(nn.Conv2d(3, 4, 2), nn.MaxPool2d(2, 2, 1, ceil_mode=True)),
        *(Apply(lambda x: x.permute(0, 2, 3, 1).flatten(1)), nn.Linear(6 * 7 * 4, 5)),
    ],
    "mean": lambda: [
        nn.Conv2d(3, 5, 3),
        nn.ReLU(),
        Apply(lambda x: x.mean((2, 3), keepdim=True).squeeze(3).squeeze(2)),
    ],
}


def export(layers, path, dynamo, symbolic_batch):
    network = nn.Sequential(*layers).eval()
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d):
            for values in (layer.weight, layer.bias, layer.running_mean):
                nn.init.normal_(values)
    options = {}
    if symbolic_batch:
        options = {"dynamic_shapes": ({0: "N"},)} if dynamo else {"dynamic_axes": {"x": {0: "N"}}}
    torch.onnx.export(
        network, (torch.zeros(2, 3, 12, 14),), path, input_names=["x"], dynamo=dynamo, **options
    )
    return network


@pytest.mark.parametrize("symbolic_batch", [False, True], ids=["fixed", "symbolic"])
@pytest.mark.parametrize("dynamo", [False, True], ids=["torchscript", "dynamo"])
@pytest.mark.parametrize("name", NETWORKS)
def test_export(name, dynamo, symbolic_batch, tmp_path):
    torch.manual_seed(0)
    network = export(NETWORKS[name](), tmp_path / "m.onnx", dynamo, symbolic_batch)
    model = load_model(tmp_path / "m.onnx")
    images = pixels(np.random.default_rng(0), model, 33)
    result = quantise(model, [images], bits=16, scale=1 / 255)
    truth = network(torch.tensor(images).permute(0, 3, 1, 2).contiguous() / 255).detach().numpy()
    np.testing.assert_allclose(run(result, images), truth, rtol=0, atol=5e-4 * np.abs(truth).max())


@pytest.mark.parametrize("dynamo", [False, True], ids=["torchscript", "dynamo"])
def test_unsupported_layers_are_all_named(dynamo, tmp_path):
    export(
        [nn.MaxPool2d(2, dilation=2), nn.Conv2d(3, 2, 3), nn.Upsample(scale_factor=2, mode="bilinear")],
        tmp_path / "m.onnx",
        dynamo,
        False,
    )
    with pytest.raises(SquashError, match=r"(?s)2 of the model's nodes.*dilations.*mode = 'linear'"):
        load_model(tmp_path / "m.onnx")
