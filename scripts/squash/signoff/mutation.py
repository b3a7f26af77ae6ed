"""Mutation testing: how many of the faults that change the RTL's behaviour do the cases catch?"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from squash_model.errors import SquashError
from squash_tb.launcher import Options, SimulationError
from squash_tb.parallel import run_all

from . import prover
from .case import Case, seeded
from .mutants import Mutant, Original, compare, list_mutants, with_mutants
from .outcome import Outcome

MARK = 0.98
_HOSTS = 2
FATES = CAUGHT, HARMLESS, SURVIVED, UNDECIDED = "caught", "proved harmless", "survived", "undecided"


@dataclass(frozen=True)
class _Batch:
    """The faults that are tried in one case's design."""

    case: Case
    original: Original
    mutants: list[Mutant]


def _list(seed: int, case: Case) -> Original:
    return list_mutants(case.dut, seed)


def _choose(cases: Sequence[Case], originals: Sequence[Original], count: int, seed: int) -> list[_Batch]:
    """Spread `count` faults evenly over the source lines that hold logic.

    Each line's faults go into the smallest designs that have the line, where proofs are within reach.
    """
    rng = seeded(seed, "mutants")
    by_line: dict[tuple[str, int], dict[int, list[Mutant]]] = defaultdict(lambda: defaultdict(list))
    for index in sorted(range(len(cases)), key=lambda index: originals[index].cells):
        for mutant in originals[index].candidates:
            by_line[mutant.file, mutant.line][index].append(mutant)
    lines = []
    for _, hosts in sorted(by_line.items()):
        pool = [(index, mutant) for index in list(hosts)[:_HOSTS] for mutant in hosts[index]]
        lines.append([pool[i] for i in rng.permutation(len(pool))])
    rounds = itertools.zip_longest(*(lines[i] for i in rng.permutation(len(lines))))
    chosen: dict[int, list[Mutant]] = defaultdict(list)
    for index, mutant in itertools.islice(filter(None, itertools.chain.from_iterable(rounds)), count):
        chosen[index].append(mutant)
    return [_Batch(cases[index], originals[index], mutants) for index, mutants in sorted(chosen.items())]


def _try(options: Options, batch: _Batch) -> list[str]:
    """Each fault's fate. Most fall to the first drive; the prover spares the harmless ones the rest."""
    case, mutated = batch.case, with_mutants(batch.original, batch.mutants)

    def play(number: int, drive: str) -> None:
        seed = options.seed + case.drives.index(drive)  # Each drive starts from other random registers.
        case.play(drive, replace(options, seed=seed, plusargs=(f"+mutant={number}",)), mutated)

    def catcher(number: int, drives: Sequence[str]) -> str | None:
        for drive in drives:
            try:
                play(number, drive)
            except SimulationError:
                return drive
        return None

    numbers = range(1, len(batch.mutants) + 1)
    caught = {number: drive for number in numbers if (drive := catcher(number, case.drives[:1]))}
    left = [number for number in numbers if number not in caught]
    proofs = dict(zip(left, compare(case.miter(mutated), left), strict=True)) if left else {}
    for number in left:
        if proofs[number] != prover.PROVED and (drive := catcher(number, case.drives[1:])):
            caught[number] = drive
    for drive in set(caught.values()):
        play(0, drive)  # A drive that fails without a fault has caught nothing, so this raises.
    fates = {prover.PROVED: HARMLESS, prover.FAILED: SURVIVED, prover.UNDECIDED: UNDECIDED}
    return [CAUGHT if number in caught else fates[proofs[number]] for number in numbers]


def check(cases: Sequence[Case], count: int, options: Options, cluster: str | None = None) -> Outcome:
    """A fault that is neither caught nor proved harmless counts against the score."""
    if count < 1:
        raise SquashError(f"the number of faults must be at least 1, not {count}")
    originals = list(run_all(partial(_list, options.seed), cases, cluster=cluster, progress="listing faults"))
    batches = _choose(cases, originals, count, options.seed)
    by_file: dict[str, Counter[str]] = defaultdict(Counter)
    survivors = []
    for batch, fates in zip(
        batches, run_all(partial(_try, options), batches, cluster=cluster, progress="designs"), strict=True
    ):
        for mutant, fate in zip(batch.mutants, fates, strict=True):
            by_file[mutant.file][fate] += 1
            if fate in (SURVIVED, UNDECIDED):
                place = f"{mutant.file}:{mutant.line}"
                survivors.append(
                    {"line": place, "fault": mutant.change, "case": batch.case.name, "fate": fate}
                )

    totals = sum(by_file.values(), Counter())
    changing = totals.total() - totals[HARMLESS]
    score = totals[CAUGHT] / max(changing, 1)
    problems = [f"only {totals.total()} of {count} faults could be injected"] * (totals.total() < count)
    problems += [f"the score of {score:.1%} is below the mark of {MARK:.0%}"] * (score < MARK)
    rows = [{"file": file, **{fate: by_file[file][fate] for fate in FATES}} for file in sorted(by_file)]
    summary = (
        f"{totals[CAUGHT]} of {changing} faults caught ({score:.1%}); "
        f"{totals[HARMLESS]} more of the {totals.total()} are proved harmless"
    )
    figures = {"seed": options.seed, "mutants": totals.total(), "caught": totals[CAUGHT], "score": score}
    figures |= {"harmless": totals[HARMLESS]}
    return Outcome("mutate", summary, rows, problems, figures, {"survivors": survivors})
