"""Chooses every node's block at once, so that a device's LUTs, block RAMs and DSP blocks are all put to use.

It is an integer program. A variable for each block says whether it is chosen, and another how many of its
multipliers move from LUTs to DSP blocks. One for each pair of lane counts on a stream pays for its gearboxes.
The linear program comes first: its prices for the resources pick the few blocks that the integer one tries.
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
from .block import Block, StageBlock
from .cost import Cost, Fabric
from .glue import regear_cost

RESOURCES = ("LUTs", "flip-flops", "block RAMs", "DSP blocks")
_SIZE = np.array([1, 0.1, 0.02, 0.02])  # of each resource's share, where the smallest design is wanted
_SHORTLIST = 6  # blocks for each node
_SOLVER = {"mip_rel_gap": 0.01, "mip_max_nodes": 300}  # With a limit on time, plans would vary.
Options = Sequence[Sequence[StageBlock]]  # for each node


def shares(cost: Cost, device: Device) -> np.ndarray:
    """What it takes of each of the `RESOURCES`, where 1 is all that can be used."""
    usable = device.family.usable
    logic = cost.cells(device.family) / (usable * device.luts), cost.flip_flops / (usable * device.flip_flops)
    return np.array([*logic, cost.block_rams / device.block_rams, cost.dsps / (device.dsps or 0.5)])


@lru_cache(maxsize=1 << 15)
def cost_of(block: StageBlock, fabric: Fabric, on_dsps: bool) -> Cost:
    return replace(block, dsps=None if on_dsps else 0).cost(fabric)


def allocate(
    network: Graph, ways: Options, device: Device, reserve: np.ndarray, latency: bool = False
) -> list[StageBlock]:
    """The smallest blocks, or those of least `latency`, that come nearest to leaving `reserve` free."""
    relaxed = _Program(network, ways, device, reserve, latency)
    return _share_dsps(_Program(network, relaxed.shortlist(), device, reserve, latency).solve(), device)


class _Program:
    def __init__(
        self, network: Graph, ways: Options, device: Device, reserve: np.ndarray, latency: bool
    ) -> None:
        self.ways, self.device, self.latency = ways, device, latency
        self.uses: list[np.ndarray] = []  # each variable's shares
        self.delays: list[float] = []
        self.whole: list[bool] = []
        self.sums: list[tuple[dict[int, int], int]] = []  # that must equal the number
        self.blocks = [[self._block(block) for block in blocks] for blocks in ways]
        self.sums += [({chosen: 1 for chosen, _ in pairs}, 1) for pairs in self.blocks]
        self._gearboxes(network)

        # The last variable is the excess over a share that is comfortable, or for latency over nearly all.
        room = np.array([0.99, 0.99, 1, 1] if latency else [0.85, 0.85, 0.85, 1]) - reserve
        size = np.array(self.uses) @ _SIZE
        if latency:
            size = 0.02 * size + np.array(self.delays) / sum(min(map(_delay, blocks)) for blocks in ways)
        self.objective = np.append(size, 100 * size.max() if latency else 10)
        self.limits = np.vstack([self.uses, [-1, -1, -1, 0]]).T, room

    def _variable(self, cost: Cost, whole: bool = False, delay: float = 0) -> int:
        self.uses.append(shares(cost, self.device))
        self.delays.append(delay)
        self.whole.append(whole)
        return len(self.uses) - 1

    def _block(self, block: StageBlock) -> tuple[int, int]:
        """Its two variables. The second may not exceed the first."""
        fabric = Fabric(self.device.family)
        in_luts = cost_of(block, fabric, False)
        change = cost_of(block, fabric, self.device.dsps > 0) + -1 * in_luts
        chosen = self._variable(in_luts, whole=True, delay=_delay(block) if self.latency else 0)
        return chosen, self._variable(change, whole=not block.splits_dsps)

    def _gearboxes(self, network: Graph) -> None:
        fabric = Fabric(self.device.family)
        lanes_out: list[dict[int, list[int]]] = [
            {network.input.channels: []}
        ]  # who gives each count of lanes
        for node, blocks, variables in zip(network.nodes, self.ways, self.blocks, strict=True):
            for port, value in enumerate(node.inputs):
                given, taken = (
                    lanes_out[value],
                    _grouped([each.inputs[port].lanes for each in blocks], variables),
                )
                pairs = {
                    lanes: self._variable(regear_cost(fabric, network.maps[value], *lanes))
                    for lanes in product(given, taken)
                }
                for end, groups in enumerate((given if value else {}, taken)):
                    for count, chosen in groups.items():
                        gears = {variable: 1 for lanes, variable in pairs.items() if lanes[end] == count}
                        self.sums.append((gears | dict.fromkeys(chosen, -1), 0))
            lanes_out.append(_grouped([block.out_lanes for block in blocks], variables))

    def _run(self, **settings: Any) -> Any:
        from scipy import optimize, sparse

        def matrix(rows: list[dict[int, int]]) -> Any:
            row, column, value = np.array(
                [(n, *term) for n, terms in enumerate(rows) for term in terms.items()]
            ).T
            return sparse.coo_array((value, (row, column)), (len(rows), len(self.objective)))

        within = [{moved: 1, chosen: -1} for pairs in self.blocks for chosen, moved in pairs]
        at_most = sparse.vstack([sparse.coo_array(self.limits[0]), matrix(within)])
        terms, totals = zip(*self.sums, strict=True)
        limits = np.append(self.limits[1], np.zeros(len(within)))
        return optimize.linprog(self.objective, at_most, limits, matrix(list(terms)), totals, **settings)

    def shortlist(self) -> Options:
        """The blocks that the linear program uses, and the cheapest at its prices."""
        found = self._run()
        prices = self.objective - found.ineqlin.marginals[: len(RESOURCES)] @ self.limits[0]
        kept = []
        for blocks, variables in zip(self.ways, self.blocks, strict=True):
            chosen, moved = np.array(variables).T
            order = np.lexsort((prices[chosen] + prices[moved].clip(max=0), found.x[chosen] < 1e-6))
            kept.append([blocks[index] for index in order[:_SHORTLIST]])
        return kept

    def solve(self) -> list[StageBlock]:
        values = self._run(integrality=[*self.whole, False], options=_SOLVER).x
        return [
            blocks[int(np.argmax([values[chosen] for chosen, _ in variables]))]
            for blocks, variables in zip(self.ways, self.blocks, strict=True)
        ]


def _grouped(lanes: list[int], variables: list[tuple[int, int]]) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for count, (chosen, _) in zip(lanes, variables, strict=True):
        groups[count].append(chosen)
    return groups


@lru_cache(maxsize=1 << 15)
def _delay(block: Block) -> float:
    """Clocks from a frame's last pixel in to its last pixel out, if the block has kept up until then."""
    steps = block.result_steps()
    last_input = min(steps.takes[-1], steps.gives[-1], len(steps.clocks) - 1)
    return float(
        steps.clocks.take(np.arange(last_input, steps.gives[-1] + 1), mode="wrap").sum() + block.latency
    )


def _share_dsps(chosen: list[StageBlock], device: Device) -> list[StageBlock]:
    """Give the DSP blocks to the multipliers that save the most LUTs by them."""
    fabric, spare = Fabric(device.family), device.dsps
    blocks = [replace(block, dsps=0) for block in chosen]

    def saving(index: int) -> float:
        in_luts, on_dsps = (cost_of(chosen[index], fabric, each) for each in (False, True))
        return (in_luts.luts - on_dsps.luts) / on_dsps.dsps if on_dsps.dsps else 0

    for index in sorted((i for i in range(len(blocks)) if saving(i) > 0), key=saving, reverse=True):
        block = chosen[index]
        count = min(block.multipliers, int(block.multipliers * spare / cost_of(block, fabric, True).dsps))
        if count == block.multipliers or block.splits_dsps:
            blocks[index] = replace(block, dsps=count)
            spare -= round(blocks[index].cost(fabric).dsps)
    return blocks
