"""IDX, CIFAR-10 and SVHN files, written as their makers describe them; and damaged files of all kinds."""

import gzip
import os
import pickle
import shutil
import struct

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from squash_model.errors import SquashError
from squash_model.images import open_images

SHAPE = 32, 32, 3
PIXELS = np.random.default_rng(0).integers(0, 256, (3, *SHAPE), np.uint8)
PLANES = PIXELS.transpose(0, 3, 1, 2).reshape(3, -1)
LABELS = [9, 0, 4]


def idx(array):
    array = np.asarray(array, np.uint8)
    return struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()


def binary_batch(rows=slice(None)):
    return np.column_stack([LABELS, PLANES])[rows].astype(np.uint8).tobytes()


def python_batch(rows=slice(None), protocol=4):
    return pickle.dumps({b"data": PLANES[rows], b"labels": LABELS[rows], b"batch_label": b"x"}, protocol)


def python2_batch():
    """The opcodes of the published batches, which Python 2 wrote with 8-bit strings."""

    def string(content):
        return pickle.BINSTRING + struct.pack("<i", len(content)) + content

    dtype = (
        b"cnumpy\ndtype\n" + string(b"u1") + b"K\0K\1\x87R(K\3" + string(b"|") + b"NNNJ\xff\xff\xff\xffK\0tb"
    )
    array = b"cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\0\x85" + string(b"b") + b"\x87R"
    state = b"(K\1K\3M\0\x0c\x86" + dtype + b"\x89" + string(PLANES.tobytes()) + b"tb"
    return b"\x80\2}(" + string(b"data") + array + state + string(b"labels") + b"](K\x09K\0K\4eu."


def assert_holds(images, pixels=PIXELS, labels=LABELS):
    assert np.array_equal(np.concatenate(list(images.batches(2))), pixels)
    assert images.labels.tolist() == labels


