"""Place and route by nextpnr: Fmax behind a wrapper that saves pins, and bitstreams."""

import functools
import importlib.metadata
import json
import shutil
import statistics
import sys
import tempfile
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
from squash_tb.synthesis.yosys import elaborate, read_ports, run_yosys

PIN_SAVER = Path(__file__).with_name("sq_pin_saver.v")
_WRAPPER = "squash_wrapper"
_CLOCK = "clk"
_LARGE_LUTS = 8000
_WRAPPER_PORTS = (_CLOCK, "serial_in", "serial_out")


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
    part, router = _routable(device, package)
    if seeds < 1:
        raise SquashError(f"place and route needs at least one seed, not {seeds}")
    netlist = fitted(dut, part, block_ram=block_ram, dsp=dsp)
    joined = inside(Dut(_WRAPPER, {}, [PIN_SAVER], {"wrapper.v": _wrapper(netlist)}), netlist, part)
    pins = router.pin_file(dict(zip(_WRAPPER_PORTS, part.spare_pins, strict=False)))
    options = [*_options_for(netlist, router), "--timing-allow-fail", "--seed"]
    runs = [route(joined, part, [*options, str(seed)], pins) for seed in range(1, seeds + 1)]
    return timing(part, netlist, runs)


def bitstream(
    dut: Dut, device: str | Device, pins: Path, *, package: str | None = None
) -> tuple[Timing, Path]:
    """Route `dut` itself to the pins in a .pcf, .lpf or .cst file, with block RAM and DSPs, and pack it.

    It fails if the design misses a frequency that the file sets. The bitstream's path is in the cache.
    """
    part, router = _routable(device, package)
    if pins.suffix.lower() != f".{router.pins}":
        raise SquashError(f"the {part.name} takes its pins from a .{router.pins} file, not {pins.name}")
    if not pins.is_file():
        raise SquashError(f"there is no pin file {pins}")
    _count_pins(dut, part)
    netlist = fitted(dut, part, block_ram=True, dsp=True)
    script = [
        f"read_verilog -lib -nowb {router.cell_files}",
        "read_rtlil netlist.il.gz",
        *router.pads,
        f"hierarchy -purge_lib -top {netlist.module}",
    ]
    text = pins.read_text("utf-8-sig", "replace") + "\n"
    run = route(_as_json(netlist, script, {}), part, _options_for(netlist, router), text)
    return timing(part, netlist, [run]), pack(run, part)


def _options_for(netlist: Netlist, router: Router) -> list[str]:
    return list(router.large_options) if netlist.area.luts >= _LARGE_LUTS else []


def _count_pins(dut: Dut, part: Device) -> None:
    """Refuse a top with more port bits than the package has pins, without the wait for synthesis."""
    with tempfile.TemporaryDirectory(prefix="squash-") as name:
        run_yosys([*elaborate(dut, Path(name)), f"tee -q -o ports.txt portlist {dut.module}"], Path(name))
        needed = sum(port.width for port in read_ports(Path(name, "ports.txt")))
    if needed > (pins := dict(part.pin_counts)[str(part.package)]):
        raise DoesNotFit(
            f"{dut.module} has {needed:,} port bits, and the {part.name} in its {part.package} package has "
            f"{pins} pins: `squash board` adds a serial link that needs three, and --top takes your own top"
        )


def _routable(device: str | Device, package: str | None = None) -> tuple[Device, Router]:
    """The device in its package, if nextpnr can place and route for it."""
    part = targets.device(device) if isinstance(device, str) else device
    if not part.family.router:
        routed = ", ".join(name for name, each in targets.FAMILIES.items() if each.router)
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


