import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import squash
from squash_model.network.evaluate import evaluate
from squash_tb.cases import stream_cases
from squash_tb.launcher import Options, SimulationError, launch
from squash_tb.lint import lint

BENCH = Path(__file__).parents[1] / "support" / "dma_bench.py"


def outputs(design, codes):
    size = design.manifest["output"]["lane_bits"] // 8
    frames = evaluate(design.quantised.network, codes).reshape(len(codes), -1).tolist()
    return [b"".join(code.to_bytes(size, "little", signed=True) for code in frame) for frame in frames]


@pytest.mark.parametrize("width, input_bits", [(32, 12), (64, 8), (128, 5)])
def test_cocotbext_axi_sends_bytes_and_gets_the_models(compiled, width, input_bits):
    design = compiled(bus_width=width, input_bits=input_bits, clocks_per_frame=100, top="dma")
    source = design.quantised.network.input
    codes = np.random.default_rng(0).integers(source.format.min, source.format.max + 1, (6, *source.shape))
    codes[1, -1, -1, -1] = codes[3, 1:] = 0
    size = -(-input_bits // 8)
    packets = [frame.astype(f"<i{size}").tobytes() for frame in codes]
    packets[1], packets[3], packets[4] = packets[1][:-1], packets[3][: 9 * size], packets[4] + b"\1" * 40

    files = launch(design.dut, BENCH, Options("icarus"), [packet.hex() for packet in packets])
    answers, errors = zip(*json.loads(files["answers.json"]), strict=True)
    assert list(map(bytes.fromhex, answers)) == outputs(design, codes)
    assert errors == (0, 1, 0, 1, 1, 0)
    assert lint(design.dut) == ""


def test_verify_and_vectors_use_the_bus(compiled, images, tmp_path):
    design = compiled(bus_width=32, clocks_per_frame=200)
    assert squash.verify(design, images[:4], simulator="icarus")["passed"]

    counts = squash.vectors(design, images[:2], tmp_path)
    codes = design.quantised.encode(images[:2].transpose(0, 2, 3, 1))
    wanted = {
        "input": [frame.astype(np.uint8).tobytes() for frame in codes],
        "output": outputs(design, codes),
    }
    for side, packets in wanted.items():
        beats = [bytes.fromhex(line)[::-1] for line in (tmp_path / f"{side}.hex").read_text().split()]
        assert {len(beat) for beat in beats} == {4} and len(beats) == 2 * counts[f"{side}_beats"]
        assert b"".join(beats) == b"".join(each + bytes(-len(each) % 4) for each in packets)

    path = design.datapath
    top = path.dut.files["squash_top.v"].replace("{bus_last, bus_keep,", "{bus_last, 4'hF,")
    broken = replace(path, dut=replace(path.dut, texts={**path.dut.files, "squash_top.v": top}))
    with pytest.raises(SimulationError, match="tkeep"):
        broken.run(codes, Options("icarus"))


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"bus_width": 24}, "32, 64, 128, not 24"),
        ({"bus_width": 0}, "not 0"),
        ({"bus_width": 32, "input_bits": 16, "clocks_per_frame": 10}, "a 32-bit bus takes 14"),
    ],
)
def test_a_bus_that_cannot_be_had_is_refused(compiled, options, cause):
    with pytest.raises(squash.SquashError, match=cause):
        compiled(**options)


@pytest.mark.parametrize("sizes", [(16, 3, 18), (2, 16, 32), (4, 4, 8)])
def test_any_ratio_keeps_its_bytes_and_its_rate(sizes):
    assert stream_cases.repack(*sizes).play("none", Options("icarus"))