@pytest.mark.parametrize("names", ["t10k-{}-idx{}-ubyte", "t10k-{}.idx{}-ubyte", "t10k-{}-idx{}-ubyte.gz"])
def test_idx_with_its_labels_beside_it(tmp_path, names):
    pack = gzip.compress if names.endswith(".gz") else bytes
    (path := tmp_path / names.format("images", 3)).write_bytes(pack(idx(PIXELS[..., 0])))
    assert open_images(path, (32, 32, 1)).labels is None
    (labels := tmp_path / names.format("labels", 1)).write_bytes(pack(idx(LABELS)))
    assert_holds(open_images(path, (32, 32, 1)), PIXELS[..., :1])
    assert_holds(open_images(tmp_path, (32, 32, 1)), PIXELS[..., :1])

    padded = open_images(path, (36, 36, 3), "pad")
    assert_holds(padded, np.pad(PIXELS[..., [0, 0, 0]], [(0, 0), (2, 2), (2, 2), (0, 0)]))
    assert padded.note == "3 images padded to fit 36x36; 3 images converted to RGB"
    with pytest.raises(SquashError, match="is it the labels' file"):
        open_images(labels, SHAPE)

    labels.write_bytes(pack(idx(LABELS[:2])))
    with pytest.raises(SquashError, match="has 2 labels for 3 images"):
        open_images(path, SHAPE)
    np.save(tmp_path / "mine.npy", [1, 2, 3])
    assert open_images(path, SHAPE, labels=tmp_path / "mine.npy").labels.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("test_batch.bin", binary_batch()),
        ("test_batch", python2_batch()),
        *(("data_batch_1", python_batch(protocol=protocol)) for protocol in (2, 3, 4, 5)),
        ("mine.pkl", pickle.dumps({"data": np.asfortranarray(PLANES), "labels": np.array(LABELS)})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_cifar_batch(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    images = open_images(tmp_path / name, SHAPE)
    assert_holds(images)
    assert images.class_names[3] == "cat"


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(("suffix", "batch"), [(".bin", binary_batch), ("", python_batch)])
def test_cifars_folder_and_archive(tmp_path, suffix, batch, packed):
    (path := tmp_path / "cifar-10-batches").mkdir()
    for number, name in enumerate(["data_batch_1", "data_batch_2", "test_batch"]):
        (path / (name + suffix)).write_bytes(batch(slice(number, number + 1)))
    (path / "readme.html").write_text("<html>")
    if packed:
        path = shutil.make_archive(tmp_path / "cifar-10", "gztar", tmp_path, path.name)
    assert_holds(test := open_images(path, SHAPE), PIXELS[2:], LABELS[2:])
    assert test.note == f"took test_batch{suffix}"
    assert_holds(open_images(path, SHAPE, split="train"), PIXELS[:2], LABELS[:2])


def test_a_pickle_runs_nothing(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "test_batch").write_bytes(pickle.dumps({"data": MakesAFolder(), "labels": []}))
    with pytest.raises(SquashError, match="mkdir, which is not data"):
        open_images(tmp_path / "test_batch", SHAPE)
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    "content", [[1, 2], {"data": PLANES, "fine_labels": LABELS}, {"data": PLANES, "labels": [1, 2, 30]}]
)
def test_other_pickles_are_refused(tmp_path, content):
    (tmp_path / "other").write_bytes(pickle.dumps(content))
    with pytest.raises(SquashError, match=r"other .*a CIFAR-10 batch"):
        open_images(tmp_path / "other", SHAPE)


def test_svhn_calls_zero_ten(tmp_path):
    savemat(tmp_path / "test_32x32.mat", {"X": PIXELS.transpose(1, 2, 3, 0), "y": [[9], [10], [4]]})
    assert_holds(open_images(tmp_path / "test_32x32.mat", SHAPE))
    assert_holds(open_images(tmp_path, SHAPE))
    savemat(tmp_path / "other.mat", {"digitStruct": [1]})
    with pytest.raises(SquashError, match=r"other\.mat.*no X and y"):
        open_images(tmp_path / "other.mat", SHAPE)


def write_whole_file(path):
    if path.name.startswith("set"):
        (folder := path.parent / "set").mkdir()
        Image.fromarray(PIXELS[0]).save(folder / "a.png")
        shutil.make_archive(folder, {".zip": "zip", ".gz": "gztar", ".xz": "xztar"}[path.suffix], folder)
    elif path.name.startswith("picture"):
        Image.fromarray(PIXELS[0]).save(path)
    elif path.suffix == ".npy":
        np.save(path, PIXELS.transpose(0, 3, 1, 2))
    elif path.suffix == ".mat":
        savemat(path, {"X": PIXELS.transpose(1, 2, 3, 0), "y": LABELS}, do_compression=True)
    else:
        contents = {".idx": idx(PIXELS), ".gz": gzip.compress(idx(PIXELS)), ".bin": binary_batch()}
        path.write_bytes(contents.get(path.suffix, python_batch()))


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
@pytest.mark.parametrize(
    "name",
    "picture.png picture.jpg picture.tif picture.webp picture.gif picture.bmp set.zip set.tar.gz set.tar.xz"  # noqa: SIM905
    " x.npy x.mat x.idx x.idx.gz x.bin batch".split(),
)
def test_cut_and_foreign_files_get_a_short_error_that_names_them(tmp_path, name):
    write_whole_file(path := tmp_path / name)
    whole = path.read_bytes()
    assert len(open_images(path, SHAPE).sample(1)) == 1
    cuts = [whole[:size] for size in (0, 1, 3, 7, 11, 40, 130, len(whole) // 2, len(whole) * 9 // 10)]
    for content in [*cuts, b"<html>Not found</html>\n" * 50, PIXELS.tobytes()]:
        path.write_bytes(content)
        with pytest.raises(SquashError, match=name) as error:
            open_images(path, SHAPE).sample(3)
        assert "\n" not in str(error.value) and len(str(error.value)) < len(str(path)) + 250
