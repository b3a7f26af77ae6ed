"""Mutation testing: how many of the faults that change the RTL's behaviour do the cases catch?"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from squash_model.errors import SquashError
from squash_tb.cases.case import StreamCase, seeded
from squash_tb.formal import prover
from squash_tb.launcher import Dut, Options, SimulationError
from squash_tb.parallel import run_all

from .mutants import QUICK, THOROUGH, Mutant, Original, compare, list_mutants, with_mutants
from .outcome import Outcome

MARK = 0.98
_HOSTS = 2
_OTHER_HOSTS = 6
# Across the designs that a fault is tried in, the first of these that it meets is its fate.
FATES = CAUGHT, SURVIVED, UNDECIDED, HARMLESS = "caught", "survived", "undecided", "proved harmless"
_PROOF_FATES = {prover.PROVED: HARMLESS, prover.FAILED: SURVIVED, prover.UNDECIDED: UNDECIDED}


@dataclass(frozen=True)
class _Host:
    """A case, and its design as cells."""

    case: StreamCase
    original: Original


@dataclass
class _Trial:
    """A fault in one design, and what became of it there."""

    host: _Host
    mutant: Mutant
    fate: str = UNDECIDED


def _host(seed: int, case: StreamCase) -> _Host:
    return _Host(case, list_mutants(case.dut, seed))


def _choose(hosts: Sequence[_Host], count: int, seed: int) -> list[_Trial]:
    """Spread `count` faults evenly over the source lines that hold logic.

    Each line's faults go into the first designs that have the line: the smallest, where proofs are in reach.
    """
    rng = seeded(seed, "mutants")
    by_line: dict[tuple[str, int], dict[str, list[_Trial]]] = defaultdict(lambda: defaultdict(list))
    for host in hosts:
        for mutant in host.original.candidates:
            by_line[mutant.file, mutant.line][host.case.name].append(_Trial(host, mutant))
    lines = []
    for _, by_host in sorted(by_line.items()):
        pool = [trial for trials in list(by_host.values())[:_HOSTS] for trial in trials]
        lines.append([pool[i] for i in rng.permutation(len(pool))])
    rounds = itertools.zip_longest(*(lines[i] for i in rng.permutation(len(lines))))
    return list(itertools.islice(filter(None, itertools.chain.from_iterable(rounds)), count))


def _elsewhere(hosts: Sequence[_Host], trial: _Trial) -> list[_Trial]:
    """The same fault in the first other designs that have its operator."""
    others = [host for host in hosts if host is not trial.host]
    return [_Trial(host, same) for host in others if (same := host.original.adopt(trial.mutant))][
        :_OTHER_HOSTS
    ]


def _caught(
    options: Options, case: StreamCase, mutated: Dut, numbers: Iterable[int], drives: Sequence[str]
) -> set[int]:
    """Which of these faults in `mutated` fail one of the drives."""

    def play(number: int, drive: str) -> None:
        seed = options.seed + case.drives.index(drive)  # Each drive starts from other random registers.
        case.play(
            drive, replace(options, seed=seed, plusargs=(f"+mutant={number}",), diagnose=False), mutated
        )

    def catcher(number: int) -> str | None:
        for drive in drives:
            try:
                play(number, drive)
            except SimulationError:
                return drive
        return None

    caught = {number: drive for number in numbers if (drive := catcher(number))}
    for drive in set(caught.values()):
        play(0, drive)  # A drive that fails without a fault has caught nothing, so this raises.
    return set(caught)


def _simulate(options: Options, early: int, trials: Sequence[_Trial]) -> list[str]:
    """The fates in one design. After the `early` drives, a quick proof spares harmless faults the rest."""
    case = trials[0].host.case
    mutated = with_mutants(trials[0].host.original, [trial.mutant for trial in trials])
    numbers = range(1, len(trials) + 1)
    caught = _caught(options, case, mutated, numbers, case.drives[:early])
    left = [number for number in numbers if number not in caught]
    proofs = dict(zip(left, compare(case, mutated, left, QUICK), strict=True))
    unproved = [number for number in left if proofs[number] != prover.PROVED]
    caught |= _caught(options, case, mutated, unproved, case.drives[early:])
    return [CAUGHT if number in caught else _PROOF_FATES[proofs[number]] for number in numbers]


def _prove(trials: Sequence[_Trial]) -> list[str]:
    """One fault's fate in each design, by the slow provers, which stop at the first they cannot excuse."""
    fates = [trial.fate for trial in trials]
    for index, trial in enumerate(trials):
        if trial.fate == UNDECIDED:
            mutated = with_mutants(trial.host.original, [trial.mutant])
            fates[index] = _PROOF_FATES[compare(trial.host.case, mutated, [1], THOROUGH)[0]]
            if fates[index] != HARMLESS:
                break
    return fates


