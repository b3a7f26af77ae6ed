"""A design as it lies in its folder."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from squash_model.errors import SquashError
from squash_model.fixed import Format
from squash_model.formats import load_model
from squash_model.layout import Layout
from squash_model.model import Model
from squash_model.network import store
from squash_model.overlay.frames import Frames
from squash_model.packing import Packing
from squash_model.quantise import Quantised
from squash_tb.dut import Dut
from squash_tb.frames import Datapath
from squash_tb.harness import Bus
from squash_tb.overlay import BYTES, OverlayDatapath
from squash_tb.packed import PackedDatapath
from squash_tb.primitives import with_primitives

from .folder import MANIFEST, fingerprint, read_manifest

NETWORK_FILE, MODEL_STEM, SOURCE_LIST = "network.zip", "model", "files.f"
PROGRAM_FILE = "program.bin"  # of an overlay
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
    def open(cls, folder: Path | str) -> Design:
        folder = Path(folder)
        manifest = read_manifest(folder)
        if manifest is None:
            raise SquashError(f"{folder} is not a design: it has no {MANIFEST}. `squash compile` makes one")
        if missing := _FIELDS - manifest.keys():
            raise SquashError(f"{folder / MANIFEST} is damaged: it lacks {', '.join(sorted(missing))}")
        return cls(folder, manifest)

    def _file(self, name: str) -> Path:
        """One of the design's files. Modules and their list may be edited, but data may not be cut."""
        file = self.folder / name
        if not file.is_file():
            raise SquashError(f"{file} is missing: compile the design again")
        size, written = file.stat().st_size, self.manifest["files"][name]["bytes"]
        if size < written and file.suffix not in (".v", ".f"):
            raise SquashError(f"{file} is short, {size} bytes of {written}: compile the design again")
        return file

    @cached_property
    def quantised(self) -> Quantised:
        return Quantised.from_json(self.manifest["quantisation"], store.load(self._file(NETWORK_FILE)))

    @cached_property
    def float_model(self) -> Model:
        name = f"{MODEL_STEM}.tflite"
        return load_model(self._file(name if name in self.manifest["files"] else f"{MODEL_STEM}.onnx"))

    @property
    def input_layout(self) -> Layout:
        return Layout.from_json(self.manifest["input"]["layout"])

    @property
    def settings(self) -> dict[str, Any]:
        """The keyword arguments with which it was quantised. Format version 1 shows only its widths."""
        widths = [layer["weight_bits"] for layer in self.quantised.layers]
        chosen = self.manifest.get("settings") or {"bits": max([2, *widths])}
        return chosen | (self.quantised.coding.pixels or {})

    @property
    def packing(self) -> Packing | None:
        """Its bus, if it was compiled with a bus width."""
        return Packing(width) if (width := self.manifest.get("bus_width")) else None

    @property
    def usual_outputs(self) -> dict[str, float]:
        """The size of the float outputs in calibration, if it had any."""
        return (self.manifest.get("calibration") or {}).get("outputs", {})

    @cached_property
    def dut(self) -> Dut:
        """What a user's tools would build: the sources in files.f, with the folder as the include path."""
        written = self.manifest["files"]
        includes = {self._file(name) for name in written if name.endswith(".vh")} | {
            *self.folder.glob("*.vh")
        }
        dut = Dut(self.manifest["top"], sources=[*self._listed_sources(), *sorted(includes)])
        modules = set(re.findall(r"^\s*module\s+(\w+)", "\n".join(dut.files.values()), re.MULTILINE))
        for name in written:
            if name.endswith(".v") and name not in dut.files and name.removesuffix(".v") not in modules:
                raise SquashError(f"{self.folder / SOURCE_LIST} lacks {name}, which the design needs")
        return dut

    def _listed_sources(self) -> list[Path]:
        listing = self._file(SOURCE_LIST)
        lines = listing.read_text("utf-8-sig", "replace").splitlines()
        names = [name for line in lines if (name := re.split(r"//|#", line)[0].strip())]
        sources = [self.folder / name for name in names]
        for name, source in zip(names, sources, strict=True):
            if source.suffix not in (".v", ".sv"):
                raise SquashError(f"{listing} must list a Verilog file on each line, not {name!r}")
            if not source.is_file():
                raise SquashError(f"{source} is missing, and {listing} lists it")
        if len({source.name for source in sources}) < len(sources):
            raise SquashError(f"{listing} lists two files of one name")
        return sources

    def _program(self) -> bytes:
        content = self._file(PROGRAM_FILE).read_bytes()
        if fingerprint(content) != self.manifest["files"][PROGRAM_FILE]:
            raise SquashError(f"{self.folder / PROGRAM_FILE} is damaged: compile the design again")
        return content

    @property
    def buses(self) -> tuple[Bus, Bus]:
        """What tdata carries, in and out, before any `packing`."""
        source, output = self.quantised.network.input, self.manifest["output"]
        lanes = Format(output["lane_bits"], signed=True)
        return Bus(source.format, source.channels), Bus(
            lanes, output["lanes"], output["scale"], output["offset"]
        )

    @cached_property
    def datapath(self) -> Datapath:
        """The design ready to simulate."""
        network, leaves = self.quantised.network, self.manifest["leaves"]
        dut = self.dut if leaves == "portable" else with_primitives(self.dut, leaves)
        if overlay := self.manifest.get("overlay"):
            ends, frames = (network.input, network.maps[-1]), Frames.from_json(overlay["frames"])
            return OverlayDatapath(
                dut, *ends, BYTES, BYTES, self.manifest["clocks_per_frame"], self._program(), frames
            )
        plain = Datapath(
            dut,
            network.input,
            network.maps[-1],
            *self.buses,
            latency=sum(block["clocks"] for block in self.manifest["blocks"]),
        )
        return PackedDatapath.around(plain, self.packing) if self.packing else plain
