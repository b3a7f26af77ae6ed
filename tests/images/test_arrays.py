"""Images in a .npy file."""

import numpy as np
import pytest

from squash_model.errors import SquashError
from squash_model.images import open_images
from squash_model.layout import INTERLEAVED, Layout

SHAPE = 4, 5, 3
NHWC = np.arange(3 * 60).reshape(3, *SHAPE)
NCHW = NHWC.transpose(0, 3, 1, 2)


@pytest.fixture
def reopen(tmp_path):
    def reopen(array, shape=SHAPE, **options):
        np.save(tmp_path / "x.npy", array)
        return open_images(tmp_path / "x.npy", shape, **options)

    return reopen


@pytest.mark.parametrize(
    ("layout", "array"),
    [
        ("NCHW", NCHW),
        ("NCHW", np.asfortranarray(NCHW)),
        ("NHWC", NHWC),
        ("flat", NCHW.reshape(3, -1)),
        (Layout(SHAPE, INTERLEAVED, (60,)), NHWC.reshape(3, -1)),
    ],
)
@pytest.mark.parametrize(
    ("stored", "given"),
    [("u1", "u1"), ("i8", "u1"), (">u2", "u2"), ("f2", "f4"), ("f4", "f4"), (">f8", "f4")],
)
def test_layouts_and_types(reopen, layout, array, stored, given):
    images = reopen(array.astype(stored), layout=layout)
    batches = list(images.batches(2))
    assert [len(batch) for batch in batches] == [2, 1] and batches[0].dtype == given
    assert np.array_equal(np.concatenate(batches), NHWC)
    assert list(images.names) == ["x.npy[0]", "x.npy[1]", "x.npy[2]"] and images.note == ""


def test_an_input_without_a_channel_axis(reopen):
    assert np.array_equal(reopen(NHWC[..., 0], (4, 5, 1), layout="NHW").sample(3), NHWC[..., :1])


@pytest.mark.parametrize("array", [NHWC, NCHW[0], NCHW[:, :, :3], NCHW.reshape(3, -1), np.array(3)])
def test_another_shape_is_refused(reopen, array):
    with pytest.raises(SquashError, match=r"x\.npy has shape .* takes \(N, 3, 4, 5\) in NCHW"):
        reopen(array)


@pytest.mark.parametrize(
    ("dtype", "value", "fault"),
    [
        ("u8", 2**63, "huge"),
        ("f4", np.nan, "NaN"),
        ("f2", np.inf, "infinite"),
        ("f8", -1e300, "infinite"),
    ],
)
def test_bad_values_are_refused_on_opening(reopen, dtype, value, fault):
    array = NCHW.astype(dtype)
    array[2, 1, 3, 4] = value
    with pytest.raises(SquashError, match=f"image 2 has .*{fault}"):
        reopen(array)


@pytest.mark.parametrize("dtype", [bool, complex, object, str])
def test_other_types_are_refused(reopen, dtype):
    with pytest.raises(SquashError, match=r"x\.npy"):
        reopen(NCHW.astype(dtype))


def test_arrays_in_memory_are_held_to_the_same_rules():
    images = open_images(NCHW, SHAPE, labels=np.array([4, 0, 1]))
    assert np.array_equal(images.sample(3), NHWC) and images.labels.tolist() == [4, 0, 1]
    with pytest.raises(SquashError, match="the array: image 0 has NaN"):
        open_images(np.nan * NCHW, SHAPE)
    with pytest.raises(SquashError, match="has 2 labels for 3 images"):
        open_images(NCHW, SHAPE, labels=np.array([4, 0]))


@pytest.mark.parametrize(
    ("stored", "low", "high", "given"),
    [
        ("i1", -128, 127, "i1"),
        ("i1", 0, 127, "i1"),
        (">i2", -32768, 32767, "i2"),
        ("u2", 0, 65535, "u2"),
        ("i4", -1, 5, "i8"),
        ("u4", 0, 2**32 - 1, "i8"),
        ("i8", 0, 256, "i8"),
    ],
)
def test_integers_keep_their_values_and_their_sign(reopen, stored, low, high, given):
    array = np.array([[0, 1], [low, high]], stored)
    taken = reopen(array, (1, 1, 2), layout="flat").sample(2)
    assert taken.dtype == given and taken.reshape(2, 2).tolist() == [[0, 1], [low, high]]


def test_lists_stand_for_arrays():
    images = open_images(list(NCHW), SHAPE, labels=["b", "a", "b"])
    assert np.array_equal(images.sample(3), NHWC) and images.labels.tolist() == [1, 0, 1]
    images = open_images([[0.5, -1], [2, 3]], (1, 1, 2), layout="flat", labels=[True, False])
    assert images.sample(2).ravel().tolist() == [0.5, -1, 2, 3] and images.labels.tolist() == [1, 0]
    with pytest.raises(SquashError, match="cannot read the images as an array"):
        open_images([[1, 2], [3]], (1, 1, 2), layout="flat")


def test_no_images(reopen):
    with pytest.raises(SquashError, match="holds no images"):
        reopen(NCHW[:0])
