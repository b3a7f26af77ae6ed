"""The one way to run a simulation: cocotb-test's commands, with every false pass closed.

A build is keyed on all that goes into it and is never changed afterwards. Each run has a folder of its
own. A run passes only if a test ran, none failed or broke, and the simulator reported no error.
"""

import json
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
import uuid
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import find_libpython

from squash_model import paths, rtl
from squash_model.errors import SquashError

from . import processes, tools
from .cache import cached_folder
from .dut import Dut
from .options import SIMULATORS, Options
from .waves import ANNOUNCEMENT, HARNESS

__all__ = ["SIMULATORS", "Dut", "Options", "SimulationError", "build", "launch", "wave_file"]

PROGRAMS = {"verilator": "verilator", "icarus": "iverilog"}
MAX_PARAMETER_BITS = 1024  # of a top module; Icarus cuts long values on its command line without a word
LARGE_DESIGN_BYTES = 200_000  # Waves of larger sources stop at the layers' ports.
_DUMP = """module sq_dump;  // Icarus records from the time +dump_from, or from the start.
  longint from;
  initial begin
    if ($value$plusargs("dump_from=%d", from)) #(from);
    $dumpfile("dump.fst");
    $dumpvars({depth}, {top});
  end
endmodule
"""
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
        _, command, variables = _commands(dut, module, options, built)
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
    program = PROGRAMS[options.simulator]
    if options.simulator == "verilator" and re.search(r"\s", cache := str(paths.cache_dir("builds"))):
        raise SquashError(f"Verilator cannot build under a path with a space; set SQUASH_CACHE: {cache}")
    tool = (str(tools.find(program)), tools.version(program), sys.prefix, metadata.version("cocotb"))
    inputs = [dut.digest, tool, Path(__file__), options.waves, options.coverage, options.x_as is None]
    return cached_folder("builds", inputs, partial(_compile, dut, options))


def wave_file(dut: Dut, options: Options) -> Path:
    return options.out / f"{options.label or dut.module}.fst"


def _compile(dut: Dut, options: Options, results: Path, folder: Path) -> None:
    dut.stage(folder)
    (folder / "sq_dump.v").write_text(_DUMP.format(depth=_wave_depth(dut), top=dut.module))
    (folder / "timescale.f").write_text("+timescale+1ns/1ps\n")
    steps, _, variables = _commands(dut, "", options, folder)
    variables.pop("PYTHONHOME", None)  # cocotb-test sets it, and it crashes Verilator's build.
    for step in steps:
        # With bare file names, messages and compiled objects are the same in every build folder.
        done = processes.run([word.removeprefix(f"{folder}/") for word in step], folder, variables)
        if done.status or re.search(r"warning: parameter \w+ not found", done.log):
            raise SimulationError(f"{options.label or dut.module}{_build_failure(done.log)}")
    program = dut.module if options.simulator == "verilator" else f"{dut.module}.vvp"
    (folder / program).rename(results / program)


def _build_failure(log: str) -> str:
    if illegal := dict.fromkeys(re.findall(r"sq_error_(\w+)(?![\w.])", log)):
        return f": illegal parameter: {'; '.join(illegal)}"
    errors = [line for line in log.splitlines() if re.search(r"error|not found", line, re.I)]
    return " does not build:\n" + "\n".join(line[:300] for line in (errors or log.splitlines())[:12])


def _wave_depth(dut: Dut) -> int:
    return 3 if sum(map(len, dut.files.values())) > LARGE_DESIGN_BYTES else 99


