import json
import shlex
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

import squash as api
from squash.bench.model import PUBLIC_MODELS
from squash_model.onnx_import import load_model
from support.onnx_models import pixels, random_model


def test_every_engine_gives_the_same_bits_near_onnxruntime(squash, tiny):
    squash(*tiny)
    for engine in ("model", "icarus", "verilator"):
        assert squash("run", "d", "--images", "images.npy", "--engine", engine, "-o", f"{engine}.npy")[0] == 0
    assert (
        Path("model.npy").read_bytes()
        == Path("icarus.npy").read_bytes()
        == Path("verilator.npy").read_bytes()
    )
    scaled = (np.load("images.npy") / 255 - np.array([0.4, 0.55]).reshape(2, 1, 1)).astype(np.float32)
    session = onnxruntime.InferenceSession("tiny.onnx")
    truth = np.concatenate(
        [session.run(None, {session.get_inputs()[0].name: image[None]})[0] for image in scaled]
    )
    np.testing.assert_allclose(np.load("model.npy"), truth, atol=0.01)
    assert np.array_equal(api.run("d", np.load("images.npy")), np.load("model.npy"))


def test_verify_scores_against_labels(squash, tiny):
    squash(*tiny)
    labels = api.run("d", "images.npy").argmax(1)
    labels[:3] = (labels[:3] + 1) % 5
    np.savetxt("labels.txt", labels, "%d")
    status, text, _ = squash("verify", "d", "--images", "images.npy", "--labels", "labels.txt", "--json")
    result = json.loads(text)
    assert (status, result["passed"], result["mismatches"], result["top1"]) == (0, True, 0, 0.75)
    assert 0 < result["mean_error"] < result["max_error"] < 0.01
    assert result["clocks_per_frame"] == pytest.approx(result["planned_clocks_per_frame"], rel=0.05)
    assert "PASS" in Path("build/verify/report.html").read_text().upper()


def test_broken_rtl_fails_verify_and_its_replay_fails_alike_with_waves(squash, tiny):
    squash(*tiny)
    source = Path("d/sq_pool_1d.v")
    source.write_text(source.read_text().replace("code > so_far", "code < so_far"))
    status, _, error = squash(
        "verify", "d", "--images", "images.npy", "--sim", "icarus", "--first", "9", "--seed", "4"
    )
    assert status == 1 and "the first bad sample is [9, " in error and "seed 4" in error
    status, _, again = squash(*shlex.split(error.partition("replay with waves: squash ")[2]))
    assert status == 1 and again.endswith(error[error.index("error: ") :])
    assert Path("build/verify/squash_top.fst").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "d", "--images", "wide.npy", "-o", "out.npy"], "shape (3, 2, 6, 8)"),
        (["run", "d", "--images", "images.npy", "-o", "images.npy"], "one of the inputs"),
        (["run", "d", "--images", "images.npy", "-o", "out.npy", "--engine", "vcs"], "unknown engine"),
        (["run", ".", "--images", "images.npy", "-o", "out.npy"], "not a design"),
        (["verify", "d", "--images", "images.npy", "--labels", "two.txt"], "12"),
        (["verify", "d", "--images", "images.npy", "--first", "12"], "from 0 to 11"),
        (["compile", "images.npy", "-o", "d"], "images.npy"),
        (["compile", "tiny.onnx", "-o", "d"], "--calibrate"),
        (["compile", "tiny.onnx", "-o", "d", "--calibrate", "images.npy"], "--scale 1 for raw values"),
        (["verify", "d", "--images", "images.npy", "--max-loss", "-1"], "from 0 up"),
        (["verify", "d", "--images", "images.npy", "--max-error", "nan"], "from 0 up"),
        (["compile", "tiny.onnx", "-o", "images.npy"], "needs a folder"),
        (["compile", "tiny.onnx", "-o", "d", "--device", "z80"], "unknown device"),
        (
            [
                "compile",
                "tiny.onnx",
                "-o",
                "d",
                "--calibrate",
                "images.npy",
                "--scale=1",
                "--clocks-per-frame",
                "41",
            ],
            "at least 42",
        ),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(squash, tiny, words, message):
    squash(*tiny)
    np.save("wide.npy", np.zeros((3, 2, 6, 8), np.uint8))
    Path("two.txt").write_text("1\n2\n")
    before = {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}
    status, _, error = squash(*words)
    assert status == 1 and message in error and error.count("\n") == 1
    assert before == {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


@pytest.mark.parametrize("seed", range(6))
def test_a_random_onnx_network_in_rtl_agrees_with_onnxruntime(tmp_path, seed):
    rng = np.random.default_rng(seed)
    proto, scaling = random_model(rng, max_size=8)
    onnx.save(proto, tmp_path / "net.onnx")
    model = load_model(tmp_path / "net.onnx")
    images = model.input_layout.to_tensors(pixels(rng, model, 24))
    design = api.compile(tmp_path / "net.onnx", tmp_path / "d", images, bits=12, **scaling)
    result = api.verify(design, images[:3], simulator="icarus" if seed else "verilator")
    assert result["passed"], result["failure"]
    assert result["max_error"] < 0.02 * np.abs(api.run(design, images)).max()


@pytest.mark.parametrize("public", PUBLIC_MODELS, ids=lambda public: public.name)
def test_a_shared_model_is_bit_exact_in_rtl(shared, tmp_path, public):
    model, images = shared / "models" / f"{public.name}.onnx", shared / "data" / public.data
    design = api.compile(model, tmp_path, images, fit=public.fit, **public.scaling)
    result = api.verify(design, images, limit=16, fit=public.fit)
    assert result["passed"], result["failure"]
    assert result["agreement"] >= 15 / 16
