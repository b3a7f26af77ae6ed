"""From a model's file to a design's folder."""

import io
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from squash_model import rtl, targets
from squash_model.errors import SquashError
from squash_model.formats import load_model
from squash_model.graph import Graph
from squash_model.images import ImageSource, open_images
from squash_model.model import Model
from squash_model.network import store
from squash_model.packing import Packing
from squash_model.plan import GOALS, Fabric, Plan, check_size, fit_device, plan, top_files
from squash_model.plan.block import StageBlock
from squash_model.plan.top import check_name, instance_name
from squash_model.targets import LEAVES, boards

from ..boards.routing import room
from . import curve, documents, folder, overlays
from .calibration import CHOICES, calibrated
from .stored import MODEL_STEM, NETWORK_FILE, Design

_SIZES = ("rows", "columns", "channels")


def compile_model(
    model: Path | str,
    out: Path | str,
    calibrate: ImageSource | None = None,
    *,
    bits: int | None = None,
    input_bits: int | None = None,
    clocks_per_frame: int | None = None,
    device: str | None = None,
    fastest: str = "rate",
    scale: float | None = None,
    mean: float | Sequence[float] = 0,
    std: float | Sequence[float] = 1,
    activation: str | None = None,
    fit: str = "resize",
    board: str | None = None,
    bus_width: int | None = None,
    top: str = rtl.DEFAULT_TOP,
    leaves: str = "portable",
    overlay: boards.Board | Path | str | None = None,
) -> Design:
    """Quantise and plan a model, and write a design that stands alone into the folder `out`.

    With `overlay`, the design is that board's overlay and a program for it.
    """
    out, part = Path(out), targets.device(device) if device else None
    part = _beside_shell(board, part) if board else part
    packing = None if bus_width is None else Packing(bus_width)
    check_name(top)
    if leaves not in LEAVES or (part and leaves not in ("portable", part.family.name)):
        raise SquashError(f"leaves must be {' or '.join(LEAVES)}, and suit the device, not {leaves!r}")
    if fastest not in (GOALS if part else GOALS[:1]):
        raise SquashError(f"--fastest is rate, or with --device it may be latency, not {fastest!r}")
    if overlay and (part or packing or clocks_per_frame is not None or leaves != "portable"):
        raise SquashError(
            "an overlay's hardware is fixed: leave out --device, --board, --bus-width, --clocks-per-frame "
            "and --leaves"
        )
    host = overlays.board_for(overlay, bits) if overlay else None
    folder.check_target(out)

    float_model = load_model(model)
    check_size(float_model.graph)
    images = None
    if calibrate is not None:
        shape, layout = float_model.input_shape, float_model.input_layout
        images = open_images(calibrate, shape, fit, layout=layout, split="train")
    settings: dict[str, Any] = {"bits": bits, "input_bits": input_bits, "activation": activation}
    settings |= {"scale": scale, "mean": mean, "std": std}
    quantised, calibration, notes = calibrated(float_model, images, settings)
    network = quantised.network
    files: dict[str, bytes] = {}
    if host:
        built, texts, files = overlays.build(network, host, top)
    else:
        built, texts = _streaming(network, top, part, clocks_per_frame, leaves, fastest, packing)

    manifest = {
        "format": folder.FORMAT,
        "format_version": folder.FORMAT_VERSION,
        "top": top,
        "classes": float_model.classes,
        "settings": {name: settings[name] for name in CHOICES},
        "calibration": calibration,
        "notes": notes + quantised.notes,
        **built,
        "input": _input(network, float_model),
        "output": {
            **dict(zip(_SIZES, network.maps[-1].shape, strict=True)),
            **built["output"],
            "scale": float(network.output_scale),
            "offset": float(network.output_offset),
        },
        "quantisation": quantised.to_json(),
    }
    texts = rtl.standalone(top, texts)
    texts |= documents.file_lists(top, list(texts)) | {"report.md": documents.report(manifest)}
    stored = io.BytesIO()
    store.save(network, stored)
    files |= {name: text.encode() for name, text in texts.items()}
    files |= {NETWORK_FILE: stored.getvalue(), MODEL_STEM + float_model.suffix: float_model.to_bytes()}
    manifest["files"] = {name: folder.fingerprint(content) for name, content in files.items()}
    files[folder.MANIFEST] = (json.dumps(manifest, indent=1, default=int) + "\n").encode()

    kept = folder.install(out, files)
    design = Design.open(out)
    design.manifest["notes"] += kept
    return design


def _beside_shell(name: str, part: targets.Device | None) -> targets.Device:
    if part:
        raise SquashError("--board names the device too: leave out --device")
    return room(boards.board(name))


def _plan(
    network: Graph,
    part: targets.Device | None,
    clocks: int | None,
    leaves: str,
    fastest: str,
    packing: Packing | None,
) -> Plan:
    """No faster than its bus, which would only waste area."""
    fewest = packing.fewest_clocks(network, clocks) if packing else 0
    planned = (
        fit_device(network, part, clocks, leaves, fastest) if part else plan(network, clocks, leaves=leaves)
    )
    if clocks is None and planned.clocks_per_frame < fewest:
        return _plan(network, part, fewest, leaves, fastest, packing)
    return planned


def _input(network: Graph, model: Model) -> dict[str, Any]:
    return {
        **dict(zip(_SIZES, network.input.shape, strict=True)),
        "lane_bits": network.input.format.width,
        "signed": network.input.format.signed,
        "layout": asdict(model.input_layout),
    }


def _streaming(
    network: Graph,
    top: str,
    part: targets.Device | None,
    clocks: int | None,
    leaves: str,
    fastest: str,
    packing: Packing | None,
) -> tuple[dict[str, Any], dict[str, str]]:
    """Its part of the manifest, and its Verilog."""
    planned = _plan(network, part, clocks, leaves, fastest, packing)
    manifest = {
        "leaves": leaves,
        "device": part.name if part else None,
        **_describe(planned, part.family if part else targets.DEFAULT_FAMILY),
        "curve": curve.points(network, planned, part, leaves),
    }
    if packing:
        manifest |= {"bus_width": packing.width, "clocks_per_frame": packing.clocks_per_frame(planned)}
    return manifest, packing.top_files(planned, top) if packing else top_files(planned, top)


def _describe(planned: Plan, family: targets.Family) -> dict[str, Any]:
    last = planned.blocks[-1]
    return {
        "clocks_per_frame": planned.clocks_per_frame,
        "latency_clocks": planned.latency,
        "output": {"lanes": last.lanes, "lane_bits": last.result.format.width},
        "estimate": {
            name: {
                "with_dsp": planned.cost(Fabric(each)).rounded(),
                "without_dsp": planned.cost(Fabric(each, dsp=False)).rounded(),
            }
            for name, each in targets.FAMILIES.items()
        },
        "blocks_family": family.name,
        "blocks": [
            {
                "instance": instance_name(index, block),
                "stage": block.stage.name if isinstance(block, StageBlock) else "",
                "role": block.role,
                "lanes": block.lanes,
                "clocks": block.clocks,
                **block.cost(Fabric(family)).rounded(),
            }
            for index, block in enumerate(planned.blocks)
        ],
    }
