"""A Network in a file: a zip of one JSON description and a .npy for each array. Nothing in it is code."""

import io
import json
import zipfile
import zlib
from dataclasses import astuple, fields
from pathlib import Path
from typing import Any, BinaryIO, get_args

import numpy as np

from ..errors import SquashError
from ..fixed import Format
from .check import check
from .stages import Map, Network, Stage, Window

VERSION = 1
_KINDS = {kind.__name__: kind for kind in get_args(Stage)}
_DESCRIPTION = "network.json"


def save(network: Network, file: Path | str | BinaryIO) -> None:
    """Write the network. Equal networks give equal bytes."""
    members: dict[str, bytes] = {}
    stages = []
    for number, stage in enumerate(network.stages):
        entry: dict[str, Any] = {"stage": type(stage).__name__}
        for field in fields(stage):
            value = getattr(stage, field.name)
            if isinstance(value, np.ndarray):
                members[f"{number}.{field.name}.npy"] = _array_bytes(value)
            else:
                entry[field.name] = astuple(value) if isinstance(value, Window) else value
        stages.append(entry)
    description = {
        "version": VERSION,
        "input": [*network.input.shape, *astuple(network.input.format)],
        "stages": stages,
        "output_scale": float(network.output_scale),
        "output_offset": float(network.output_offset),
    }
    members[_DESCRIPTION] = json.dumps(description, default=int).encode()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)  # a bare ZipInfo has a fixed date


def load(file: Path | str) -> Network:
    try:
        with zipfile.ZipFile(file) as archive:
            description = json.loads(archive.read(_DESCRIPTION))
            if description["version"] != VERSION:
                raise ValueError(f"its format is version {description['version']}, not {VERSION}")
            rows, columns, channels, width, signed = description["input"]
            network = Network(
                Map(rows, columns, channels, Format(width, signed)),
                tuple(_stage(archive, *numbered) for numbered in enumerate(description["stages"])),
                description["output_scale"],
                description["output_offset"],
            )
        check(network)
    except OSError as error:
        raise SquashError(f"cannot read the network {file}: {error.strerror or error}") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise SquashError(f"{file} is damaged, or is not a squash network: {error}") from error
    return network


def _array_bytes(array: np.ndarray) -> bytes:
    width = Format.holding(array.min(), array.max(), signed=True).width
    size = next(size for size in (1, 2, 4, 8) if width <= 8 * size)
    content = io.BytesIO()
    np.save(content, np.ascontiguousarray(array, f"<i{size}"), allow_pickle=False)
    return content.getvalue()


def _stage(archive: zipfile.ZipFile, number: int, entry: dict[str, Any]) -> Stage:
    kind = _KINDS[entry["stage"]]
    values: dict[str, Any] = {}
    for name in (field.name for field in fields(kind)):
        if name not in entry:
            content = io.BytesIO(archive.read(f"{number}.{name}.npy"))
            values[name] = np.load(content, allow_pickle=False).astype(np.int64)
        elif name == "window":
            values[name] = Window(*map(tuple, entry[name]))
        else:
            values[name] = tuple(entry[name]) if name == "pads" else entry[name]
    return kind(**values)
