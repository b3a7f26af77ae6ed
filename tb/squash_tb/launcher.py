"""The one way to run a simulation, with every false pass closed.

A build is keyed on all that goes into it and is never changed afterwards. Each run has a folder of its
own. A run passes only if a test ran, none failed or broke, and the simulator reported no error.
"""

import json
import os
import re
import shutil
import sys
import tempfile
import uuid
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from squash_model import paths
from squash_model.errors import SquashError

from . import processes, simulators, tools
from .cache import cached_folder
from .dut import Dut
from .options import SIMULATORS, Options
from .waves import ANNOUNCEMENT

__all__ = ["SIMULATORS", "Dut", "Options", "SimulationError", "build", "launch", "wave_file"]

_FAILED_TEST = re.compile(r".* failed: ")
_RUNTIME_ERROR = re.compile(r"^(ERROR:|FATAL:|.*%Error|.*%Fatal|.*\$readmem).*", re.M)
_SHORT_DATA = re.compile(
    r"^.*(Not enough words|Standard inconsistency|1364-2005 standard|file ended before).*", re.M
)


class SimulationError(SquashError):
    """A design did not build, or a simulation did not pass."""


def launch(
    dut: Dut,
    bench: str | Path,
    options: Options,
    data: Any = None,
    *,
    test: str | None = None,
    inputs: Mapping[str, bytes] | None = None,
) -> dict[str, bytes]:
    """Run the cocotb tests of `bench`, a Python module or file, or those whose names match `test`.

    The bench runs in a fresh folder that holds `data` as data.json, and the files `inputs`.
    Returns the other files that it left there.
    """
    built = build(dut, options)
    with tempfile.TemporaryDirectory(prefix="squash-") as name:
        folder = Path(name)
        given = {"data.json": json.dumps(data).encode(), **(inputs or {})}
        given |= {n: t.encode() for n, t in dut.files.items() if not n.endswith((".v", ".sv", ".vh"))}
        for file, content in given.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(content)
        module = bench.stem if isinstance(bench, Path) else bench
        _, command, variables = simulators.commands(dut, module, options, built)
        if isinstance(bench, Path):
            variables["PYTHONPATH"] = f"{bench.resolve().parent}{os.pathsep}{variables['PYTHONPATH']}"
        variables |= {"COCOTB_RESULTS_FILE": "results.xml", "COCOTB_RANDOM_SEED": str(options.seed)}
        variables |= {"COCOTB_TEST_FILTER": test} if test else {}
        command += options.plusargs
        done = processes.run(
            command, folder, variables, timeout=options.watchdog, heartbeat=folder / "heartbeat"
        )
        log = done.log if options.x_as is None else _SHORT_DATA.sub("", done.log)
        _keep_records(folder, dut, options)
        if problem := _judge(done.status, log, folder / "results.xml"):
            if options.diagnose and _FAILED_TEST.match(problem):
                if not options.waves:  # This second run raises, if the failure comes again.
                    launch(dut, bench, replace(options, waves=True), data, test=test, inputs=inputs)
                if wave_file(dut, options).exists():
                    problem += f"\n{ANNOUNCEMENT}{wave_file(dut, options)}"
            raise SimulationError(options.explain(f"{options.label or dut.module}: {problem}"))
        return {f.name: f.read_bytes() for f in folder.iterdir() if f.is_file() and f.name not in given}


def build(dut: Dut, options: Options) -> Path:
    """The folder that holds `dut` compiled for these options, built now if need be."""
    program = simulators.PROGRAMS[options.simulator]
    if options.simulator == "verilator" and re.search(r"\s", cache := str(paths.cache_dir("builds"))):
        raise SquashError(f"Verilator cannot build under a path with a space; set SQUASH_CACHE: {cache}")
    tool = (str(tools.find(program)), tools.version(program), sys.prefix, metadata.version("cocotb"))
    inputs = [
        dut.digest,
        tool,
        Path(simulators.__file__),
        options.waves,
        options.coverage,
        options.x_as is None,
    ]
    return cached_folder("builds", inputs, partial(_compile, dut, options))


def wave_file(dut: Dut, options: Options) -> Path:
    return options.out / f"{options.label or dut.module}.fst"


def _compile(dut: Dut, options: Options, results: Path, folder: Path) -> None:
    simulators.stage(dut, folder)
    steps, _, variables = simulators.commands(dut, "", options, folder)
    variables.pop("PYTHONHOME", None)  # cocotb-test sets it, and it crashes Verilator's build.
    for step in steps:
        # With bare file names, messages and compiled objects are the same in every build folder.
        done = processes.run(
            [word.replace(f"{folder}/", "").replace(str(folder), ".") for word in step], folder, variables
        )
        if done.status or re.search(r"warning: parameter \w+ not found", done.log):
            raise SimulationError(f"{options.label or dut.module}{_build_failure(done.log)}")
    program = dut.module if options.simulator == "verilator" else f"{dut.module}.vvp"
    (folder / program).rename(results / program)


def _build_failure(log: str) -> str:
    if illegal := dict.fromkeys(re.findall(r"sq_error_(\w+)(?![\w.])", log)):
        return f": illegal parameter: {'; '.join(illegal)}"
    errors = [line for line in log.splitlines() if re.search(r"error|sorry|not found", line, re.I)]
    return " does not build:\n" + "\n".join(line[:300] for line in (errors or log.splitlines())[:12])


def _judge(status: int, log: str, results: Path) -> str | None:
    """Why a run is not a pass, if it is not."""
    if reported := _RUNTIME_ERROR.search(log):
        return reported[0].strip()
    tail = "\n".join(log.splitlines()[-20:])
    if not results.is_file():
        return f"the simulation ended without results:\n{tail}"
    cases = list(ElementTree.parse(results).iter("testcase"))
    for case in cases:
        for fault in (*case.iter("failure"), *case.iter("error")):
            return f"{case.get('name')} failed: {fault.get('message') or tail}"
    if all(case.find("skipped") is not None for case in cases):
        return f"no test ran:\n{tail}"
    return f"the simulator exited with status {status}:\n{tail}" if status else None


def _keep_records(folder: Path, dut: Dut, options: Options) -> None:
    """Move waves and coverage out of the run's folder, whether or not the run passed."""
    records = {
        "dump.fst": wave_file(dut, options),
        "coverage.dat": options.out / "coverage" / f"{uuid.uuid4().hex}.dat",
    }
    for name, target in records.items():
        if (folder / name).exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(folder / name, target)
