"""`squash compile --overlay`, and the other commands on its designs."""

import json
from pathlib import Path

import numpy as np
import pytest

from squash.boards import connect
from squash.boards.clients import client_for
from squash.design import Design
from squash_model.errors import SquashError
from squash_model.targets.boards import BOARDS, board
from support.tflite_cases import RELU, SHAPE, sigmoid
from support.tflite_models import SAME, Net, litert


@pytest.fixture
def int8(squash):
    """Saves net.tflite and x.npy, compiles them into d/, and returns LiteRT's outputs."""
    net = Net(SHAPE, 0.047, -11)
    x = net.conv(0, 4, depthwise=True, activation=RELU)
    x = net.pair("ADD", x, net.conv(x, 4, (1, 1), steps=np.full(4, 1 / 256)))
    x = net.pool(net.op("HARD_SWISH", [net.pool(x, "MAX", stride=1)]), "AVERAGE", padding=SAME)
    net.dense(sigmoid(net, x), 5, coding=(0.03, 7))
    Path("net.tflite").write_bytes(net.file())
    np.save("x.npy", codes := np.random.default_rng(0).integers(-128, 128, (6, *SHAPE[1:]), np.int8))
    assert squash("compile", "net.tflite", "--overlay", "icebreaker", "-o", "d")[0] == 0
    return (litert(net.file(), codes) - 7.0) * 0.03


def test_an_int8_file_equals_litert_in_the_rtl_and_on_the_simulated_board(squash, int8):
    status, out, _ = squash("verify", "d", "--images", "x.npy", "--json")
    assert status == 0 and json.loads(out)["max_error"] == 0
    on_board = ["--engine", "board", "--board", "icebreaker", "--port", "sim"]
    assert squash("run", "d", "--images", "x.npy", *on_board, "-o", "y.npy")[0] == 0
    np.testing.assert_allclose(np.load("y.npy"), int8, rtol=1e-6)


def test_a_calibrated_model_gives_the_bits_of_its_streaming_design(squash, tiny):
    assert squash(*tiny)[0] == squash(*tiny, "--overlay", "icebreaker", "-o", "overlay")[0] == 0
    assert squash("run", "d", "--images", "images.npy", "-o", "a.npy")[0] == 0
    assert squash("run", "overlay", "--images", "images.npy", "--engine", "verilator", "-o", "b.npy")[0] == 0
    assert (np.load("a.npy") == np.load("b.npy")).all()


def test_a_boards_hardware_is_the_same_for_every_network(squash, tiny, int8):
    for name in BOARDS:
        assert squash(*tiny, "--overlay", name, "--top", "other", "-o", name)[0] == 0
    cores = [client_for(Design.open(folder), board("icebreaker")).core for folder in ("d", "icebreaker")]
    assert cores[0].dut.digest == cores[1].dut.digest
    status, _, errors = squash("board", "d", "--board", "ulx3s")
    assert status == 1 and "for the overlay on the icebreaker" in errors


def test_a_damaged_program_is_refused_by_the_host_and_by_the_board(squash, int8):
    client, program = client_for(Design.open("d"), board("icebreaker")), Path("d/program.bin")
    damaged = bytearray(program.read_bytes())
    damaged[300] ^= 4
    program.write_bytes(damaged)
    status, _, errors = squash("run", "d", "--images", "x.npy", "--engine", "verilator", "-o", "y.npy")
    assert status == 1 and "program.bin is damaged" in errors

    with connect(client.core, board("icebreaker"), "sim") as link:
        link.open()
        with pytest.raises(SquashError, match="refused the program"):
            client.send(link, bytes(damaged))
        link.open()
        client.start(link)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--overlay", "arty"], "unknown board"),
        (["--overlay", "icebreaker", "--bits", "12"], "up to 8 bits"),
        (["--overlay", "icebreaker", "--device", "up5k"], "leave out --device"),
    ],
)
def test_options_that_do_not_suit_it_are_refused(squash, tiny, options, message):
    status, _, errors = squash(*tiny, *options)
    assert status == 1 and message in errors and not Path("d").exists()
