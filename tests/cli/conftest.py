import numpy as np
import onnx
import pytest

from squash.cli import main
from support.onnx_models import Net


@pytest.fixture
def squash(capsys, tmp_path, monkeypatch):
    """Runs the command in an empty folder, and returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def tiny(squash):
    """Saves tiny.onnx and its images in that folder, and returns the command that compiles them into d/."""
    rng = np.random.default_rng(0)
    net = Net(1, 2, 6, 7)
    net.add(
        "Conv",
        rng.normal(0, 0.3, (4, 2, 3, 3)),
        rng.normal(0, 0.1, 4),
        pads=[1, 1, 1, 1],
        name='*/ `x "<b>\n',
    )
    net.add("Tanh")
    net.add("MaxPool", kernel_shape=[2, 2], strides=[2, 2])
    net.add("Flatten")
    net.add("Gemm", rng.normal(0, 0.3, (5, 36)), transB=1)
    net.add("Softmax")
    onnx.save(net.proto(), "tiny.onnx")
    np.save("images.npy", rng.integers(0, 256, (12, 2, 6, 7), np.uint8))
    return [
        "compile",
        "tiny.onnx",
        "-o",
        "d",
        "--calibrate",
        "images.npy",
        "--scale",
        "1/255",
        "--mean",
        "0.4,0.55",
    ]