def _commands(
    dut: Dut, bench: str, options: Options, folder: Path
) -> tuple[list[list[str]], list[str], dict[str, str]]:
    """The build steps, the run command, and their environment."""
    from cocotb_test import simulator

    if find_libpython.find_libpython() is None:
        raise SquashError(f"cocotb needs a Python with a shared libpython, and {sys.executable} has none")
    if any(isinstance(v, rtl.Bits) and v.width > MAX_PARAMETER_BITS for v in dut.parameters.values()):
        raise SquashError(f"a top module's parameter has over {MAX_PARAMETER_BITS} bits: use Dut.inside")
    settings = {
        "toplevel": dut.module,
        "module": bench,
        "verilog_sources": [str(folder / name) for name in dut.files if name.endswith((".v", ".sv"))],
        "includes": [str(folder)],
        "defines": list(dut.defines),
        "parameters": {name: rtl.literal(value) for name, value in dut.parameters.items()},
        "sim_build": str(folder),
        "waves": False,
    }
    variables = tools.environment(PROGRAMS[options.simulator])
    search_path = variables["PATH"]
    if options.simulator == "icarus":
        dump = ["-s", "sq_dump", "sq_dump.v"] if options.waves else []
        runner = simulator.Icarus(compile_args=["-f", "timescale.f", *dump], **settings)
        _restore_signals(runner)
        steps, command = [runner.compile_command()], [*runner.run_command(), "-fst"]
    else:
        flags, make_flags = _verilator_flags(dut, options, variables)
        runner = simulator.Verilator(make_flags, compile_args=flags, timescale="1ns/1ps", **settings)
        _restore_signals(runner)
        if shutil.which("verilator") is None:  # cocotb-test looks on this process's own PATH.
            os.environ["PATH"] += os.pathsep + str(tools.find("verilator").parent)
        *steps, command = runner.build_command()
        steps[0][1] = str(tools.find("verilator"))
        if any("verilator public" in text for text in dut.files.values()):
            steps[0].remove("--public-flat-rw")  # It stops Verilator from optimising any signal away.
        unset = 2 if options.x_as is None else options.x_as  # 2 is random.
        seed = (options.seed + (unset == 1)) % (2**31 - 1) + 1  # An assigned X follows only the seed.
        command += [f"+verilator+rand+reset+{unset}", f"+verilator+seed+{seed}"]
        command += ["--trace"] if options.waves else []
    runner.set_env()
    variables |= {name: value for name, value in runner.env.items() if value != os.environ.get(name)}
    variables["PATH"] = search_path
    for name in ("COCOTB_TEST_FILTER", "COCOTB_TESTCASE", "MAKEFLAGS", "PYTHONDONTWRITEBYTECODE"):
        variables.pop(name, None)
    variables |= {"COCOTB_ANSI_OUTPUT": "0", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    # pytest's fuller assertion messages cost start-up time, and our own benches give their own.
    rewritten = "" if bench.startswith("squash_tb.benches.") else f"{bench.rpartition('.')[2]}.py"
    variables |= {"COCOTB_REWRITE_ASSERTION_FILES": rewritten}
    return steps, command, variables


def _restore_signals(runner: Any) -> None:
    """cocotb-test takes over Ctrl-C and SIGTERM when a runner is made."""
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, runner.old_sigint_h)
        signal.signal(signal.SIGTERM, runner.old_sigterm_h)


def _verilator_flags(dut: Dut, options: Options, variables: dict[str, str]) -> tuple[list[str], list[str]]:
    flags = ["-Wno-fatal", "-Wno-lint", "-Wno-style", "-O3", "--x-initial", "unique"]
    flags += ["--converge-limit", "2000000000", "--no-timing"]
    flags += [] if options.x_as is None else ["--x-assign", "unique"]
    flags += ["--coverage-line", "--coverage-toggle"] if options.coverage else []
    if options.waves:
        home = tools.find("verilator").parents[1]  # for zlib and lz4
        flags += ["--trace-fst", "--trace-depth", str(_wave_depth(dut)), "-CFLAGS", f"-I{home}/include"]
        flags += ["-LDFLAGS", f"-L{home}/lib -Wl,-rpath,{home}/lib"]
    make_flags = [f"-j{tools.jobs()}", f"PYTHON3={sys.executable}", "OPT_FAST=-O1"]
    # Verilator's runtime is most of a first build, so only its hot parts are fully optimised: the wave
    # writer, and VPI unless the harness keeps Python out of the loop.
    hot = "%_fst_c.o" if dut.module == HARNESS else "%_fst_c.o %_vpi.o"
    make_flags += [f"OPT_GLOBAL=$(if $(filter {hot},$@),-Os,$(if $(filter verilated.o,$@),-Og,-O0))"]
    if shutil.which("ccache", path=variables["PATH"]):
        make_flags += ["OBJCACHE=ccache", f"CCACHE_DIR={paths.cache_dir('ccache')}", "CCACHE_MAXSIZE=2G"]
    return flags, make_flags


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
