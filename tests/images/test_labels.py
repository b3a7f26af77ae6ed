"""Label files, as programs and people write them."""

import numpy as np
import pytest
from PIL import Image

from squash_model.errors import SquashError
from squash_model.images import open_images

CLASSES = ["sea lion", "cat", "émeu"]


@pytest.fixture
def labelled(tmp_path):
    (tmp_path / "set").mkdir()
    for name in "1.png", "10.png", "2.png":
        Image.new("L", (2, 2)).save(tmp_path / "set" / name)

    def labelled(content, classes=None):
        with (path := tmp_path / "labels").open("wb") as file:
            if isinstance(content, np.ndarray):
                np.save(file, content)
            else:
                file.write(content.encode() if isinstance(content, str) else content)
        return open_images(tmp_path / "set", (2, 2, 1), labels=path, classes=classes)

    return labelled


@pytest.mark.parametrize(
    "content",
    [
        np.array([2, 0, 1], np.uint8),
        np.array([[2.0], [0], [1]]),
        np.array(["émeu", "sea lion", "cat"]),
        b"\0\0\x08\1\0\0\0\3\2\0\1",
        "2\n0\n1",
        "2\r\n0\r\n1\r\n\r\n",
        "2\r0\r1\r",
        "2 0 1\n",
        "2, 0, 1",
        "2,\n0,\n1\n",
        "# made by savetxt\n2.000000000000000000e+00\n0.000000000000000000e+00\n1.000000000000000000e+00\n",
        "\ufefflabel\n 2 \n0\n\n1\n",
        "answer\n2\n0\n1\n",
        "Our test set, March\n\nlabel\n2\n0\n1\n",
        "Our test set;\n;\nPicture;Answer\nfile;label\n2.png;1\n1.png;2\n10.png;0\n;\n",
        '"2"\n"0"\n"1"\n',
        ",label\n0,2\n1,0\n2,1\n",
        "1 2\n2 1\n10 0\n",
        "id,label\n001,2\n002,1\n010,0\n",
        "y,id\n2,1\n1,2\n0,10\n",
        "file,x,y,label\n2.png,0,0,1\n1.png,1,1,2\n10.png,2,2,0\n",
        ",sample,weight,class\n0,10,5,0\n1,2,6,1\n2,1,7,2\n",
        "x,y,label\n0.5,0,2\n0.1,1,0\n0.2,2,1\n",
        "id,label\n1,2\n2,1\n10,0\n",
        "sep=;\nLabel;File;Note;\n1,0;2.png;a, b;\n2,0;1.png;;\n0,0;10.png;;\n;;;\n",
        "picture\tanswer\nC:\\set\\2.png\t1\nC:\\set\\10.png\t0\nC:\\set\\1.png\t2\n",
        "e\u0301meu\nsea lion\ncat\n",
        "2.png cat\n10.png sea lion\n1.png émeu\n",
        "class\némeu\nSea Lion\ncat\n",
    ],
    ids=lambda content: ascii(content)[:40],
)
def test_ways_to_write_the_same_labels(labelled, content):
    labels = labelled(content, CLASSES).labels
    assert labels.tolist() == [2, 0, 1] and labels.dtype == np.int64


