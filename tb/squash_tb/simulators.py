"""The commands that build and run a design on Icarus and on Verilator, by way of cocotb-test."""

import os
import shutil
import signal
import sys
import threading
from pathlib import Path
from typing import Any

import find_libpython

from squash_model import paths, rtl
from squash_model.errors import SquashError

from . import tools
from .dut import Dut
from .options import Options
from .waves import HARNESS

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


def stage(dut: Dut, folder: Path) -> None:
    """Write all that the build steps read."""
    dut.stage(folder)
    (folder / "sq_dump.v").write_text(_DUMP.format(depth=_wave_depth(dut), top=dut.module))
    (folder / "timescale.f").write_text("+timescale+1ns/1ps\n")


def _wave_depth(dut: Dut) -> int:
    return 3 if sum(map(len, dut.files.values())) > LARGE_DESIGN_BYTES else 99


def commands(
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
