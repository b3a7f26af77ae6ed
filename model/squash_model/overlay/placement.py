"""Where each map lies in the main memory. Maps fill it from the top, and the program from the bottom."""

from collections.abc import Collection, Sequence

import numpy as np

from .frames import Storage
from .layers import Layer


def place(layers: Sequence[Layer], source: Storage, output: int, swept_once: Collection[Layer]) -> list[int]:
    """Each buffer's first row, counted from the end of the maps' space, and so negative.

    A layer that sweeps its source only once may write over it, if it is the last to read it and stays behind.
    """
    last_read = {each.buffer: n for n, layer in enumerate(layers) for each in layer.sums.sources}
    last_read[output] = len(layers)
    sizes = [source.memory_rows, *(layer.result.storage.memory_rows for layer in layers)]
    starts = [-sizes[0]]
    for n, layer in enumerate(layers):
        size = sizes[n + 1]
        lead = min(_lead(layer), size) if layer in swept_once else size
        barred = [
            (start - (lead if last_read[buffer] == n else size), start + sizes[buffer])
            for buffer, start in enumerate(starts)
            if last_read.get(buffer, -1) >= n
        ]
        choices = [-size, *(low for low, _ in barred if low < -size)]
        starts.append(max(at for at in choices if not any(low < at < high for low, high in barred)))
    return starts


def _lead(layer: Layer) -> int:
    """The rows by which the result must start before its source, to land on no pixel still to be read."""
    window, source, result = layer.sums.window, layer.sums.sources[0].storage, layer.result.storage
    rows, columns = (
        (np.arange(count) * window.stride[axis] - window.pads[axis]).clip(min=0)
        for axis, count in enumerate((result.rows, result.columns))
    )
    first_read = (rows[:, None] * source.columns + columns).ravel() * source.pixel_rows
    still_needed = np.minimum.accumulate(first_read[::-1])[::-1]
    return int((np.arange(1, len(first_read) + 1) * result.pixel_rows - still_needed).max())