def test_unknown_class_names_are_numbered_alphabetically(labelled):
    images = labelled("pear\napple\nPear\n")
    assert images.labels.tolist() == [1, 0, 1] and images.class_names == ["apple", "pear"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has 0 labels for 3 images"),
        ("1\n2\n", "has 2 labels for 3 images"),
        ("1\n2\n0\n1\n", "has 4 labels for 3 images"),
        ("cat\ncat\ncat\ncat\n", "has 4 labels for 3 images"),
        ("file,label\n", "has 0 labels for 3 images"),
        (np.arange(4), "has 4 labels for 3 images"),
        (np.eye(3), r"shape \(3, 3\), not one label for each image"),
        (np.array([0, np.nan, 1]), "the label nan"),
        ("1\n-1\n0\n", "the label -1"),
        ("1\n0.5\n0\n", "the label 0.5"),
        ("1\nN/A\n0\n", "'N/A' among its numbers"),
        ("cat\ncta\ncat\n", "'cta', which is not one of the classes"),
        ("1.png,1\n2.png,\n10.png,0\n", "no label for 2.png"),
        ("1.png,1\n2.png,1\n3.png,0\n", "no label for 10.png"),
        ("1.png,1\n2.png,1\n10.png,0\nTotal,2\n", "has 4 labels for 3 images"),
        ("émeu\ncat\ncat\n".encode("cp1252"), "'utf-8' codec can't decode"),
        ("1.png\n2.png\n10.png\n", "which column"),
        ("file,x,y\n1.png,0,1\n2.png,1,1\n10.png,2,0\n", "which column"),
        ("file,class_id,class_name\n1.png,0,a\n2.png,1,b\n10.png,1,b\n", "which column"),
        ("id,label\n1,2\n2,1\n11,0\n", "no label for 10.png"),
        ("id,label\n1,2\n2,1\n3,0\n", "no label for 10.png"),
        ("id,label\n1,2\n1,1\n10,0\n", "no label for 2.png"),
        ("sample,x,label\n1,0,2\n2,0,1\n1O,0,0\n", "no label for 10.png"),
        ("0 2\n1 0\n2 1\n", "no label for 10.png.*remove that column"),
        ("pear\napple\npear\n", "'pear', which is not one of the classes"),
        ("0,1,0\n1,0,0\n0,0,1\n", "which column"),
        ("0,1\n1,1\n2,0,5\n", "which column"),
        (b"PK\3\4\x14\0\0\0", "not UTF-8 text"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_labels_are_refused(labelled, content, message):
    with pytest.raises(SquashError, match=f"labels.*{message}"):
        labelled(content, CLASSES)


@pytest.mark.parametrize(
    ("files", "text", "expected"),
    [
        ("001 002 003", "id,label\n3,7\n1,5\n2,6\n", [5, 6, 7]),
        ("001 002 003", "0,5\n1,6\n2,7\n", [5, 6, 7]),
        ("a b c", "1,5\n2,6\n3,7\n", [5, 6, 7]),
        ("a b c", "c 7\na 5\nb 6\n", [5, 6, 7]),
        ("x/a y/a y/b", "y/a.png,6\ny/b.png,7\nx/a.png,5\n", [5, 6, 7]),
        ("a b c", "a,5\nb,6\nd,7\n", None),
        ("im1 im10 im2", "id,label\n1,5\n2,6\n3,7\n", None),
        ("01 1 2", "id,label\n1,5\n01,6\n2,7\n", None),
    ],
)
def test_a_table_matches_by_name_or_is_refused(tmp_path, files, text, expected):
    for name in files.split():
        (path := tmp_path / "set" / f"{name}.png").parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (2, 2)).save(path)
    (table := tmp_path / "labels.csv").write_text(text)
    if expected:
        assert open_images(tmp_path / "set", (2, 2, 1), labels=table).labels.tolist() == expected
    else:
        with pytest.raises(SquashError, match=r"has no label for|cannot be matched by name"):
            open_images(tmp_path / "set", (2, 2, 1), labels=table)


def test_an_array_takes_a_running_number_and_no_other_names(tmp_path):
    (table := tmp_path / "labels.csv").write_text("id,label\n1,5\n2,6\n")
    assert open_images(np.zeros((2, 1, 2, 2)), (2, 2, 1), labels=table).labels.tolist() == [5, 6]
    table.write_text("id,label\n2,5\n1,6\n")
    with pytest.raises(SquashError, match="remove that column"):
        open_images(np.zeros((2, 1, 2, 2)), (2, 2, 1), labels=table)


def test_a_missing_label_file(tmp_path):
    np.save(tmp_path / "x.npy", np.zeros((1, 1, 2, 2)))
    with pytest.raises(SquashError, match=r"gone\.txt as labels: No such file"):
        open_images(tmp_path / "x.npy", (2, 2, 1), labels=tmp_path / "gone.txt")
