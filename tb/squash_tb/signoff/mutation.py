"""Mutation testing: how many of the faults that change the RTL's behaviour do the cases catch?"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from squash_model.errors import SquashError
from squash_tb.cases.case import StreamCase, seeded
from squash_tb.formal import prover
from squash_tb.launcher import Dut, Options, SimulationError
from squash_tb.parallel import run_all

from .mutants import Mutant, Original, compare, list_mutants, with_mutants
from .outcome import Outcome

MARK = 0.98
_HOSTS = 2
_OTHER_HOSTS = 3
FATES = CAUGHT, HARMLESS, SURVIVED, UNDECIDED = "caught", "proved harmless", "survived", "undecided"


@dataclass(frozen=True)
class _Batch:
    """The faults that are tried in one case's design."""

    case: StreamCase
    original: Original
    mutants: list[Mutant]


def _list(seed: int, case: StreamCase) -> Original:
    return list_mutants(case.dut, seed)


def _choose(
    cases: Sequence[StreamCase], originals: Sequence[Original], count: int, seed: int
) -> list[_Batch]:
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


def _caught(
    options: Options, case: StreamCase, mutated: Dut, numbers: Iterable[int], drives: Sequence[str]
) -> set[int]:
    """Which of these faults in `mutated` fail one of the drives."""

    def play(number: int, drive: str) -> None:
        seed = options.seed + case.drives.index(drive)  # Each drive starts from other random registers.
        case.play(drive, replace(options, seed=seed, plusargs=(f"+mutant={number}",)), mutated)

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


def _try(options: Options, batch: _Batch) -> list[str]:
    """Each fault's fate. Most fall to the first drive; the prover spares the harmless ones the rest."""
    case, mutated = batch.case, with_mutants(batch.original, batch.mutants)
    numbers = range(1, len(batch.mutants) + 1)
    caught = _caught(options, case, mutated, numbers, case.drives[:1])
    left = [number for number in numbers if number not in caught]
    proofs = dict(zip(left, compare(case, mutated, left), strict=True)) if left else {}
    unproved = [number for number in left if proofs[number] != prover.PROVED]
    caught |= _caught(options, case, mutated, unproved, case.drives[1:])
    fates = {prover.PROVED: HARMLESS, prover.FAILED: SURVIVED, prover.UNDECIDED: UNDECIDED}
    return [CAUGHT if number in caught else fates[proofs[number]] for number in numbers]


def _elsewhere(
    cases: Sequence[StreamCase], originals: Sequence[Original], host: StreamCase, mutant: Mutant
) -> list[_Batch]:
    """The same fault in the smallest other designs that can have it."""
    by_size = sorted(zip(cases, originals, strict=True), key=lambda pair: pair[1].cells)
    moved = ((case, original, original.adopt(mutant)) for case, original in by_size if case is not host)
    return [_Batch(case, original, [each]) for case, original, each in moved if each][:_OTHER_HOSTS]


def _caught_in_any(options: Options, batches: Sequence[_Batch]) -> bool:
    return any(
        _caught(options, each.case, with_mutants(each.original, each.mutants), [1], each.case.drives)
        for each in batches
    )


def check(cases: Sequence[StreamCase], count: int, options: Options, cluster: str | None = None) -> Outcome:
    """A fault that is neither caught nor proved harmless counts against the score."""
    if count < 1:
        raise SquashError(f"the number of faults must be at least 1, not {count}")
    originals = list(run_all(partial(_list, options.seed), cases, cluster=cluster, progress="listing faults"))
    batches = _choose(cases, originals, count, options.seed)
    faults = [(batch.case, mutant) for batch in batches for mutant in batch.mutants]
    tried = run_all(partial(_try, options), batches, cluster=cluster, progress="designs")
    fates = list(itertools.chain.from_iterable(tried))
    # One design's sizes can mask a fault that another case catches.
    missed = [index for index, fate in enumerate(fates) if fate in (SURVIVED, UNDECIDED)]
    moves = [_elsewhere(cases, originals, *faults[index]) for index in missed]
    again = run_all(partial(_caught_in_any, options), moves, cluster=cluster, progress="other designs")
    caught_later = set(itertools.compress(missed, list(again)))

    by_file: dict[str, Counter[str]] = defaultdict(Counter)
    survivors = []
    for index, (case, mutant) in enumerate(faults):
        fate = CAUGHT if index in caught_later else fates[index]
        by_file[mutant.file][fate] += 1
        if fate in (SURVIVED, UNDECIDED):
            place = f"{mutant.file}:{mutant.line}"
            survivors.append({"line": place, "fault": mutant.change, "case": case.name, "fate": fate})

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
    figures |= {"harmless": totals[HARMLESS], "caught_in_another_case": len(caught_later)}
    return Outcome("mutate", summary, rows, problems, figures, {"survivors": survivors})
