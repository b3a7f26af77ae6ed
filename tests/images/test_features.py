"""Tables of features, as pandas, numpy, R and spreadsheets save them."""

import numpy as np
import pytest

from squash_model.errors import SquashError
from squash_model.images import open_images

VALUES = np.array([[1.5, -2, 300], [0.25, 4e-5, 6]], np.float32)


@pytest.fixture
def table(tmp_path):
    def table(text, shape=(1, 1, 3), layout="flat", **options):
        (tmp_path / "t.csv").write_bytes(text.encode())
        return open_images(tmp_path / "t.csv", shape, layout=layout, **options)

    return table


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("1.5,-2,300\n.25,4e-5,6", None),
        ("# a b c\n1.5e+00 -2.0e+00  3.0e+02\n2.5e-01  4.0e-05  6.0e+00\n", None),
        ("\ufeffa,b,c\r\n1.5,-2,300\r\n\r\n0.25,4e-5,6\r\n,,\r\n", None),
        ("0,1,2\n1.5,-2,300\n0.25,4e-5,6\n", None),
        (",0,1,2\n0,1.5,-2,300\n1,0.25,4e-5,6\n", None),
        ("0,1,2,label\n1.5,-2,300,1\n0.25,4e-5,6,0\n", [1, 0]),
        ('"","a","b","c","Class"\n"1",1.5,-2,300,"M"\n"2",0.25,4e-5,6,"B"\n', [1, 0]),
        ("sep=;\nMeasured in May;;;;\n\nID;a;b;c;Target\n7;1,5;-2;300;1,0\n9;0,25;4E-05;6;0,0\n", [1, 0]),
        ('label,a,b,c\n1,"1,5",-2,300\n0,"0,25","0,00004",6\n', [1, 0]),
        ("patient_id\tdiagnosis\ta\tb\tc\n7\tM\t1.5\t-2\t300\n9\tB\t0.25\t4e-5\t6\n", None),
        ("a,b,c,target\n1.5,-2,300,0.7\n0.25,4e-5,6,1.2\n", None),
        ("Title\n1.5,-2,300\n0.25,4e-5,6\n", None),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_ways_to_write_the_same_features(table, text, labels):
    images = table(text)
    taken = images.sample(9)
    assert taken.dtype == np.float32 and np.array_equal(taken.reshape(-1, 3), VALUES)
    assert (images.labels.tolist() if labels else images.labels) == labels


def test_whole_numbers_are_integers_in_the_inputs_layout(table):
    images = table("label,p0,p1,p2,p3\n7,0,255,3,4\n", (1, 2, 2), "NCHW")
    assert images.take([0]).dtype == np.uint8 and images.take([0]).tolist() == [[[[0, 3], [255, 4]]]]
    assert images.note == "took every column as a feature but 'label'"
    assert table("5,-300,7\n").take([0]).ravel().tolist() == [5, -300, 7]


def test_a_label_file_is_matched_to_the_id_column(table, tmp_path):
    (labels := tmp_path / "labels.csv").write_text("id,label\n9,0\n7,1\n")
    images = table("id,a,b,c\n7,1,2,3\n9,4,5,6\n", labels=labels)
    assert images.names == ["7", "9"] and images.labels.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no row of numbers"),
        ("a,b,c\n", "no row of numbers"),
        ("1,2,3,0\n4,5,6,1\n", "4 columns of features, but the network takes 3"),
        ("id,a,b\n1,2,3\n", "2 columns of features beside 'id', but the network takes 3"),
        ("1,N/A,3\n4,5,6\n", "line 1: 'N/A' under 'column 2' is not a number"),
        ("a,b,c\n1,2,3\n4,nan,6\n", "line 3: 'nan' under 'b'"),
        ("a,b,c\n1,2,3\n4,5\n", "line 3: '' under 'c'"),
        ("a,b,c\n1,2,3\n4,5,6,7\n", "line 3: 4 cells"),
        ("a,b,c\n1,5,2,3\n", "line 2: 4 cells, but the heading has 3"),
        ("0,1,2\n3,4,5\n", "may be a heading or data"),
        ('"1,234",2,3\n', "'1,234' may mark decimals or thousands"),
        ("1.234;2,5;3\n", "'2,5' may mark decimals or thousands"),
        ("a,b,c,label\n1,2,3,\n4,5,6,1\n", r"no label for t\.csv\[0\]"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_and_ambiguous_tables_are_refused(table, text, message):
    with pytest.raises(SquashError, match=rf"t\.csv.*{message}"):
        table(text)
