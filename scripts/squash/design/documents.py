"""The files of a design that people and build tools read."""

import re
from typing import Any

import numpy as np
from tabulate import tabulate

from . import curve

_LISTED_STEPS = 8
_BUS = """\
- Those beats are inside. On the ports, a frame is one packet of {width}-bit beats with tkeep: its codes by
  row, column and channel, each in whole bytes, little-endian.
"""


def file_lists(top: str, names: list[str]) -> dict[str, str]:
    """files.f and a FuseSoC core, for the Verilog files `names`."""
    entries = "".join(
        f"      - {name}: {{is_include_file: true}}\n" if name.endswith(".vh") else f"      - {name}\n"
        for name in names
    )
    core = f"""\
CAPI=2:
name: "squash:design:{top}:0"
description: A network compiled by squash

filesets:
  rtl:
    file_type: verilogSource-2005
    files:
{entries}
targets:
  default:
    filesets: [rtl]
    toplevel: "{top}"
  lint:
    filesets: [rtl]
    toplevel: "{top}"
    flow: lint
    flow_options: {{tool: verilator, verilator_options: [-Wall]}}
"""
    return {"files.f": "".join(f"{name}\n" for name in names if name.endswith(".v")), f"{top}.core": core}


def _text(value: Any) -> Any:
    """A name from the model, with nothing left in it that Markdown or a terminal would act on."""
    return re.sub(r"[^\w ./:+=,;%()'-]", "?", value) if isinstance(value, str) else value


def _table(rows: list[dict[str, Any]]) -> str:
    cells = [{key.replace("_", " "): _text(value) for key, value in row.items()} for row in rows]
    return tabulate(cells, "keys", "github", missingval="-", intfmt=",", floatfmt=".3g")


def _input_meaning(coding: dict[str, Any]) -> str:
    if np.size(coding["step"]) > _LISTED_STEPS or np.ndim(coding["step"]) > 1:
        return "A code means code x step + origin: manifest.json has each column's, in `quantisation.input`."
    steps, origins = (", ".join(f"{value:z.6g}" for value in coding[name]) for name in ("step", "origin"))
    return f"To the network a code means code x ({steps}) + ({origins})."


def report(manifest: dict[str, Any]) -> str:
    source, result, coding = manifest["input"], manifest["output"], manifest["quantisation"]["input"]
    is_overlay = "overlay" in manifest
    pixels, codes = ("", "") if is_overlay else (" one a beat,", f" {result['lanes']} a beat,")
    device = f", planned for {manifest['device']}" if manifest["device"] else ""
    notes = "".join(f"- {_text(note)}\n" for note in manifest["notes"])
    if width := manifest.get("bus_width"):
        notes = _BUS.format(width=width) + notes
    return f"""\
# `{manifest["top"]}`

- A frame takes {manifest["clocks_per_frame"]:,} clocks{device}.
- A lone frame is out an estimated {manifest["latency_clocks"]:,} clocks after it begins; \
`squash verify` measures that.
- In: {source["rows"]} x {source["columns"]} pixels,{pixels} each {source["channels"]} \
{"signed" if source["signed"] else "unsigned"} {source["lane_bits"]}-bit code(s). {_input_meaning(coding)}
- Out: {result["rows"]} x {result["columns"]} x {result["channels"]} codes,{codes} \
{result["lane_bits"]} bits each. A code means code x {result["scale"]:.6g} + {result["offset"]:z.6g}.
{notes}
## Layers

Errors are RMS, relative to the float network's values on the calibration images. `weight error` is the
layer's own; `error` includes the layers before it. `saturation` is the share of values out of range.

{_table(manifest["quantisation"]["layers"])}

{_program(manifest) if is_overlay else _plan(manifest)}"""


def _program(manifest: dict[str, Any]) -> str:
    overlay = manifest["overlay"]
    memory = overlay["memory"]
    return f"""\
## Program

For the overlay on the {_text(overlay["board"])}. Of its {overlay["size"]["memory"]:,} bytes of main memory, \
the program takes {memory["program"]:,} and the maps {memory["maps"]:,}.
Without the bytes in and out, a frame takes an estimated {overlay["clocks"]:,} clocks.

{_table(manifest["blocks"])}
"""


def _plan(manifest: dict[str, Any]) -> str:
    estimates = [
        {"family": family, "DSP blocks": use.removesuffix("_dsp"), **cost}
        for family, uses in manifest["estimate"].items()
        for use, cost in uses.items()
        if not manifest["device"] or family == manifest["blocks_family"]
    ]
    return f"""\
## Plan

Area is an estimate for {manifest["blocks_family"]} with DSP blocks; `squash synth` measures it.

{_table(manifest["blocks"])}

## Estimated area

{_table(estimates)}

## Area against clocks

Estimates for {manifest["device"] or manifest["blocks_family"] + " with no DSP blocks"}. \
{curve.limit(manifest["curve"])}

{_table(curve.rows(manifest["curve"]))}
"""
