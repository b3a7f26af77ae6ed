"""The FIFOs that keep branches from deadlock, whatever the stalls.

A fork waits for all its branches. So while one branch gathers the pixels that its next result needs, what
the others give must have somewhere to go. Each join has a root: the value where the smallest region with
one way in and one way out begins. When x pixels have left the root, every stream in the region is sure to
have given `least(x)` pixels, if it is not held up, and cannot have begun more than `most(x + 1)`. The two
differ at the end of a frame: a window gives its last results by itself if no frame follows, but once the
next frame has begun they wait for that frame's pixels. `least` assumes the second case, and `most` the
first.

Each input of a join gets room for the largest `most(x + 1)`, less what the join takes on its other inputs'
`least(x)`. Now suppose a deadlock, and take the greatest x at which every stream has given `least(x)`. Some
block could give more but is held up. Follow the hold-up downstream: every pixel on the way is within
`most(x + 1)`, and it ends at a join that waits for another input. That join has taken all of the other
input's `least(x)`, so the pixel that it holds up fits in its FIFO, which is a contradiction. After a lone
frame every block gives its whole result, so the same holds with `least` cut off at the frame's end.
"""

from collections.abc import Sequence

import numpy as np

from .block import Block
from .pace import count_up_to

Inputs = Sequence[tuple[int, ...]]  # for each stage, the stages that feed it
Progress = tuple[np.ndarray, np.ndarray]  # least(x) and most(x + 1), for each x of one frame


def safe_depths(stages: Sequence[Block], inputs: Inputs) -> dict[int, list[int]]:
    """For each stage that is a join, the pixels that the FIFO on each of its inputs must hold."""
    roots, depths = _roots(inputs), {}
    last_reader = {source: sink for sink, sources in enumerate(inputs) for source in sources}
    for root in set(roots.values()):
        passed = np.arange(stages[root].result.pixels)
        live = {root: (passed, passed + 1)}
        for sink in range(root + 1, max(join for join in roots if roots[join] == root) + 1):
            if not live.keys() >= set(inputs[sink]):
                continue
            given = [live[source] for source in inputs[sink]]
            if len(given) == 1:
                live[sink] = _through(stages[sink], *given[0])
            else:
                live[sink], needed = _join(stages[sink], given)
                if roots[sink] == root:
                    depths[sink] = needed
            live = {value: each for value, each in live.items() if last_reader[value] > sink}
    return depths


def _through(block: Block, least: np.ndarray, most: np.ndarray) -> Progress:
    needs, pixels = block.result_steps().needs(), block.source.pixels
    begun = count_up_to(needs.clip(max=pixels), pixels, most) + int(block.begins_early)
    return count_up_to(needs, pixels, least), begun


def _join(block: Block, given: list[Progress]) -> tuple[Progress, list[int]]:
    uses = [block.result.pixels // port.map.pixels for port in block.inputs]  # of each pixel
    sure = [least * times for (least, _), times in zip(given, uses, strict=True)]
    depths = []
    for index, ((_, most), times) in enumerate(zip(given, uses, strict=True)):
        done = np.min(sure[:index] + sure[index + 1 :], axis=0)
        depths.append(int((most - np.ceil(done / times)).max()))
    begun = [most * times for (_, most), times in zip(given, uses, strict=True)]
    return (np.min(sure, axis=0), np.max(begun, axis=0)), depths


def _roots(inputs: Inputs) -> dict[int, int]:
    """Each join's nearest dominator that dominates a post-dominator of its own, at or past the join."""
    dominators = [{0}]
    for sink, sources in enumerate(inputs[1:], 1):
        dominators.append(set.intersection(*(dominators[source] for source in sources)) | {sink})
    after: dict[int, set[int]] = {len(inputs) - 1: set()}  # strict post-dominators
    for sink in reversed(range(len(inputs))):
        for source in inputs[sink]:
            after[source] = after.get(source, after[sink] | {sink}) & (after[sink] | {sink})
    return {
        join: max(
            value
            for value in dominators[join]
            if any(end >= join and value in dominators[end] for end in after[value]) and value != join
        )
        for join, sources in enumerate(inputs)
        if len(sources) > 1
    }
