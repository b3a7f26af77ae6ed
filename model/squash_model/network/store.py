"""A network in a file: a zip of one JSON description and a .npy for each array. Nothing in it is code."""

import inspect
import io
import json
import pkgutil
import zipfile
import zlib
from dataclasses import astuple, fields
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from .. import ops
from ..errors import SquashError
from ..fixed import Format
from ..graph import Graph, Map, Node, Op, Window

VERSION = 2  # Version 1 has only chains.
_DESCRIPTION = "network.json"


def save(network: Graph, file: Path | str | BinaryIO) -> None:
    """Write the network. Equal networks give equal bytes."""
    members: dict[str, bytes] = {}
    stages = []
    for number, node in enumerate(network.nodes):
        entry: dict[str, Any] = {"stage": type(node.op).__name__}
        if node.inputs != (number,):
            entry["inputs"] = node.inputs
        for field in fields(node.op):
            value = getattr(node.op, field.name)
            if isinstance(value, np.ndarray):
                members[f"{number}.{field.name}.npy"] = _array_bytes(value)
            elif value is not None:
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


def load(file: Path | str) -> Graph:
    try:
        with zipfile.ZipFile(file) as archive:
            description = json.loads(archive.read(_DESCRIPTION))
            if description["version"] not in range(1, VERSION + 1):
                raise ValueError(
                    f"its format is version {description['version']}, and this squash reads up to {VERSION}"
                )
            rows, columns, channels, width, signed = description["input"]
            network = Graph(
                Map(rows, columns, channels, Format(width, signed)),
                tuple(_node(archive, *numbered) for numbered in enumerate(description["stages"])),
                description["output_scale"],
                description["output_offset"],
            )
        network.check()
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


def _node(archive: zipfile.ZipFile, number: int, entry: dict[str, Any]) -> Node:
    """A field that the file lacks takes its default, so operators can gain fields."""
    kind = _operators()[entry["stage"]]
    values: dict[str, Any] = {}
    for name in (field.name for field in fields(kind)):
        if (member := f"{number}.{name}.npy") in archive.NameToInfo:
            values[name] = np.load(io.BytesIO(archive.read(member)), allow_pickle=False).astype(np.int64)
        elif name == "window":
            values[name] = Window(*map(tuple, entry[name]))
        elif name in entry:
            values[name] = tuple(entry[name]) if isinstance(entry[name], list) else entry[name]
    return Node(kind(**values), tuple(entry.get("inputs", [number])))


@cache
def _operators() -> dict[str, type[Op]]:
    """Every operator under ops/, by its name."""
    modules = [import_module(f"{ops.__name__}.{each.name}") for each in pkgutil.iter_modules(ops.__path__)]
    classes = [found for module in modules for found in inspect.getmembers(module, inspect.isclass)]
    return {name: kind for name, kind in classes if issubclass(kind, Op)}
