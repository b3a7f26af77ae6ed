"""`make setup`: installs the tools into .eda/ and squash into .venv/, with nothing but a Python 3.

Each step writes its stamp last, so an interrupted run is finished by the next one.
"""

from __future__ import annotations

import fcntl
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BOOTSTRAP, EDA, VENV = ROOT / ".bootstrap", ROOT / ".eda", ROOT / ".venv"
LOCK = ROOT / "requirements" / "lock.txt"
PACKAGES = [str(ROOT / "model"), str(ROOT / "tb")]
PIP_INSTALL = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]


def run(*command: str | Path, **variables: str) -> None:
    if subprocess.run([str(word) for word in command], cwd=ROOT, env={**os.environ, **variables}).returncode:
        sys.exit("error: set-up stopped at the message above; run make again to resume")


def install_tools() -> None:
    """Get rattler through whichever of venv and pip this Python has, and let it install the lock."""
    python = Path(sys.executable)
    if importlib.util.find_spec("ensurepip"):
        run(python, "-m", "venv", "--clear", BOOTSTRAP / "venv")
        python = BOOTSTRAP / "venv" / "bin" / "python"
    elif not importlib.util.find_spec("pip"):
        sys.exit("error: this Python has neither venv nor pip; on Debian or Ubuntu, install python3-venv")
    shutil.rmtree(BOOTSTRAP / "lib", ignore_errors=True)
    run(python, *PIP_INSTALL, "--target", BOOTSTRAP / "lib", "-c", LOCK, "py-rattler")
    path = os.pathsep.join([str(BOOTSTRAP / "lib"), *PACKAGES])
    run(python, "-m", "squash_tb.provision", EDA, PYTHONPATH=path)


def install_squash(python: Path) -> None:
    place = f"{ROOT} {python}\n"
    pins = [ROOT / "pyproject.toml", ROOT / "requirements.txt", LOCK]
    wanted = place + hashlib.sha256(b"".join(file.read_bytes() for file in pins)).hexdigest()
    stamp = VENV / "squash.stamp"
    found = stamp.read_text() if stamp.is_file() else ""
    if found == wanted:
        return
    print(f"Installing squash and its Python packages into {VENV}", file=sys.stderr)
    stamp.unlink(missing_ok=True)
    if not found.startswith(place):
        run(python, "-m", "venv", "--clear", VENV)
    run(VENV / "bin" / "python", *PIP_INSTALL, "--no-compile", "-r", "requirements.txt")
    stamp.write_text(wanted)


def main() -> None:
    if any(c.isspace() for c in str(ROOT)):
        sys.exit(f"error: the simulators cannot run from a path with a space in it; move {ROOT}")
    sys.path[:0] = PACKAGES
    from squash_tb import provision

    BOOTSTRAP.mkdir(exist_ok=True)
    with (BOOTSTRAP / "lock").open("w") as guard:
        fcntl.flock(guard, fcntl.LOCK_EX)
        if provision.supported() and not provision.installed(EDA):
            install_tools()
        install_squash(EDA / "bin" / "python" if provision.supported() else Path(sys.executable))


if __name__ == "__main__":
    main()
