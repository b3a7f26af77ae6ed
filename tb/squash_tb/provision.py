"""Installs the locked simulators, Yosys, a C++ compiler and Python from conda-forge, without root.

`python -m squash_tb.provision PREFIX` installs, and `--relock` writes eda.lock again. The bootstrap
runs this before squash's other dependencies exist, so it imports only rattler and the standard library.
"""

import asyncio
import fcntl
import hashlib
import os
import platform
import shutil
import sys
from pathlib import Path
from typing import Any

from squash_model.errors import SquashError

LOCK = Path(__file__).with_name("eda.lock")
CHANNEL = "conda-forge"
SOLVED = ["verilator=5.052", "iverilog=13", "zlib", "lz4-c", "ccache", "python=3.14", "pip", "tk=8.6"]
GLIBC = "2.28"
# It depends on 80 graphics packages that only `show` uses. The program links to Tcl, but to no Python.
WITHOUT_DEPENDENCIES = "yosys ==0.69 py312*"


def supported() -> bool:
    """Whether the lock has builds for this machine."""
    return (sys.platform, platform.machine()) == ("linux", "x86_64")


def _stamp(prefix: Path) -> tuple[Path, str]:
    # The tools hold their own path, so a moved prefix counts as not installed.
    return prefix / "squash.stamp", f"{hashlib.sha256(LOCK.read_bytes()).hexdigest()} {prefix}\n"


def installed(prefix: Path) -> bool:
    """Whether an install of the current lock ran to its end in `prefix`."""
    file, text = _stamp(prefix)
    return file.is_file() and file.read_text() == text


def install(prefix: Path) -> None:
    """Make `prefix` hold the locked tools. What an interrupted install left there is replaced."""
    if any(c.isspace() for c in str(prefix)):
        raise SquashError(f"the simulators cannot run from a path with a space in it: {prefix}")
    prefix.mkdir(parents=True, exist_ok=True)
    with (prefix / "squash.lock").open("w") as guard:
        fcntl.flock(guard, fcntl.LOCK_EX)
        if installed(prefix):
            return
        print(f"Installing Verilator, Icarus and Yosys from {CHANNEL} into {prefix}", file=sys.stderr)
        file, text = _stamp(prefix)
        file.unlink(missing_ok=True)
        for folder in prefix.iterdir():
            if folder.is_dir() and not folder.is_symlink():
                shutil.rmtree(folder)
        _link_packages(prefix)
        file.write_text(text)


def _link_packages(prefix: Path) -> None:
    import rattler
    from rattler.exceptions import InstallerError

    base = str(rattler.Channel(CHANNEL).base_url).rstrip("/")
    records = []
    for line in LOCK.read_text().splitlines():
        subdir, file_name, noarch, sha256 = line.split()
        name, version, build = file_name.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)
        kind: Any = None if noarch == "-" else noarch
        package = rattler.PackageRecord(
            name, version, rattler.BuildString(build), 0, subdir, noarch=kind, sha256=bytes.fromhex(sha256)
        )
        records.append(rattler.RepoDataRecord(package, file_name, f"{base}/{subdir}/{file_name}", base))
    try:
        asyncio.run(rattler.install(records, prefix, show_progress=sys.stderr.isatty()))
    except InstallerError as error:
        raise SquashError(
            f"could not install the tools from {CHANNEL}; run again to resume: {error}"
        ) from None


async def _solve() -> str:
    import rattler

    machine = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(at), rattler.BuildString("0")
        )
        for name, at in [("__glibc", GLIBC), ("__unix", "0"), ("__linux", "4.18")]
    ]
    subdirs: Any = ["linux-64", "noarch"]
    specs = [*SOLVED, f"sysroot_linux-64={GLIBC}"]
    records = await rattler.solve([CHANNEL], specs, platforms=subdirs, virtual_packages=machine)
    found = await rattler.Gateway().query([CHANNEL], subdirs, [WITHOUT_DEPENDENCIES], recursive=False)
    records.append(max((record for subdir in found for record in subdir), key=lambda r: r.build_number))
    lines = []
    for record in records:
        noarch = "python" if record.noarch.python else "generic" if record.noarch.generic else "-"
        lines.append(f"{record.subdir} {record.file_name} {noarch} {(record.sha256 or b'').hex()}\n")
    return "".join(sorted(lines))


if __name__ == "__main__":
    try:
        if sys.argv[1] == "--relock":
            LOCK.write_text(asyncio.run(_solve()))
        else:
            install(Path(sys.argv[1]).resolve())
    except SquashError as problem:
        sys.exit(f"error: {problem}")
    os._exit(0)  # One of rattler's threads may still be calling Python, which aborts a normal shutdown.
