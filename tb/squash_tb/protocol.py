"""Frames through any stream module, driven by cocotbext-axi: an AXI4-Stream peer that we did not write."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .harness import NO_STALLS, Bus, Stalls
from .launcher import Dut, Options, launch


@dataclass(frozen=True)
class Exchange:
    frames: list[np.ndarray]  # codes [beats, lanes], split at tlast; one beat each if there is no tlast
    seconds: float  # from the first beat in to the last beat out


def exchange(
    dut: Dut,
    source: Bus,
    sink: Bus,
    frames: Sequence[np.ndarray],
    options: Options,
    *,
    out_beats: int | None = None,
    stalls: Stalls = NO_STALLS,
    patience: int = 20_000,
) -> Exchange:
    """Send `frames`, each ended by tlast, and collect `out_beats` beats: by default, as many as went in.

    The run fails if an output frame takes over `patience` clocks.
    """
    words = [[word[::-1].tobytes().hex() for word in source.pack(frame)] for frame in frames]
    job = {
        "frames": words,
        "out_beats": sum(map(len, words)) if out_beats is None else out_beats,
        "has_last": dut.has_port("m_axis_tlast"),
        "idle": stalls.idle,
        "busy": stalls.busy,
        "patience": patience,
        "drain": 100,
    }
    ports = dut.inside("sq_ports", {"IN_W": source.width, "OUT_W": sink.width})
    files = launch(ports, "squash_tb.benches.axis", replace(options, label=options.label or dut.module), job)
    answer = json.loads(files["frames.json"])
    size = -(-sink.width // 8)
    raw = [b"".join(int(word, 16).to_bytes(size, "little") for word in frame) for frame in answer["frames"]]
    codes = [sink.unpack(np.frombuffer(frame, np.uint8).reshape(-1, size)) for frame in raw]
    return Exchange(codes, answer["seconds"])
