import pytest

from squash_model import targets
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
    assert {targets.device(spelling).name for spelling in spellings} == {name}


@pytest.mark.parametrize(
    "name, package, grade",
    [
        ("hx1k", "tq144", None),
        ("iCE40HX1K-VQ100", "vq100", None),
        ("iCE40UP5K-UWG30ITR1K", "uwg30", None),
        ("iCE40LP1K-SWG16TR", "swg16tr", None),
        ("85f", "CABGA381", "6"),
        ("LFE5U-25F-7BG256I", "CABGA256", "7"),
        ("ecp5-45k-CSFBGA285", "CSFBGA285", "6"),
        ("lfe5um5g-85f", "CABGA381", "8"),
    ],
)
def test_a_parts_number_gives_its_package_and_grade(name, package, grade):
    assert (targets.device(name).package, targets.device(name).grade) == (package, grade)


@pytest.mark.parametrize(
    "name, cause",
    [
        ("iCE40HX1K-CT256", "package tq144 or vq100 or cb132, not 'ct256'"),
        ("LFE5U-85F-6BG256C", "not 'bg256'"),
        ("LFE5UM5G-85F-6BG381C", "no speed grade 6: choose from 8"),
    ],
)
def test_a_package_or_grade_that_is_not_made_is_refused(name, cause):
    with pytest.raises(SquashError, match=cause):
        targets.device(name)


def test_every_device_answers_to_its_own_name():
    assert all(targets.device(name) == part for name, part in targets.DEVICES.items())


@pytest.mark.parametrize("name", ["", "ecp5", "xc7", "up6k", "850k"])
def test_an_unknown_device_is_refused_with_the_choices(name):
    with pytest.raises(SquashError, match=r"choose from .*up5k"):
        targets.device(name)


def test_families_ignore_case_and_spacing():
    assert targets.family("Cyclone V") is targets.FAMILIES["cyclonev"]
    with pytest.raises(SquashError, match="unknown FPGA family 'virtex'"):
        targets.family("virtex")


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
    assert targets.family(family).block_rams(words, bits) == blocks
