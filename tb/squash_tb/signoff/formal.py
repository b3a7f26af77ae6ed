"""Runs proofs. One passes if its assertions hold for all time and each of its cover statements is reached."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from squash_model.files import write_whole
from squash_tb.formal import prover
from squash_tb.formal.proofs import Proof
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
        row: dict[str, object] = {"proof": proof.name, "result": verdict.status, "assertions": len(asserts)}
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
    return (
        _Attempt(row) if asserts and covers else _Attempt(row, "it needs an assertion and a cover statement")
    )


def check(proofs: Sequence[Proof], out: Path, cluster: str | None = None) -> Outcome:
    """Each counterexample goes into `out` as waves."""
    attempts = list(run_all(_attempt, proofs, cluster=cluster, progress="proofs"))
    problems = []
    for proof, attempt in zip(proofs, attempts, strict=True):
        trace = out / f"{proof.name}.vcd"
        trace.unlink(missing_ok=True)
        if attempt.trace:
            write_whole(trace, attempt.trace)
        if attempt.problem:
            waves = f"; its waves are in {trace}" * bool(attempt.trace)
            problems.append(
                f"{proof.name}: {attempt.problem}{waves}\nreplay: squash formal --only {proof.name}"
            )
    passed = len(proofs) - len(problems)
    summary = f"{passed} of {len(proofs)} proofs hold, with every cover statement reached"
    rows = [attempt.row for attempt in attempts]
    return Outcome("formal", summary, rows, problems, {"proofs": len(proofs), "proved": passed})
