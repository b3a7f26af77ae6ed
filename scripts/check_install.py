"""Installs squash as users do, and uses it outside the checkout. It checks what is committed.

The wheel goes into two environments at once: its lower bounds, with PyTorch, and the newest versions.
The simulators are provisioned into an empty user cache.
"""

import os
import re
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
# The tests of code that leans on libraries, and that need few simulator builds.
LIBRARY_TESTS = ["images", "onnx_import", "quantise", "report", "tflite_import"]
TEST_LIBRARIES = ["hypothesis", "scikit-learn"]
LOCKED_TEST = "source/tests/onnx_import/test_node_cases.py"  # It names the locked onnx's own cases.


def run(folder: Path, *command: str | Path) -> str:
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True)
    print(f"{folder.name}$", *command, flush=True)
    if done.returncode:
        sys.exit(f"{done.stdout}\nerror: that command failed")
    return done.stdout


def build_wheel(work: Path) -> Path:
    """Build from a git URL, a clone and an sdist. All give the same files, so one stands for all."""
    uv = ROOT / ".venv/bin/uv"
    run(work, "git", "clone", "--quiet", ROOT, "source")
    run(work, uv, "build", "--quiet", "--wheel", "--out-dir", "from-clone", "source")
    run(work, uv, "build", "--quiet", "--out-dir", "from-sdist", "source")
    pip_wheel: list[str | Path] = [ROOT / ".venv/bin/pip", "wheel", "--quiet", "--no-deps"]
    run(work, *pip_wheel, "--wheel-dir", "from-git", f"git+{ROOT.as_uri()}")
    wheels = [next(work.glob(f"from-{origin}/*.whl")) for origin in ("clone", "sdist", "git")]
    contents = [{(file.filename, file.CRC) for file in zipfile.ZipFile(wheel).infolist()} for wheel in wheels]
    if different := set.union(*contents) - set.intersection(*contents):
        sys.exit(f"error: the wheels differ in {sorted({name for name, _ in different})}")
    return wheels[0]


def lower_bounds(requirements: list[str]) -> list[str]:
    return [re.sub(r">=([^,]+).*", r"==\1", requirement) for requirement in requirements]


def use(folder: Path, packages: list[str], tests: list[str]) -> None:
    """Install the packages into a new environment, and run the commands and tests."""
    folder.mkdir()
    python, squash = folder / "venv/bin/python", folder / "venv/bin/squash"
    run(folder, sys.executable, "-m", "venv", "venv")
    run(folder, python, "-m", "pip", "install", "--quiet", "--no-compile", *packages, *TEST_LIBRARIES)
    examples = Path(
        run(folder, python, "-c", "from squash_model import paths; print(paths.EXAMPLES)").strip()
    )
    run(folder, squash, "sim", "--unit", "shift_tanh", "--sim", "icarus")
    run(folder, squash, "sim", "--unit", "cnn3", "--size", "small")
    run(folder, squash, "compile", examples / "lenet5.onnx", "-o", "design")
    run(folder, squash, "verify", "design", "--images", examples / "photos")
    folders = [folder.parent / "source" / "tests" / name for name in tests]
    print(run(folder, python, "-m", "pytest", "-q", "--ignore", folder.parent / LOCKED_TEST, *folders))


def main(work: Path) -> None:
    for name in "SQUASH_CACHE", "SQUASH_SHARED":  # Users have neither.
        os.environ.pop(name, None)
    os.environ["XDG_CACHE_HOME"] = str(work / "cache")
    wheel = build_wheel(work)
    oldest = lower_bounds(PROJECT["dependencies"] + PROJECT["optional-dependencies"]["train"])
    with ThreadPoolExecutor() as pool:
        uses = [
            pool.submit(use, work / "oldest", [f"{wheel}[train]", *oldest], [*LIBRARY_TESTS, "pytorch"]),
            pool.submit(use, work / "newest", [str(wheel)], LIBRARY_TESTS),
        ]
    for each in uses:
        each.result()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="squash-") as folder:
        main(Path(folder))
