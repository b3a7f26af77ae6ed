"""`squash vectors`: the beats on a design's ports, for someone's own testbench or firmware."""

import sys
from pathlib import Path

import numpy as np

from squash_model.errors import SquashError
from squash_model.files import replacing
from squash_model.fixed import Format
from squash_model.images import ImageSource
from squash_model.network.evaluate import evaluate
from squash_tb.harness import Bus

from . import batches
from .design import Design
from .inputs import open_for, saturated_values, saturation_note

INPUT_FILE, OUTPUT_FILE = "input.hex", "output.hex"


def vectors(
    design: Design | Path | str,
    images: ImageSource,
    out: Path | str,
    *,
    fit: str = "resize",
    first: int = 0,
    limit: int | None = None,
) -> dict[str, int]:
    """Write each port's tdata into the folder `out`, a beat a line. Returns the frames and their beats."""
    design = design if isinstance(design, Design) else Design.open(design)
    if "overlay" in design.manifest:
        raise SquashError(
            "vectors are for streaming designs: an overlay takes program.bin, as docs/overlay.md says"
        )
    chosen = batches.choose(open_for(design, images, fit), first, limit)
    if chosen.note:
        print(chosen.note, file=sys.stderr)
    if saturated := saturated_values(design, chosen):
        print(saturation_note(saturated, chosen), file=sys.stderr)
    quantised, (in_bus, out_bus) = design.quantised, design.buses
    source, result = quantised.network.input, quantised.network.maps[-1]
    with (
        replacing(Path(out, INPUT_FILE)) as input_draft,
        replacing(Path(out, OUTPUT_FILE)) as output_draft,
        input_draft.open("wb") as inputs,
        output_draft.open("wb") as outputs,
    ):
        for batch in chosen.batches(batches.batch_size(source, result)):
            codes = quantised.encode(batch)
            inputs.write(_hex_lines(design, in_bus, codes))
            outputs.write(_hex_lines(design, out_bus, evaluate(quantised.network, codes)))
    return {
        "frames": len(chosen),
        "input_beats": design.datapath.in_frame,
        "output_beats": design.datapath.out_frame,
    }


def _hex_lines(design: Design, bus: Bus, codes: np.ndarray) -> bytes:
    if packing := design.packing:
        bus, codes = Bus(Format(8, False), packing.bus_bytes), packing.packets(codes, bus.format.width)[0]
    words, width = bus.pack(codes), -(-bus.width // 4)
    digits = np.frombuffer(words[:, ::-1].tobytes().hex().encode(), np.uint8).reshape(len(words), -1)
    return np.pad(digits[:, -width:], [(0, 0), (0, 1)], constant_values=ord("\n")).tobytes()
