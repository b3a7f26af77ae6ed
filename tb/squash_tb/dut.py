"""A design under test: a module, its parameters and its files."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from squash_model import rom, rtl
from squash_model.errors import SquashError

VERILOG = Path(__file__).parent / "verilog"


@dataclass(frozen=True, eq=False)
class Dut:
    """Files ending in .v or .sv are compiled. The rest are found by bare name, by `include or $readmemh."""

    module: str
    parameters: rtl.Parameters = field(default_factory=dict)
    sources: Sequence[Path] | None = None  # by default, the library's files for `module`
    texts: Mapping[str, str] = field(default_factory=dict)  # more files by name, which win over `sources`
    defines: Sequence[str] = ()

    @cached_property
    def files(self) -> dict[str, str]:
        """The text of every file, by its bare name."""
        sources = rtl.sources(self.module) if self.sources is None else self.sources
        texts = {**rom.files([self.parameters]), **self.texts}
        try:
            return {source.name: source.read_text() for source in sources} | texts
        except OSError as error:
            raise SquashError(f"cannot read {error.filename}: {error.strerror}") from None

    @cached_property
    def digest(self) -> str:
        """Changes whenever anything that a tool reads changes."""
        content = (self.module, rtl.parameter_list(self.parameters), sorted(self.files.items()), self.defines)
        return hashlib.sha256(repr(content).encode()).hexdigest()

    def detached(self) -> Dut:
        """The same design with no paths in it, for a worker on another machine."""
        return replace(self, sources=(), texts=self.files)

    def stage(self, folder: Path) -> list[Path]:
        """Write every file into `folder`, and return those to compile."""
        for name, text in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        return [folder / name for name in self.files if name.endswith((".v", ".sv"))]

    def has_port(self, name: str) -> bool:
        for text in self.files.values():
            if body := re.search(rf"^\s*module\s+{self.module}\b.*?\bendmodule", text, re.DOTALL | re.M):
                return bool(re.search(rf"^\s*(input|output)\b[^;/\n]*\b{name}\b", body[0], re.M))
        raise SquashError(f"none of the sources defines the module {self.module}")

    def inside(self, top: str, parameters: rtl.Parameters) -> Dut:
        """This stream module inside `top`, one of the Verilog tops here, which includes dut.vh.

        An include carries parameters of any width, where the simulators' command lines cut them short.
        """
        ports = ["clk", "rst", *(f"{s}_axis_t{n}" for s in "sm" for n in ("data", "valid", "ready"))]
        optional = {"s_axis_tlast": False, "m_axis_tlast": True, "frame_error": True}  # name: is an output
        ports += [port for port in optional if self.has_port(port)]
        overrides = f" #(\n{rtl.parameter_list(self.parameters)}\n)" if self.parameters else ""
        text = f"{self.module}{overrides} dut ({', '.join(f'.{port}({port})' for port in ports)});\n"
        text += "".join(
            f"assign {p} = 1'b0;\n" for p, output in optional.items() if output and p not in ports
        )
        texts = {**self.files, "dut.vh": text}
        return Dut(top, parameters, [VERILOG / f"{top}.sv"], texts, self.defines)
