import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from squash_model.rtl import Bits, literal, pack_lanes, unpack_lanes


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1, 63), st.integers(1, 9), st.data())
def test_lanes_pack_as_python_integers_do(width, lanes, data):
    codes = data.draw(
        st.lists(st.integers(-1 << width - 1, (1 << width - 1) - 1), min_size=lanes, max_size=lanes)
    )
    assert Bits.pack(codes, width).value == sum(
        code % (1 << width) << n * width for n, code in enumerate(codes)
    )
    assert unpack_lanes(pack_lanes(np.array([codes]), width), lanes, width, signed=True).tolist() == [codes]


def test_literals():
    assert literal(Bits(-2, 5)) == "5'h1e"
    assert literal(Bits(5 << 1024 | 1, 1027)) == "{3'h5,\n1024'h" + "0" * 255 + "1}"
    assert literal('a"\n`b\\') == r'"a\042\012\140b\134"'
