"""Place and route by nextpnr: Fmax behind a wrapper that saves pins, and bitstreams."""

import functools
import importlib.metadata
import json
import shutil
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from squash_model import paths, targets
from squash_model.errors import SquashError
from squash_model.targets import Device
from squash_model.targets.records import Router
from squash_tb import tools
from squash_tb.cache import cached_folder
from squash_tb.dut import Dut
from squash_tb.synthesis.counting import Area
from squash_tb.synthesis.netlist import Netlist, synth_command, synthesise
from squash_tb.synthesis.programs import run_program
from squash_tb.synthesis.yosys import run_yosys

PIN_SAVER = Path(__file__).with_name("sq_pin_saver.v")
_WRAPPER = "squash_wrapper"
_CLOCK = "clk"


class DoesNotFit(SquashError):
    """The design needs more of some resource than the device has."""


@dataclass(frozen=True)
class Timing:
    """A design after place and route."""

    device: str
    mhz: float  # the median of `seeds`
    seeds: tuple[float, ...]  # MHz from each seed
    area: Area  # of the module alone
    used: dict[str, int]  # the device's sites by nextpnr's names, with the wrapper's share
    log: str  # the path of the first seed's log, which lists the critical path
    seconds: float  # of nextpnr's CPU time, over all seeds


def fmax(
    dut: Dut,
    device: str | Device,
    *,
    seeds: int = 3,
    block_ram: bool = False,
    dsp: bool = False,
    package: str | None = None,
) -> Timing:
    """The clock rate that `dut` reaches with a register on each side of it. It may be combinational."""
    part, _ = _routable(device, package)
    if seeds < 1:
        raise SquashError(f"place and route needs at least one seed, not {seeds}")
    netlist = fitted(dut, part, block_ram=block_ram, dsp=dsp)
    joined = _wrapped(netlist, part)
    options = ["--timing-allow-fail", "--seed"]
    runs = [_route(joined, part, [*options, str(seed)]) for seed in range(1, seeds + 1)]
    return _timing(part, netlist, runs)


def bitstream(
    dut: Dut, device: str | Device, pins: Path, *, package: str | None = None
) -> tuple[Timing, Path]:
    """Route `dut` itself to the pins in a .pcf or .lpf file, with block RAM and DSPs, and pack it.

    It fails if the design misses a frequency that the file sets. The bitstream's path is in the cache.
    """
    part, router = _routable(device, package)
    if pins.suffix.lower() != f".{router.pins}":
        raise SquashError(f"the {part.name} takes its pins from a .{router.pins} file, not {pins.name}")
    if not pins.is_file():
        raise SquashError(f"there is no pin file {pins}")
    netlist = fitted(dut, part, block_ram=True, dsp=True)
    script = [
        f"read_verilog -lib -nowb {router.cell_files}",
        "read_rtlil netlist.il.gz",
        f"hierarchy -purge_lib -top {netlist.module}",
    ]
    run = _route(_as_json(netlist, script, {}), part, [], pins)
    return _timing(part, netlist, [run]), run / f"bitstream{router.suffix}"


def _routable(device: str | Device, package: str | None = None) -> tuple[Device, Router]:
    """The device in its package, if nextpnr can place and route for it."""
    part = targets.device(device) if isinstance(device, str) else device
    if not part.family.router:
        routed = " and ".join(name for name, each in targets.FAMILIES.items() if each.router)
        raise SquashError(f"squash places and routes for {routed}; on the {part.name} it only counts area")
    return part.in_package(package) if package else part, part.family.router


def fitted(dut: Dut, part: Device, *, block_ram: bool, dsp: bool) -> Netlist:
    """The netlist for a device, which must have room for it."""
    netlist = synthesise(dut, part.family.name, block_ram=block_ram, dsp=dsp and part.dsps > 0)
    if short := netlist.area.beyond(part):
        raise DoesNotFit(f"{dut.module} does not fit the {part.name}: it needs {short}")
    return netlist


def _wrapper(netlist: Netlist) -> str:
    """A top that joins the netlist's ports to the pin saver's two buses."""
    bits = {"input": 0, "output": 0}
    connections = []
    for port in netlist.ports:
        if port.direction not in bits:
            raise SquashError(f"{netlist.module} has an inout port, {port.name}, which cannot be wrapped")
        if port.name == _CLOCK:
            connections.append(f".{_CLOCK}({_CLOCK})")
        else:
            connections.append(f".\\{port.name} ({port.direction}s[{bits[port.direction]} +: {port.width}])")
            bits[port.direction] += port.width
    inputs, outputs = max(bits["input"], 1), max(bits["output"], 1)
    return f"""module {_WRAPPER} (input wire {_CLOCK}, input wire serial_in, output wire serial_out);
  wire [{inputs - 1}:0] inputs;
  wire [{outputs - 1}:0] outputs;
  sq_pin_saver #({inputs}, {outputs}) pins ({_CLOCK}, serial_in, serial_out, inputs, outputs);
  {netlist.module} dut ({", ".join(connections)});
endmodule
"""


