"""Synthesis of a compiled design, with the planner's estimate beside the result."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from squash_model import targets
from squash_model.errors import SquashError
from squash_model.files import discard, write_whole
from squash_tb.cores.files import read_text
from squash_tb.dut import Dut
from squash_tb.synthesis.counting import RESOURCES
from squash_tb.synthesis.netlist import area

from ..design import Design
from . import place

RESULTS = Path("build/synth")


def synth(
    design: Design | Path | str,
    family: str | None = None,
    device: str | None = None,
    *,
    dsp: bool = False,
    seeds: int = 1,
    pins: Path | str | None = None,
    package: str | None = None,
    top: Path | str | None = None,
    out: Path | str = RESULTS,
) -> dict[str, Any]:
    """The area of a design on a family, with block RAM, and with DSP blocks if `dsp` is set.

    A `device` implies its family and its DSP blocks. It is also placed and routed where that can be done,
    unless `seeds` is 0. With a pin file in `pins`, the real top is routed, to a bitstream in `out`.
    `top` is the user's own: a Verilog file, or the name of a module in the design's files.f.
    """
    part = targets.device(device) if device else None
    folder = design.folder if isinstance(design, Design) else Path(design)
    if part and part.family.router and pins:
        discard(result_file(folder, part.name, part.family.router.suffix, out))
    design = design if isinstance(design, Design) else Design.open(design)
    family = family_for(design, family, part)
    if part is None and (pins or package):
        raise SquashError("pins and a package belong to a device: name one with --device")
    if part and part.packages and package:
        part = part.in_package(package)
    dsp = part.dsps > 0 if part else dsp
    dut = own_top(design, top) if top else design.dut
    clocks = design.manifest["clocks_per_frame"]
    result: dict[str, Any] = {
        "top": dut.module,
        "digest": dut.digest,
        "clocks_per_frame": clocks,
    }

    timing = None
    if part and pins:
        timing, packed = place.bitstream(dut, part, Path(pins))
        target = result_file(folder, part.name, packed.suffix, out)
        write_whole(target, packed.read_bytes())
        result["bitstream"] = str(target)
    elif part and part.nextpnr and seeds:
        timing = place.fmax(dut, part, seeds=seeds, block_ram=True, dsp=True)
    if part:
        used = place.fitted(dut, part, block_ram=True, dsp=dsp).area
    else:
        used = area(dut, family, block_ram=True, dsp=dsp)

    estimates = design.manifest["estimate"].get(family, {})  # An earlier squash knew fewer families.
    result |= asdict(used) | {"estimate": estimates.get("with_dsp" if dsp else "without_dsp", {})}
    if part:
        result |= {"device": part.name, "available": {name: getattr(part, name) for name in RESOURCES}}
    if part and timing:
        result |= {"package": part.package, "speed_grade": part.grade}
        result |= {"fmax_mhz": timing.mhz, "fmax_seeds": timing.seeds, "sites": timing.used}
        result |= {"frames_per_second": round(timing.mhz * 1e6 / clocks, 1), "route_seconds": timing.seconds}
    return result


def own_top(design: Design, top: Path | str) -> Dut:
    """The design under a module that it lists, or under the one that a file is named after."""
    file, texts = Path(top), design.dut.files
    if file.suffix in (".v", ".sv"):
        if file.name in texts and file.resolve().parent != design.folder.resolve():
            raise SquashError(f"the design has a file named {file.name} too: rename {file}")
        texts = texts | {file.name: read_text(file)}
    modules = re.findall(r"^\s*module\s+(\w+)", texts.get(file.name, "\n".join(texts.values())), re.MULTILINE)
    if file.name in texts and len(modules) == 1:
        return Dut(modules[0], {}, (), texts)
    if file.stem not in modules:
        where = file if file.name in texts else "the design's files.f"
        raise SquashError(f"there is no module {file.stem} in {where}")
    return Dut(file.stem, {}, (), texts)


def result_file(folder: Path, target: str, suffix: str, out: Path | str) -> Path:
    return Path(out) / f"{folder.resolve().name}-{target}{suffix}"


def family_for(design: Design, named: str | None = None, part: targets.Device | None = None) -> str:
    """The family that was asked for, or else the one that the design was compiled for."""
    planned = design.manifest["device"]
    default = part.family if part else targets.device(planned).family if planned else targets.DEFAULT_FAMILY
    family = targets.family(named).name if named else default.name
    if part and part.family.name != family:
        raise SquashError(f"the {part.name} is of the {part.family.name} family, not {family}")
    if design.manifest["leaves"] not in ("portable", family):
        raise SquashError(
            f"this design uses {design.manifest['leaves']} primitives; compile it again for {family}"
        )
    return family


def table(result: dict[str, Any]) -> list[dict[str, Any]]:
    """A row for each resource."""
    return [
        {
            result.get("device", result["family"]): label,
            "used": result[name],
            "estimate": result["estimate"].get(name),
        }
        | ({"available": result["available"][name]} if "available" in result else {})
        for name, label in RESOURCES.items()
    ]


def summary(result: dict[str, Any]) -> str:
    rate = f"{result['clocks_per_frame']:,} clocks a frame"
    if "fmax_mhz" in result:
        return (
            f"Fmax {result['fmax_mhz']:.1f} MHz at {rate}: {result['frames_per_second']:,.0f} frames a second"
        )
    return f"{rate}; not placed and routed"
