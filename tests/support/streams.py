"""Shared by the tests of stream modules."""

import numpy as np

from squash_tb.checker import check_equal
from squash_tb.harness import STALL_PATTERNS, stream


def check_under_stalls(dut, source, sink, codes, expected, options, patterns=STALL_PATTERNS, **settings):
    """Stream `codes` under each stall pattern, with a reset cutting in. Returns the last result."""
    for number, name in enumerate(patterns):
        result = stream(
            dut,
            source,
            sink,
            codes,
            options,
            out_beats=np.size(expected) // sink.lanes,
            stalls=STALL_PATTERNS[name],
            reset_at=7 + 13 * number,
            **settings,
        )
        check_equal(f"{dut.module} with {name} stalls", expected, result.codes, options)
    return result