def inside(top: Dut, netlist: Netlist, part: Device, block_ram: bool = False) -> Path:
    """The netlist in a top that instantiates it, flat, as nextpnr's JSON.

    It is a black box while the top is mapped, so what is timed is exactly what was counted.
    """
    script = [
        "read_rtlil -lib netlist.il.gz",
        f"read_verilog -defer {' '.join(top.files)}",
        f"{synth_command(part.family.name, block_ram)} -top {top.module}",
        "read_rtlil -overwrite netlist.il.gz",
        f"hierarchy -top {top.module}",
        "flatten",
        "delete t:$scopeinfo",
        *_routable(part)[1].pads,
        f"hierarchy -purge_lib -top {top.module}",
    ]
    return _as_json(netlist, script, top.files)


def _as_json(netlist: Netlist, script: list[str], texts: dict[str, str]) -> Path:
    if netlist.area.luts >= _LARGE_LUTS:
        # Carry cells' names all end alike, and nextpnr's time to tell them apart grows with their square.
        script = [*script, "rename -enumerate c:*"]

    def make(folder: Path, work: Path) -> None:
        shutil.copy(netlist.file, work)
        for name, text in texts.items():
            (work / name).write_text(text)
        run_yosys([*script, "write_json results/design.json"], work)

    return cached_folder("place", [netlist.file, script, texts], make) / "design.json"


def route(design: Path, part: Device, options: list[str], pins: str = "") -> Path:
    """A folder with nextpnr's report.json and log, and with the text of a pin file, the routed design."""
    tools.require_extra("pnr")
    router = _routable(part)[1]
    options = [*router.part_options(part), *options, *(router.file_options if pins else ())]

    def make(folder: Path, work: Path) -> None:
        _compile_once(router.program)
        shutil.copy(design, work)  # These programs open only relative paths.
        (work / "pins").write_text(pins)
        seconds = _run_script(
            [router.program, *options, "--json", design.name, "--report", "report.json"], work
        )
        report = json.loads((work / "report.json").read_text())
        (folder / "report.json").write_text(json.dumps(report | {"seconds": seconds}))
        (work / f"{router.program.removeprefix('yowasp-')}.log").rename(folder / "nextpnr.log")
        if pins:
            (work / "routed").rename(folder / "routed")

    return cached_folder("route", [design, importlib.metadata.version(router.program), options, pins], make)


def pack(run: Path, part: Device) -> Path:
    """The bitstream of what `route` left in the folder `run`."""
    router = _routable(part)[1]

    def make(folder: Path, work: Path) -> None:
        shutil.copy(run / "routed", work)
        _run_script(router.packer(part), work)
        (work / "packed").rename(folder / f"bitstream{router.suffix}")

    return cached_folder("pack", [run.name, router.packer(part)], make) / f"bitstream{router.suffix}"


def _run_script(command: list[str], folder: Path) -> float:
    """Run a command that a Python package installs, whether or not it is on PATH. Returns its CPU seconds."""
    script = importlib.metadata.entry_points(group="console_scripts")[command[0]]
    code = f"import sys, {script.module} as tool; sys.exit(tool.{script.attr}())"
    name = command[0].removeprefix("yowasp-")
    return run_program(name, [sys.executable, "-c", code, *command[1:]], folder).seconds


@functools.cache
def _compile_once(program: str) -> None:
    """nextpnr's first run compiles and saves it, which two runs must not do at once."""
    locks = paths.cache_dir("locks")
    with FileLock(locks / program):
        _run_script([program, "--version"], locks)


def timing(part: Device, netlist: Netlist, runs: list[Path]) -> Timing:
    """What the reports in the folders from `route` say."""
    reports = [json.loads((run / "report.json").read_text()) for run in runs]
    if not reports[0]["fmax"]:
        raise SquashError(f"{netlist.module} has no path from one register to another, so it has no Fmax")
    rates = tuple(round(min(clock["achieved"] for clock in each["fmax"].values()), 2) for each in reports)
    sites = {name: site["used"] for name, site in reports[0]["utilization"].items() if site["used"]}
    seconds = round(sum(each["seconds"] for each in reports), 2)
    return Timing(
        part.name, statistics.median(rates), rates, netlist.area, sites, str(runs[0] / "nextpnr.log"), seconds
    )
