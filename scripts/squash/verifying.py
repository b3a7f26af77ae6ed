"""`squash verify`: a design's RTL against its model, and both against the float network."""

import json
import os
import shlex
from pathlib import Path
from typing import Any

import numpy as np

from squash_model.errors import SquashError
from squash_model.files import discard, write_whole
from squash_model.images import Images, ImageSource
from squash_model.network.evaluate import evaluate
from squash_model.quantise import calibration_size
from squash_tb.harness import RANDOM_STALLS
from squash_tb.options import SIMULATORS, Options

from . import batches, measured
from .accuracy import class_count
from .boards.engine import BOARD, check_engine, on_board
from .design import Design
from .inputs import open_for, saturated_values, saturation_note
from .marks import Marks, near_chance
from .remedies import advise
from .report import Check, Result, write_report
from .scores import SHOWN_IMAGES, Scores, summary_rows

RATE_TOLERANCE = 0.05
RESULT_FILE, REPORT_FILE = "verify.json", "report.html"


def verify(
    design: Design | Path | str,
    images: ImageSource,
    labels: ImageSource | None = None,
    *,
    max_error: float | None = None,
    max_loss: float | None = None,
    simulator: str = "verilator",
    fit: str = "resize",
    first: int = 0,
    limit: int | None = None,
    seed: int = 1,
    waves: bool = False,
    out: Path | str | None = None,
    cluster: str | None = None,
    engine: str | None = None,
    board: str | None = None,
    port: str | None = None,
) -> dict[str, Any]:
    """The RTL against the model under random stalls, and both against the float network.

    It passes if no bit differs, the rate is the planned one, and the design stands for a float network that
    works. `max_error` and `max_loss` replace the default marks. The results and any waves go into `out`.
    With `engine` "board", the outputs come from the `board` on `port`, and clocks are not counted.
    """
    if out is not None:
        discard(Path(out, RESULT_FILE), Path(out, REPORT_FILE))
    check_engine(engine or SIMULATORS[0], (*SIMULATORS, BOARD), board, port)
    simulator = simulator if engine in (None, BOARD) else str(engine)
    design = design if isinstance(design, Design) else Design.open(design)
    quantised, float_model, datapath = design.quantised, design.float_model, design.datapath
    marks = Marks(max_error, max_loss, **design.usual_outputs)
    chosen = batches.choose(open_for(design, images, fit, labels, design.manifest["classes"]), first, limit)
    notes = [chosen.note] if chosen.note else []
    if fault := _label_fault(design, chosen):
        if labels is not None:
            raise SquashError(fault)
        notes.append(f"The inputs' own labels are not used: {fault}.")
        chosen.labels = None
    # A lone output is a regression's, unless something shows that it stands for two classes.
    has_classes = chosen.labels is not None or bool(design.manifest["classes"]) or max_loss is not None
    classes = class_count(quantised)
    classifies = classes > 2 or (classes == 2 and (has_classes or datapath.result.size > 1))
    if max_loss is not None and not classifies:
        raise SquashError(
            "--max-loss is for classifiers, and this network's output is a map: use --max-error"
        )
    if saturated := saturated_values(design, chosen):
        notes.append(saturation_note(saturated, chosen))

    replay = _replay(design, images, fit, simulator, seed)
    options = Options(simulator, waves, seed=seed, out=Path(out or "build/verify"), replay=replay)
    scores = Scores()
    if board and port:
        runs = on_board(design, chosen, board, port, first)
    else:
        runs = batches.simulate(datapath, chosen, quantised.encode, options, RANDOM_STALLS, first, cluster)
    for batch in runs:
        expected = evaluate(quantised.network, quantised.encode(batch.pixels))
        scores.compare(expected, batch.codes, batch.options, first=batch.first)
        values, truth = quantised.decode(batch.codes), float_model.run(quantised.to_floats(batch.pixels))
        scores.score(quantised, values, truth, classifies)
    shown_count = min(len(chosen), SHOWN_IMAGES, batches.batch_size(datapath.source))
    shown = quantised.encode(chosen.take(range(shown_count)))

    faults = {f"The {'board' if board else 'RTL'} equals the model": scores.failure}
    speed = {} if board else _speed(design, shown[0], options)
    if speed:
        clocks, planned = speed["clocks_per_frame"], speed["planned_clocks_per_frame"]
        slow = f"{clocks:g} clocks a frame, where {planned} were planned"
        faults["The RTL keeps the planned rate"] = slow if clocks > planned * (1 + RATE_TOLERANCE) else None
    if not scores.failure:  # Wrong RTL says nothing about the quantisation.
        faults |= _accuracy_faults(design, marks, scores, chosen)
    failure = "\n".join(fault for fault in faults.values() if fault) or None
    figures = {
        **scores.summary(chosen.labels),
        "relative_error": marks.relative_error(scores),
        "saturated_inputs": saturated,
        **speed,
    }
    source = {"board": board, "port": port} if board else {"simulator": simulator, "seed": seed}
    result = {"passed": not failure, "failure": failure, **source, **figures}
    result["notes"] = notes
    if out is not None:
        report = _report(design, result, faults)
        names = design.manifest["classes"] or chosen.class_names
        scores.illustrate(report, quantised.network, chosen, shown, names)
        write_report(report, Path(out, REPORT_FILE))
        write_whole(Path(out, RESULT_FILE), (json.dumps(result, indent=1) + "\n").encode())
    return result


