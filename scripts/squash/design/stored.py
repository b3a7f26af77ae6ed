"""A design as it lies in its folder."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from squash_model.errors import SquashError
from squash_model.fixed import Format
from squash_model.layout import Layout
from squash_model.network import store
from squash_model.onnx_import import FloatModel, load_model
from squash_model.quantise import Quantised
from squash_tb.dut import Dut
from squash_tb.frames import Datapath
from squash_tb.harness import Bus
from squash_tb.primitives import with_primitives

from .folder import MANIFEST, read_manifest

NETWORK_FILE, MODEL_FILE = "network.zip", "model.onnx"
_FIELDS = {
    "top",
    "leaves",
    "device",
    "clocks_per_frame",
    "classes",
    "input",
    "output",
    "blocks",
    "quantisation",
}


@dataclass(frozen=True, eq=False)
class Design:
    folder: Path
    manifest: dict[str, Any]

    @classmethod
    def open(cls, folder: Path | str) -> "Design":
        folder = Path(folder)
        manifest = read_manifest(folder)
        if manifest is None:
            raise SquashError(f"{folder} is not a design: it has no {MANIFEST}. `squash compile` makes one")
        if missing := _FIELDS - manifest.keys():
            raise SquashError(f"{folder / MANIFEST} is damaged: it lacks {', '.join(sorted(missing))}")
        return cls(folder, manifest)

    def _file(self, name: str) -> Path:
        """One of the design's files. Verilog modules may be edited, but data may not be cut."""
        file = self.folder / name
        if not file.is_file():
            raise SquashError(f"{file} is missing: compile the design again")
        size, written = file.stat().st_size, self.manifest["files"][name]["bytes"]
        if size < written and file.suffix != ".v":
            raise SquashError(f"{file} is short, {size} bytes of {written}: compile the design again")
        return file

    @cached_property
    def quantised(self) -> Quantised:
        return Quantised.from_json(self.manifest["quantisation"], store.load(self._file(NETWORK_FILE)))

    @cached_property
    def float_model(self) -> FloatModel:
        return load_model(self._file(MODEL_FILE))

    @property
    def input_layout(self) -> Layout:
        return Layout.from_json(self.manifest["input"]["layout"])

    @cached_property
    def dut(self) -> Dut:
        sources = [self._file(name) for name in self.manifest["files"] if name.endswith((".v", ".vh"))]
        return Dut(self.manifest["top"], sources=sources)

    @cached_property
    def datapath(self) -> Datapath:
        """The design ready to simulate."""
        network, output, leaves = self.quantised.network, self.manifest["output"], self.manifest["leaves"]
        return Datapath(
            self.dut if leaves == "portable" else with_primitives(self.dut, leaves),
            network.input,
            network.maps[-1],
            Bus(network.input.format, network.input.channels),
            Bus(Format(output["lane_bits"], True), output["lanes"], output["scale"], output["offset"]),
            latency=sum(block["clocks"] for block in self.manifest["blocks"]),
        )
