"""Installs squash from a wheel, an sdist and a git URL, and uses it outside the checkout.

The simulators are provisioned into an empty user cache. Last, the tests that need PyTorch run against the
installed package. It checks what is committed.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def main(work: Path) -> None:
    variables = {name: value for name, value in os.environ.items() if name != "SQUASH_CACHE"}
    variables["XDG_CACHE_HOME"] = str(work / "cache")

    def run(*command: str | Path) -> str:
        print("$", *command, flush=True)
        done = subprocess.run(command, cwd=work, env=variables, stdout=subprocess.PIPE, text=True)
        if done.returncode:
            sys.exit(f"{done.stdout}\nerror: that command failed")
        return done.stdout

    python, squash = work / "venv/bin/python", work / "venv/bin/squash"
    install: list[str | Path] = [python, "-m", "pip", "install", "--quiet"]
    run(sys.executable, "-m", "venv", "venv")
    run("git", "clone", "--quiet", ROOT, "source")
    run(*install, "build")
    run(python, "-m", "build", "--sdist", "--wheel", "--outdir", "dist", "source")
    wheel, sdist = next(work.glob("dist/*.whl")), next(work.glob("dist/*.tar.gz"))
    run(*install, f"{wheel}[train]", "-r", ROOT / "requirements" / "test.txt")
    examples = Path(run(python, "-c", "from squash_model import paths; print(paths.EXAMPLES)").strip())

    for package in (wheel, sdist, f"git+{ROOT.as_uri()}"):
        run(*install, "--force-reinstall", "--no-deps", package)
        run(squash, "sim", "--unit", "shift_tanh", "--sim", "icarus")
        run(squash, "sim", "--unit", "cnn3", "--size", "small")
        run(squash, "compile", examples / "lenet5.onnx", "-o", "design")
        run(squash, "verify", "design", "--images", examples / "photos")
    print(run(python, "-m", "pytest", "-q", "-p", "no:cacheprovider", work / "source" / "tests" / "pytorch"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="squash-") as folder:
        main(Path(folder))
