"""Runs proofs. One passes if its assertions hold for all time and each of its cover statements is reached."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from squash_model.files import write_whole
from squash_tb.formal import prover
from squash_tb.formal.proofs import ANY_DATA, CONTROL_ONLY, FIXED_FRAMES, Proof
from squash_tb.parallel import run_all

from .outcome import Outcome

_LIMIT_SECONDS = 600


@dataclass(frozen=True)
class _Attempt:
    row: dict[str, object]
    problem: str = ""
    trace: bytes = b""


def _attempt(proof: Proof) -> _Attempt:
    with tempfile.TemporaryDirectory(prefix="squash-") as name:
        folder = Path(name)
        seconds = prover.prepare(proof.top, folder)
        verdict = prover.prove("asserts", folder, [prover.SEARCH, proof.engine], _LIMIT_SECONDS)
        asserts, covers = prover.labels("asserts", folder), prover.labels("covers", folder)
        row: dict[str, object] = {"proof": proof.name, "data": proof.data}
        row |= {"result": verdict.status, "assertions": len(asserts)}
        if verdict.status == prover.FAILED:
            label, clock, trace = prover.counterexample(folder)
            return _Attempt(row, f"{label} fails on clock {clock}", trace)
        if verdict.status == prover.UNDECIDED:
            return _Attempt(row, f"neither proved nor refuted in {_LIMIT_SECONDS} s")
        reached, more = prover.reach("covers", folder)
    row |= {
        "covers": f"{len(reached)} of {len(covers)}",
        "seconds": round(seconds + verdict.seconds + more, 1),
    }
    if unreached := [label for number, label in enumerate(covers) if number not in reached]:
        return _Attempt(row | {"result": "vacuous"}, f"no run reaches {', '.join(unreached)}")
    if not asserts or not covers:
        return _Attempt(row, "it needs an assertion and a cover statement")
    return _Attempt(row)


def check(proofs: Sequence[Proof], out: Path, cluster: str | None = None) -> Outcome:
    """Each counterexample goes into `out` as waves."""
    attempts = list(run_all(_attempt, proofs, cluster=cluster, progress="proofs"))
    proved, problems = [], []
    for proof, attempt in zip(proofs, attempts, strict=True):
        trace, problem = out / f"{proof.name}.vcd", attempt.problem
        trace.unlink(missing_ok=True)
        if attempt.trace:
            write_whole(trace, attempt.trace)
            problem += f"; its waves are in {trace}"
        if problem:
            problems.append(f"{proof.name}: {problem}\nreplay: squash formal --only {proof.name}")
        else:
            proved.append(proof.data)
    any_data, fixed, control = (proved.count(data) for data in (ANY_DATA, FIXED_FRAMES, CONTROL_ONLY))
    summary = (
        f"{len(proved)} of {len(proofs)} proofs hold: "
        f"{any_data} for any data, {fixed} on fixed frames, and {control} of the control only"
    )
    figures = {"proofs": len(proofs), "proved": len(proved)}
    figures |= {"any_data": any_data, "fixed_frames": fixed, "control_only": control}
    return Outcome("formal", summary, [attempt.row for attempt in attempts], problems, figures)
