import numpy as np
import onnx
import pytest

import squash
from support.onnx_models import Net


@pytest.fixture(scope="session")
def images():
    return np.random.default_rng(0).integers(0, 256, (20, 3, 3, 3), np.uint8)


@pytest.fixture(scope="session")
def compiled(tmp_path_factory, images):
    """Compiles a small network of 24-bit pixels and five outputs, with any further options."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("board")
    net = Net(1, 3, 3, 3)
    net.add("Flatten")
    net.add("Gemm", rng.normal(0, 0.3, (5, 27)), transB=1)
    onnx.save(net.proto(), folder / "net.onnx")

    def compile_with(**options):
        out = tmp_path_factory.mktemp("design") / "d"
        return squash.compile(folder / "net.onnx", out, images, scale=1 / 255, **options)

    return compile_with


@pytest.fixture(scope="session")
def design(compiled):
    return compiled(clocks_per_frame=200, bits=3)
