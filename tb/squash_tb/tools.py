"""Finds the simulators and Yosys, checks their versions, and installs what is missing."""

import importlib
import importlib.metadata
import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from filelock import FileLock
from packaging.requirements import Requirement

from squash_model import paths
from squash_model.cores import jobs as jobs
from squash_model.errors import SquashError

from . import processes, provision

DISTRIBUTION = "squash-hdl"
# The flag that prints each tool's version, and the oldest version that works.
OLDEST = {"verilator": ("--version", "5.036"), "iverilog": ("-V", "12.0"), "yosys": ("-V", "0.50")}
SHIPPED_WITH = {"vvp": "iverilog", "verilator_coverage": "verilator", "yosys-abc": "yosys"}


def prefix() -> Path:
    """Where squash keeps its own copy of the tools."""
    return paths.CHECKOUT / ".eda" if paths.CHECKOUT else paths.cache_dir("eda")


@cache
def version(name: str, program: Path | None = None) -> str:
    """The version that a tool reports, such as 5.052."""
    command = [str(program or find(name)), OLDEST[name][0]]
    found = re.search(r"\d+\.\d+", processes.run(command).log)
    return found[0] if found else "0.0"


def _unsuitable(name: str) -> str | None:
    """Why the tool on PATH will not do, if it will not."""
    program = shutil.which(name)
    if program is None:
        return f"{name} is not on PATH"
    found, oldest = version(name, Path(program)), OLDEST[name][1]
    if [int(n) for n in found.split(".")] < [int(n) for n in oldest.split(".")]:
        return f"{program} is version {found}, and squash needs {name} {oldest} or later"
    return None


@cache
def find(name: str) -> Path:
    """A tool: squash's own copy, else a suitable one on PATH, else a copy installed now.

    With SQUASH_TOOLS=path only PATH counts, and nothing is installed.
    """
    if name in SHIPPED_WITH:
        return find(SHIPPED_WITH[name]).with_name(name)
    may_install = provision.supported() and os.environ.get("SQUASH_TOOLS") != "path"
    if not (may_install and provision.installed(prefix())):
        problem = _unsuitable(name)
        if problem is None:
            return Path(str(shutil.which(name)))
        if not may_install:
            raise SquashError(problem)
        print(f"{problem}.", file=sys.stderr)
        provision.install(prefix())
    return prefix() / "bin" / name


def environment(*names: str) -> dict[str, str]:
    """The environment for running the tools `names`, which call their companions by bare name."""
    folders = [str(find(name).parent) for name in names or OLDEST]
    variables = {**os.environ, "PATH": os.pathsep.join([*dict.fromkeys(folders), os.environ.get("PATH", "")])}
    if str(prefix() / "bin") in folders:
        variables.pop("VERILATOR_ROOT", None)  # It would belong to another Verilator.
    return variables


def require_extra(extra: str) -> None:
    """Make sure of an optional extra. Only the checkout's .venv is installed into; others are the user's."""
    declared = map(Requirement, importlib.metadata.requires(DISTRIBUTION) or [])
    needed = [each for each in declared if each.marker and each.marker.evaluate({"extra": extra})]
    missing = [f"{each.name}{each.specifier}" for each in needed if not _present(each)]
    if not missing:
        return
    install = [sys.executable, "-m", "pip", "install", *missing]
    if paths.CHECKOUT is None or Path(sys.prefix).resolve() != paths.CHECKOUT / ".venv":
        raise SquashError(f"this needs the extra {DISTRIBUTION}[{extra}]; run: {shlex.join(install)}")
    with FileLock(paths.cache_dir("locks") / "pip"):
        print(f"Installing the {extra} extra into {sys.prefix}", file=sys.stderr)
        install += ["--quiet", "--constraint", str(paths.CHECKOUT / "requirements" / "lock.txt")]
        if subprocess.run(install, stdout=subprocess.DEVNULL).returncode:
            raise SquashError(f"could not install the {extra} extra; run: {shlex.join(install)}")
    importlib.invalidate_caches()


def _present(requirement: Requirement) -> bool:
    found = importlib.metadata.distributions(name=requirement.name)
    return any(requirement.specifier.contains(each.version, prereleases=True) for each in found)
