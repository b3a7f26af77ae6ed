import pytest

from squash_model import devices
from squash_model.errors import SquashError


@pytest.mark.parametrize(
    "name, spellings",
    {
        "up5k": ["UP5K", "iCE40UP5K", "ice40-up5k", "iCE40UP5K-SG48I"],
        "hx8k": ["HX8K", "iCE40HX8K-CT256", "ice40_hx8k"],
        "lfe5u-85f": ["LFE5U-85F", "85k", "85F", "ecp5-85f", "ECP5 85k", "LFE5U-85F-6BG381C"],
        "lfe5um5g-85f": ["LFE5UM5G-85F-8BG381C", "um5g-85k"],
        "xc7a35t": ["XC7A35T", "xc7a35tcpg236-1"],
        "5cseba6": ["5CSEBA6U23I7"],
    }.items(),
)
def test_a_device_answers_to_its_usual_names(name, spellings):
    assert {devices.device(spelling).name for spelling in spellings} == {name}


def test_every_device_answers_to_its_own_name():
    assert all(devices.device(name) is part for name, part in devices.DEVICES.items())


@pytest.mark.parametrize("name", ["", "ecp5", "xc7", "up6k", "850k"])
def test_an_unknown_device_is_refused_with_the_choices(name):
    with pytest.raises(SquashError, match=r"choose from .*up5k"):
        devices.device(name)


def test_families_ignore_case_and_spacing():
    assert devices.family("Cyclone V") is devices.CYCLONE_V
    with pytest.raises(SquashError, match="unknown FPGA family 'virtex'"):
        devices.family("virtex")


@pytest.mark.parametrize(
    "family, words, bits, blocks",
    [
        ("ice40", 256, 16, 1),
        ("ice40", 257, 16, 2),
        ("ecp5", 2048, 9, 1),
        ("xc7", 512, 36, 0.5),
        ("xc7", 1024, 36, 1),
    ],
)
def test_a_memory_takes_its_best_shape(family, words, bits, blocks):
    assert devices.family(family).block_rams(words, bits) == blocks