def _speed(design: Design, frame: np.ndarray, options: Options) -> dict[str, Any]:
    planned = design.manifest["clocks_per_frame"]
    figures = {
        "clocks_per_frame": batches.measure_rate(design.datapath, frame, planned, options),
        "planned_clocks_per_frame": planned,
        "latency_clocks": batches.measure_latency(design.datapath, frame, options),
    }
    if "latency_clocks" in design.manifest:  # Format version 1 has none.
        figures["planned_latency_clocks"] = design.manifest["latency_clocks"]
    return figures


def _label_fault(design: Design, images: Images) -> str | None:
    if images.labels is None or images.labels.max() < class_count(design.quantised):
        return None
    shape = design.quantised.output.tensor_shape
    return f"the labels run up to {images.labels.max()}, but the network's output has shape {shape}"


def _replay(design: Design, images: ImageSource, fit: str, simulator: str, seed: int) -> str:
    source = os.fspath(images) if isinstance(images, str | os.PathLike) else "IMAGES"
    command = shlex.join(["squash", "verify", os.fspath(design.folder), "--images", source, "--fit", fit])
    return f"{command} --sim {simulator} --seed {seed} --first {{first}} --limit {{limit}} --waves"


def _accuracy_faults(design: Design, marks: Marks, scores: Scores, images: Images) -> dict[str, str | None]:
    faults = {}
    if images.labels is not None:
        faults["The float network does better than chance"] = near_chance(scores, images.labels)
    if design.float_model.input_codes and marks.max_error is None and marks.max_loss is None:
        differs = f"an output differs from that of LiteRT's reference kernels, by {scores.max_error:.3g}"
        return faults | {"The design equals LiteRT": differs if scores.max_error else None}
    if missed := marks.missed(scores, images.labels):
        missed = (
            f"the design does not stand for the float network: {missed}. {_advice(design, marks, images)}"
        )
    return faults | {"The design stands for the float network": missed}


def _advice(design: Design, marks: Marks, images: Images) -> str:
    """From trials that are calibrated on half of the inputs and measured on the others, if there are many."""
    model, size = design.float_model, calibration_size(design.float_model)
    order = np.random.default_rng(0).permutation(len(images))[: 2 * size]
    halves = np.array_split(order, 2) if len(order) >= 64 else [order[:size], order[:size]]
    calibration, tested = (images.subset(np.sort(half)) for half in halves)
    calibrated = design.manifest.get("calibration")
    return advise(
        model,
        design.quantised,
        design.settings,
        marks,
        calibration.take(range(len(calibration))),
        tested.take(range(len(tested))),
        tested.labels,
        may_recalibrate=bool(calibrated and not calibrated["missed"]),
    )


def _report(design: Design, result: dict[str, Any], faults: dict[str, str | None]) -> Result:
    checks: list[Check] = [
        {"name": name, "passed": not fault, "detail": fault or ""} for name, fault in faults.items()
    ]
    earlier_runs = measured.sections(design)
    return {
        "title": f"squash verify {design.folder}",
        "checks": checks,
        "facts": {name: result[name] for name in ("simulator", "seed", "board", "port") if name in result},
        "notes": result["notes"] + design.manifest["notes"],
        "tables": [
            {"title": "Result", "rows": summary_rows(result)},
            {"title": "Layers", "rows": design.quantised.layers},
        ],
        "area": earlier_runs["area"],
        "coverage": earlier_runs["coverage"],
    }