def _by_design(trials: Iterable[_Trial]) -> list[list[_Trial]]:
    batches = defaultdict(list)
    for trial in trials:
        batches[trial.host.case.name].append(trial)
    return list(batches.values())


def _fate(trials: Sequence[_Trial]) -> str:
    return min((trial.fate for trial in trials), key=FATES.index)


def check(cases: Sequence[StreamCase], count: int, options: Options, cluster: str | None = None) -> Outcome:
    """A fault that is neither caught nor proved harmless wherever it is tried counts against the score."""
    if count < 1:
        raise SquashError(f"the number of faults must be at least 1, not {count}")

    def decide(judge: Callable[[list[_Trial]], list[str]], batches: list[list[_Trial]], step: str) -> None:
        for fates, batch in zip(
            run_all(judge, batches, cluster=cluster, progress=step), batches, strict=True
        ):
            for trial, fate in zip(batch, fates, strict=True):
                trial.fate = fate

    listed = run_all(partial(_host, options.seed), cases, cluster=cluster, progress="listing faults")
    hosts = sorted(listed, key=lambda host: host.original.cells)
    chosen = _choose(hosts, count, options.seed)
    decide(partial(_simulate, options, 1), _by_design(chosen), "designs")  # Most fall to the first drive.
    # One design's parameters can mask a fault, from its tests and from the prover alike.
    faults = [[trial] if trial.fate == CAUGHT else [trial, *_elsewhere(hosts, trial)] for trial in chosen]
    retried = (trial for fault in faults for trial in fault[1:])
    decide(partial(_simulate, options, 0), _by_design(retried), "other designs")
    decide(_prove, [fault for fault in faults if _fate(fault) == UNDECIDED], "proofs")
    return _outcome(faults, count, options.seed)


def _outcome(faults: Sequence[Sequence[_Trial]], count: int, seed: int) -> Outcome:
    by_file: dict[str, Counter[str]] = defaultdict(Counter)
    survivors = []
    for fault in faults:
        fate, mutant = _fate(fault), fault[0].mutant
        by_file[mutant.file][fate] += 1
        if fate in (SURVIVED, UNDECIDED):
            case = next(trial.host.case.name for trial in fault if trial.fate == fate)
            place = f"{mutant.file}:{mutant.line}"
            survivors.append({"line": place, "fault": mutant.change, "case": case, "fate": fate})

    totals = sum(by_file.values(), Counter())
    changing = len(faults) - totals[HARMLESS]
    score = totals[CAUGHT] / max(changing, 1)
    problems = []
    if len(faults) < count:
        problems.append(f"only {len(faults)} of {count} faults could be injected")
    if score < MARK:
        problems.append(f"the score of {score:.1%} is below the mark of {MARK:.0%}")
    rows = [{"file": file, **{fate: by_file[file][fate] for fate in FATES}} for file in sorted(by_file)]
    summary = (
        f"{totals[CAUGHT]} of {changing} faults caught ({score:.1%}); "
        f"{totals[HARMLESS]} more of the {len(faults)} are proved harmless"
    )
    elsewhere = Counter(fault[0].fate for fault in faults if fault[0].fate != _fate(fault) == CAUGHT)
    figures = {
        "seed": seed,
        "mutants": len(faults),
        "caught": totals[CAUGHT],
        "score": score,
        "harmless": totals[HARMLESS],
        "caught_in_another_case": elsewhere.total(),
        "harmless_but_caught_in_another_case": elsewhere[HARMLESS],
    }
    survivors.sort(key=lambda survivor: survivor["line"])
    return Outcome("mutate", summary, rows, problems, figures, {"survivors": survivors})
