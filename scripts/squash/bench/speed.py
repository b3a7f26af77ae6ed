"""How long users wait: the harness beside cocotbext-axi, the full network, and each command."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

from squash_model import paths
from squash_tb.checker import check_equal
from squash_tb.harness import stream
from squash_tb.options import Options
from squash_tb.protocol import exchange
from squash_tb.synthesis.programs import run_program
from squash_tb.units import Unit

from .model import PUBLIC_MODELS

UNIT = Unit("cri_sigmoid", in_width=24, in_frac=20)
SAMPLES = {"verilator": 1 << 24, "icarus": 1 << 17}
AXI_SAMPLES = 50_000
FRAMES = 2000


def run(out: Path) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="squash-") as name:
        commands = _commands(Path(name))
    figures = {"drivers": [_drivers(simulator) for simulator in SAMPLES], "commands": commands}
    for rows in figures.values():
        print(tabulate(rows, "keys", intfmt=",", floatfmt=".1f", missingval="-"), end="\n\n")
    return figures


def _seconds(job: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = job()
    return time.perf_counter() - started, result


def _drivers(simulator: str) -> dict[str, Any]:
    """The harness's time counts start-up and packing. cocotbext-axi's counts its transfers alone."""
    options, codes = Options(simulator), UNIT.every_code()[:: (1 << UNIT.in_width) // SAMPLES[simulator]]
    stream(*UNIT.wrapped(), codes[:1], options)
    seconds, result = _seconds(partial(stream, *UNIT.wrapped(), codes, options))
    check_equal("harness", UNIT.twin(codes), result.codes, options)
    few = codes[:: len(codes) // AXI_SAMPLES]
    answer = exchange(*UNIT.wrapped(), [few], options, patience=2 * len(few))
    check_equal("cocotbext-axi", UNIT.twin(few), answer.frames[0], options)
    ours, theirs = len(codes) / seconds, len(few) / answer.seconds
    rates = {"harness, samples/s": round(ours), "cocotbext-axi, samples/s": round(theirs)}
    return {"simulator": simulator, **rates, "ratio": ours / theirs, "harness, s": seconds}


def _commands(work: Path) -> list[dict[str, Any]]:
    """Each from start to exit, beginning with an empty cache."""

    def timed(job: str, *words: Any, frames: int = 0) -> dict[str, Any]:
        command = ["env", f"SQUASH_CACHE={work / 'cache'}", sys.executable, "-m", "squash", *map(str, words)]
        seconds, usage = _seconds(partial(run_program, "squash", command, work))
        print(f"{job}: {seconds:.1f} s", file=sys.stderr)
        rate = frames / seconds if frames else None
        return {"job": job, "s": seconds, "largest process, MB": round(usage.megabytes), "frames/s": rate}

    np.save(work / "noise.npy", np.random.default_rng(0).integers(0, 256, (FRAMES, 3, 32, 32), np.uint8))
    rows = [timed("sim, nothing built", "sim"), timed("sim, again", "sim")]
    rows.append(
        timed("sim of sq_cnn3, random stalls", "sim", "--unit=cnn3", "--images=noise.npy", frames=FRAMES)
    )
    rows.append(
        timed(
            "compile cifar10",
            "compile",
            paths.EXAMPLES / "cifar10.onnx",
            "-o",
            "d",
            "--clocks-per-frame=1024",
        )
    )
    run_it = ("run", "d", "--images=noise.npy", "--engine=verilator", "-o", "out.npy")
    rows += [
        timed("run it in RTL, nothing built", *run_it),
        timed("run it in RTL, again", *run_it, frames=FRAMES),
    ]
    if shared := os.environ.get("SQUASH_SHARED"):
        for public in PUBLIC_MODELS:
            model = Path(shared, "models", f"{public.name}.onnx").resolve()
            words = ["--calibrate", Path(shared, "data", public.data).resolve(), "--fit", public.fit]
            words += [
                f"--{name}={','.join(map(str, np.ravel(value)))}" for name, value in public.scaling.items()
            ]
            rows.append(timed(f"compile {public.name}", "compile", model, "-o", public.name, *words))
    return rows
