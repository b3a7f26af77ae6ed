"""One unbroken run of many clocks through a small three-layer network, under random stalls."""

from dataclasses import replace
from math import ceil

import numpy as np

from squash_tb.cases.case import Traffic, seeded
from squash_tb.cases.network_cases import small_cnn3
from squash_tb.harness import Stalls
from squash_tb.launcher import Options, SimulationError

_DIFFERENT_FRAMES = 20_011  # They repeat, but the stalls never do.
_STALLS = Stalls(0.6, 0.95, spell=30)  # The sink is slow enough to hold the source back at times.
_TRIAL_FRAMES = 2000
_MARGIN = 1.1


def soak(clocks: int, options: Options) -> tuple[str, int]:
    """Check every output of a run of at least `clocks`. Returns the design's name and the clocks run."""
    case, options = small_cnn3(), replace(options, label="soak")
    count = min(_DIFFERENT_FRAMES, ceil(clocks / case.clocks_per_frame))
    codes = case.draw(seeded(options.seed, "soak"), count).astype(np.uint8)
    expected = case.model(codes).astype(np.int8)

    def run(frames: int) -> int:
        picks = np.arange(frames) % count
        traffic = Traffic(codes[picks], np.tile(case.whole(codes[:1]).last, frames), expected[picks])
        return case.check(traffic, options, None, _STALLS).clocks

    trial = min(_TRIAL_FRAMES, count)
    ran = run(ceil(_MARGIN * clocks * trial / run(trial)) + 1)
    if ran < clocks:
        raise SimulationError(options.explain(f"soak: it ended after {ran:,} of {clocks:,} clocks"))
    return case.name, ran
