import numpy as np

from squash_model.fixed import Format
from squash_model.graph import Graph, Map
from squash_model.network.random import random_codes
from squash_model.ops.requantise import Requantise
from squash_model.plan.operators.requantise import RequantiseBlock
from squash_model.plan.streams import connect
from squash_tb.frames import Datapath
from squash_tb.launcher import Options


def test_two_with_unequal_turns_keep_the_planned_rate():
    """With no FIFO between them, eight turns would wait for a multiple of five."""
    source = Map(1, 1, 4, Format(6, True))
    ops = [Requantise("scale", np.full(4, factor), np.zeros(4, np.int64), 7, -32, 31) for factor in (99, 11)]
    network = Graph.chain(source, ops)
    planned = connect(network, [RequantiseBlock(source, 1, op, 0, serial=True) for op in ops])
    result = Datapath.of_plan(planned).run(
        random_codes(np.random.default_rng(0), source, 12), Options("icarus")
    )
    assert np.diff(result.frame_ends)[-5:].mean() == planned.clocks_per_frame == 32
