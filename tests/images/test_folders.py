"""Folders of pictures, and archives of them."""

import shutil
import tarfile

import numpy as np
import pytest
from PIL import Image

from squash_model.errors import SquashError
from squash_model.images import open_images

SHAPE = 4, 4, 1


def fill(folder, *names):
    """Picture number n is all of the value n."""
    for value, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (4, 4), value).save(folder / name, "PNG")
    return folder


def values(images):
    return [int(image.max()) for batch in images.batches(2) for image in batch]


@pytest.mark.parametrize("packing", [None, "zip", "tar", "gztar", "xztar", "bztar"])
def test_class_folders_give_labels_in_alphabetical_order(tmp_path, packing):
    path = fill(tmp_path / "set", "pets/dog/b.png", "pets/cat/z.PNG", "pets/dog/a.png", "pets/ant/more/x.png")
    for stray in "README.txt", "pets/cat/.DS_Store", "pets/cat/._z.PNG":
        (path / stray).write_text("not a picture")
    if packing:
        path = shutil.make_archive(tmp_path / "set", packing, path)
    images = open_images(path, SHAPE)
    assert values(images) == [3, 1, 2, 0]
    assert images.labels.tolist() == [0, 1, 2, 2] and images.class_names == ["ant", "cat", "dog"]
    assert images.names[1] == "pets/cat/z.PNG"
    assert images.note == "skipped 1 file with no picture's extension, such as README.txt"


def test_folders_are_numbered_as_the_network_numbers_them(tmp_path):
    fill(tmp_path, "Cat/a.png", "dog/a.png")
    classes = ["dog", "bird", "cat"]
    assert open_images(tmp_path, SHAPE, classes=classes).labels.tolist() == [2, 0]
    assert open_images(tmp_path, SHAPE, classes=["0", "1"]).labels.tolist() == [0, 1]
    shutil.rmtree(tmp_path / "dog")
    assert open_images(tmp_path, SHAPE, classes=classes).labels.tolist() == [2]
    assert open_images(tmp_path, SHAPE).labels is None


@pytest.mark.parametrize(
    ("folders", "classes", "expected"),
    [
        ("0 1 10 11 2", None, [0, 1, 10, 11, 2]),
        ("01 02 07", None, [1, 2, 7]),
        ("0 10 2 other", None, [0, 10, 2, 11]),
        ("20250101 20250102", None, [0, 1]),
        ("10 2", ["0", "1", "10", "2"], [2, 3]),
        ("0 2", ["cat", "dog", "bird"], [0, 2]),
        ("holiday work", ["cat", "dog", "bird"], None),
    ],
)
def test_numbered_folders_mean_their_numbers_unless_the_network_lists_them(
    tmp_path, folders, classes, expected
):
    images = open_images(
        fill(tmp_path, *(f"{name}/a.png" for name in folders.split())), SHAPE, classes=classes
    )
    assert (images.labels.tolist() if expected else images.labels) == expected
    assert ("took no labels" in images.note) == (expected is None)


@pytest.mark.parametrize(("known", "unknown"), [("dog", "ant"), ("7", "3")])
def test_an_unknown_folder_is_named_and_renumbers_nothing(tmp_path, known, unknown):
    fill(tmp_path, f"{known}/a.png", f"{unknown}/a.png")
    with pytest.raises(SquashError, match=f"'{unknown}', which is not one of the classes"):
        open_images(tmp_path, SHAPE, classes=[known, "cat"])
    assert open_images(tmp_path, SHAPE, classes=[known, "cat"], labels=[1, 0]).labels.tolist() == [1, 0]


def test_loose_pictures_beside_class_folders_leave_no_labels(tmp_path):
    images = open_images(fill(tmp_path, "a.png", "cat/b.png", "dog/c.png"), SHAPE)
    assert len(images) == 3 and images.labels is None and "no labels" in images.note


def test_train_and_test_folders_are_splits_not_classes(tmp_path):
    fill(tmp_path, "test/a/1.png", "test/b/1.png", "train/a/1.png", "train/a/2.png", "train/b/1.png")
    test, train = open_images(tmp_path, SHAPE), open_images(tmp_path, SHAPE, split="train")
    assert (values(test), test.labels.tolist(), test.note) == ([0, 1], [0, 1], "took the images in test/")
    assert (values(train), train.labels.tolist()) == ([2, 3, 4], [0, 0, 1])


def test_links_are_followed_but_not_in_circles(tmp_path):
    fill(tmp_path, "set/a/1.png", "elsewhere/1.png")
    (tmp_path / "set/b").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "set/a/up").symlink_to(tmp_path / "set")
    assert open_images(tmp_path / "set", SHAPE).names == ["a/1.png", "b/1.png"]


def test_a_tar_is_never_unpacked_by_name(tmp_path):
    fill(tmp_path, "in/a.png")
    (tmp_path / "in/b.png").hardlink_to(tmp_path / "in/a.png")
    with tarfile.open(tmp_path / "in/set.tar", "w") as archive:
        archive.add(tmp_path / "in/a.png", "../a.png")
        archive.add(tmp_path / "in/b.png", "../b.png")
    assert values(open_images(tmp_path / "in/set.tar", SHAPE)) == [0, 0]
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_a_tar_cut_between_two_pictures_is_refused(tmp_path):
    fill(tmp_path, "a.png", "b.png")
    with tarfile.open(path := tmp_path / "set.tar", "w") as archive:
        archive.add(tmp_path / "a.png", "a.png")
        first_ends = archive.offset
        archive.add(tmp_path / "b.png", "b.png")
    path.write_bytes(path.read_bytes()[:first_ends])
    with pytest.raises(SquashError, match=r"set\.tar.*cut short"):
        open_images(path, SHAPE)


def test_samples_and_subsets_are_even(tmp_path):
    images = open_images(fill(tmp_path, *(f"{n // 4}/{n % 4}.png" for n in range(12))), SHAPE)
    assert images.sample(3)[:, 0, 0, 0].tolist() == [0, 4, 8] and len(images.sample(99)) == 12
    some = images.subset(images.spread(6)).subset([5, 2])
    assert (values(some), some.labels.tolist(), some.names) == ([10, 4], [2, 1], ["2/2.png", "1/0.png"])
    assert images.take([]).shape == (0, *SHAPE)
    assert np.array_equal(images.take([7, 1]), images.take([1, 7])[::-1])


def test_a_foreign_file_with_a_pictures_name_is_an_error_at_once(tmp_path):
    (fill(tmp_path, "a.png") / "b.jpg").write_text("<html>404</html>")
    with pytest.raises(SquashError, match=r"b\.jpg is not a picture"):
        open_images(tmp_path, SHAPE)


def test_missing_and_empty_folders(tmp_path):
    with pytest.raises(SquashError, match="nowhere does not exist"):
        open_images(tmp_path / "nowhere", SHAPE)
    with pytest.raises(SquashError, match="holds no pictures"):
        open_images(tmp_path, SHAPE)
