"""Chooses every node's block at once, so that a device's LUTs, block RAMs and DSP blocks are all put to use.

It is an integer program. A variable for each block says whether it is chosen, and another by how many steps
its multipliers move from LUTs to DSP blocks. One for each pair of lanes on a stream pays for gearboxes.
The linear program comes first: its prices for the resources pick the few blocks that the integer one tries.

The latency is that of the longest path, and each path is linear in the variables. So it is a variable that no
known path may exceed, and each solution's longest path is added to those known.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from ..graph import Graph
from ..targets import Device
from .block import Port, StageBlock
from .cost import Cost, Fabric
from .glue import lag, regear_cost
from .latency import Leg, longest_path
from .streams import Plan

RESOURCES = ("LUTs", "flip-flops", "block RAMs", "DSP blocks")
_SIZE = np.array([1, 0.1, 0.02, 0.02])  # of each resource's share, where the smallest design is wanted
_SHORTLIST = 6  # blocks for each node
_ROUNDS = 12  # in which the linear program may learn a path
_BRANCHES = 50  # that the solver may take. With a limit on time, plans would vary between machines.
_EXCESS, _LATENCY = 0, 1  # variables: the share that is over the room, and the latency over a known plan's
Options = Sequence[Sequence[StageBlock]]  # for each node


def shares(cost: Cost, device: Device) -> np.ndarray:
    """What it takes of each of the `RESOURCES`, where 1 is all that can be used."""
    usable = device.family.usable
    logic = cost.cells(device.family) / (usable * device.luts), cost.flip_flops / (usable * device.flip_flops)
    return np.array([*logic, cost.block_rams / device.block_rams, cost.dsps / (device.dsps or 0.5)])


@lru_cache(maxsize=1 << 15)
def cost_of(block: StageBlock, fabric: Fabric, on_dsps: bool) -> Cost:
    return replace(block, dsps=None if on_dsps else 0).cost(fabric)


def smallest(network: Graph, ways: Options, device: Device, reserve: np.ndarray) -> list[StageBlock]:
    """The smallest blocks that leave the shares `reserve` free, or those that come nearest."""
    room = np.array([0.85, 0.85, 0.85, 1]) - reserve
    shortlist = _Program(network, ways, device, room).shortlist(_SHORTLIST)
    return _Program(network, shortlist, device, room).solve(gap=0.01)


class Quickest:
    """Finds the blocks of least latency. The plan `known` gives the shape of each block's steps."""

    def __init__(
        self, network: Graph, ways: Options, device: Device, known: Plan, reserve: np.ndarray
    ) -> None:
        self.network, self.ways, self.device, self.known = network, ways, device, known
        self.paths: set[tuple[Leg, ...]] = set()
        clocks = [stage.clocks for stage in known.stages]
        for slowest in range(1, len(clocks) - 1):
            self.learn(known, [*clocks[:slowest], 2 * known.latency, *clocks[slowest + 1 :]])
        self.ways = self._program(reserve).shortlist(2 * _SHORTLIST)
        program = self._program(reserve)
        for _ in range(_ROUNDS):
            if not self.learn(known, [clocks[0], *program.mean_clocks(), clocks[-1]]):
                break
            program.limit_paths(self.paths, known)
        self.ways = program.shortlist(4, where_sure=2)

    def learn(self, plan: Plan, clocks: Sequence[float]) -> bool:
        """Whether its longest path, with these `clocks` for its stages, is a new one."""
        count = len(self.paths)
        self.paths.add(tuple(longest_path(plan.stages, plan.streams, clocks)))
        return len(self.paths) > count

    def blocks(self, reserve: np.ndarray) -> list[StageBlock]:
        return self._program(reserve).solve(gap=0.04)

    def _program(self, reserve: np.ndarray) -> _Program:
        program = _Program(self.network, self.ways, self.device, np.array([0.99, 0.99, 1, 1]) - reserve)
        program.limit_paths(self.paths, self.known)
        return program


