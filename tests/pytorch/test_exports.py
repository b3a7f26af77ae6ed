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


NETWORKS = {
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
    for layer in layers:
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
        [nn.Conv2d(3, 6, 3, groups=3), nn.LeakyReLU(), nn.Conv2d(6, 2, 3), nn.ELU()],
        tmp_path / "m.onnx",
        dynamo,
        False,
    )
    with pytest.raises(SquashError, match=r"(?s)3 of the model's nodes.*group = 3.*LeakyRelu.*Elu"):
        load_model(tmp_path / "m.onnx")