def _wrapped(netlist: Netlist, part: Device) -> Path:
    # The module is a black box while the wrapper is mapped, so what is timed is exactly what was counted.
    script = [
        "read_rtlil -lib netlist.il.gz",
        f"read_verilog {PIN_SAVER.name} wrapper.v",
        f"{synth_command(part.family.name, block_ram=False)} -top {_WRAPPER}",
        "read_rtlil -overwrite netlist.il.gz",
        f"hierarchy -top {_WRAPPER}",
        "flatten",
        "delete t:$scopeinfo",
        f"hierarchy -purge_lib -top {_WRAPPER}",
    ]
    return _as_json(netlist, script, {PIN_SAVER.name: PIN_SAVER.read_text(), "wrapper.v": _wrapper(netlist)})


def _as_json(netlist: Netlist, script: list[str], texts: dict[str, str]) -> Path:
    def make(folder: Path, work: Path) -> None:
        shutil.copy(netlist.file, work)
        for name, text in texts.items():
            (work / name).write_text(text)
        run_yosys([*script, "write_json results/design.json"], work)

    return cached_folder("place", [netlist.file, script, texts], make) / "design.json"


def _route(design: Path, part: Device, options: list[str], pins: Path | None = None) -> Path:
    """A folder with nextpnr's report.json and log, and with `pins`, a bitstream."""
    tools.require_extra("pnr")
    family, router = part.family.name, _routable(part)[1]
    options = [f"--{part.nextpnr}", f"--package={part.package}", *options]
    if part.grade:
        options.append(f"--speed={part.grade}")

    def make(folder: Path, work: Path) -> None:
        _compile_once(family)
        shutil.copy(design, work)  # These programs open only relative paths.
        files = ["--json", design.name, "--report", "report.json"]
        if pins:
            (work / "pins").write_text(pins.read_text(encoding="utf-8-sig", errors="replace"))
            files += [f"--{router.pins}", "pins", router.routed, "routed"]
        seconds = _run_wasm(family, f"nextpnr-{family}", [*options, *files], work)
        report = json.loads((work / "report.json").read_text())
        (folder / "report.json").write_text(json.dumps(report | {"seconds": seconds}))
        (work / f"nextpnr-{family}.log").rename(folder / "nextpnr.log")
        if pins:
            _run_wasm(family, router.packer, ["routed", "packed"], work)
            (work / "packed").rename(folder / f"bitstream{router.suffix}")

    version = importlib.metadata.version(f"yowasp-nextpnr-{family}")
    return cached_folder("route", [design, version, options, pins], make)


def _run_wasm(family: str, program: str, arguments: list[str], folder: Path) -> float:
    """Run one of YoWASP's programs, and return its CPU seconds."""
    function = f"run_{program.replace('-', '_')}"
    entry = f"import sys, yowasp_nextpnr_{family} as tool; sys.exit(tool.{function}(sys.argv[1:]))"
    return run_program(program, [sys.executable, "-c", entry, *arguments], folder).seconds


@functools.cache
def _compile_once(family: str) -> None:
    """nextpnr's first run compiles and saves it, which two runs must not do at once."""
    locks = paths.cache_dir("locks")
    with FileLock(locks / f"nextpnr-{family}"):
        _run_wasm(family, f"nextpnr-{family}", ["--version"], locks)


def _timing(part: Device, netlist: Netlist, runs: list[Path]) -> Timing:
    reports = [json.loads((run / "report.json").read_text()) for run in runs]
    if not reports[0]["fmax"]:
        raise SquashError(f"{netlist.module} has no path from one register to another, so it has no Fmax")
    rates = tuple(round(min(clock["achieved"] for clock in each["fmax"].values()), 2) for each in reports)
    sites = {name: site["used"] for name, site in reports[0]["utilization"].items() if site["used"]}
    seconds = round(sum(each["seconds"] for each in reports), 2)
    return Timing(
        part.name, statistics.median(rates), rates, netlist.area, sites, str(runs[0] / "nextpnr.log"), seconds
    )