class _Program:
    def __init__(self, network: Graph, ways: Options, device: Device, room: np.ndarray) -> None:
        self.network, self.ways, self.device = network, ways, device
        self.uses = [np.array([-1, -1, -1, 0]), np.zeros(4)]  # each variable's shares
        self.whole = [False, False]
        self.within: list[dict[int, int]] = []  # sums that may not be positive
        self.blocks = [np.array([self._block(block) for block in blocks]).T for blocks in ways]
        self.sums = [(dict.fromkeys(chosen, 1), 1) for chosen, _ in self.blocks]  # and what each must be
        self.gears: dict[tuple[int, int], dict[tuple[int, int], int]] = {}  # by stage and port, then lanes
        self._gearboxes()
        self.rows, self.limits = np.transpose(self.uses), room
        self.objective = _SIZE @ self.rows
        self.objective[_EXCESS] = 10

    def _variable(self, cost: Cost, whole: bool = False) -> int:
        self.uses.append(shares(cost, self.device))
        self.whole.append(whole)
        return len(self.uses) - 1

    def _block(self, block: StageBlock) -> tuple[int, int]:
        """Its two variables. Steps of at most one DSP block are rounded down afterwards, which is quicker."""
        fabric = Fabric(self.device.family)
        in_luts = cost_of(block, fabric, False)
        step = 1 / max(block.dsp_steps, 1) * (cost_of(block, fabric, self.device.dsps > 0) + -1 * in_luts)
        chosen, moved = self._variable(in_luts, whole=True), self._variable(step, whole=step.dsps > 1)
        self.within.append({moved: 1, chosen: -block.dsp_steps if step.dsps else 0})
        return chosen, moved

    def _gearboxes(self) -> None:
        fabric, network = Fabric(self.device.family), self.network
        givers: list[dict[int, list[int]]] = [{network.input.channels: []}]  # of each value, by their lanes
        for node, blocks, (chosen, _) in zip(network.nodes, self.ways, self.blocks, strict=True):
            for port, value in enumerate(node.inputs):
                takers = _grouped([block.inputs[port].lanes for block in blocks], chosen)
                pairs = self.gears[len(givers), port] = {
                    lanes: self._variable(regear_cost(fabric, network.maps[value], *lanes))
                    for lanes in product(givers[value], takers)
                }
                for end, groups in enumerate((givers[value] if value else {}, takers)):
                    for count, variables in groups.items():
                        gears = {variable: 1 for lanes, variable in pairs.items() if lanes[end] == count}
                        self.sums.append((gears | dict.fromkeys(variables, -1), 0))
            givers.append(_grouped([block.out_lanes for block in blocks], chosen))

    def limit_paths(self, paths: set[tuple[Leg, ...]], known: Plan) -> None:
        """Make the latency the objective."""
        clocks, registers = np.zeros((2, len(known.stages), len(self.objective)))
        for stage, (blocks, (chosen, _)) in enumerate(zip(self.ways, self.blocks, strict=True), 1):
            clocks[stage, chosen] = [block.clocks for block in blocks]
            registers[stage, chosen] = [block.latency for block in blocks]
        lags = {}
        for (stage, port), pairs in self.gears.items():
            codes = known.stages[stage].inputs[port].map
            lags[stage, port] = (
                list(pairs.values()),
                [lag(Port(codes, a), Port(codes, b), 0) for a, b in pairs],
            )
        rows, ends = np.zeros((len(paths), len(self.objective))), []
        for row, path in zip(rows, sorted(paths), strict=True):
            for stage, port, share in path[1:-1]:
                row += share * clocks[stage] + registers[stage]
                np.add.at(row, *lags[stage, port])
            row[_LATENCY] = -known.latency
            ends.append(-sum(leg.share * known.stages[leg.stage].clocks for leg in (path[0], path[-1])))
        count = len(RESOURCES)
        self.rows = np.vstack([self.rows[:count], rows / known.latency])
        self.limits = np.append(self.limits[:count], np.divide(ends, known.latency))
        self.objective = 0.005 * _SIZE @ self.rows[:count]
        self.objective[[_EXCESS, _LATENCY]] = 100, 1

    def _run(self, **settings: Any) -> Any:
        from scipy import optimize, sparse

        def matrix(rows: Sequence[dict[int, int]]) -> Any:
            entries = [(number, *term) for number, terms in enumerate(rows) for term in terms.items()]
            row, column, value = np.transpose(entries)
            return sparse.coo_array((value, (row, column)), (len(rows), len(self.objective)))

        at_most = sparse.vstack([sparse.coo_array(self.rows), matrix(self.within)])
        terms, totals = zip(*self.sums, strict=True)
        limits = np.append(self.limits, np.zeros(len(self.within)))
        return optimize.linprog(self.objective, at_most, limits, matrix(terms), totals, **settings)

    def mean_clocks(self) -> list[float]:
        """Of each node, in the linear program's solution."""
        values = self._run().x
        return [
            values[chosen] @ [block.clocks for block in blocks]
            for blocks, (chosen, _) in zip(self.ways, self.blocks, strict=True)
        ]

    def shortlist(self, size: int, where_sure: int | None = None) -> Options:
        """For each node, the blocks that the linear program uses, and then the cheapest at its prices.

        A node for which it uses only one block may be given fewer.
        """
        found = self._run()
        prices = self.objective - found.ineqlin.marginals[: len(self.rows)] @ self.rows
        kept = []
        for blocks, (chosen, moved) in zip(self.ways, self.blocks, strict=True):
            savings = prices[moved].clip(max=0) * [block.dsp_steps for block in blocks]
            order = np.lexsort((prices[chosen] + savings, found.x[chosen] < 1e-6))
            count = where_sure if where_sure and found.x[chosen].max() > 0.999 else size
            kept.append([blocks[index] for index in order[:count]])
        return kept

    def solve(self, gap: float) -> list[StageBlock]:
        """It stops within the share `gap` of the best that could be."""
        limits = {"mip_rel_gap": gap, "mip_max_nodes": _BRANCHES}
        values, found = self._run(integrality=self.whole, options=limits).x, []
        for blocks, (chosen, moved) in zip(self.ways, self.blocks, strict=True):
            index = values[chosen].argmax()
            block, steps = blocks[index], int(values[moved[index]] + 1e-4)
            found.append(replace(block, dsps=-(-block.multipliers * steps // max(block.dsp_steps, 1))))
        return found


def _grouped(lanes: list[int], variables: np.ndarray) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for count, variable in zip(lanes, variables, strict=True):
        groups[count].append(variable)
    return groups
