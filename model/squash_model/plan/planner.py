"""Picks each operator's block, for a rate or for a device."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

from .. import targets
from ..errors import SquashError
from ..graph import Graph
from ..targets import Device, Family
from .block import ENGINES, Block, Choices, StageBlock
from .cost import Cost, Fabric
from .glue import regear
from .limits import check_size
from .operators import options
from .streams import Plan, connect, fewest_lanes, total_cost

MODEST_MULTIPLIERS = 48  # With no rate asked for, about this many are kept busy.
Options = list[list[StageBlock]]  # for each node


@dataclass(frozen=True)
class _Prices:
    """What makes one choice better than another: everything in LUTs."""

    fabric: Fabric
    block_ram: float
    on_dsps: bool  # whether to count on DSP blocks for the multipliers

    def of(self, blocks: Sequence[Block]) -> float:
        cost = total_cost(blocks, self.fabric)
        logic = _cells(cost, self.fabric.family) + 0.15 * cost.flip_flops
        return logic + self.block_ram * cost.block_rams + 40 * cost.dsps


def plan(
    network: Graph, clocks: int | None = None, *, engines: Sequence[str] = ENGINES, leaves: str = "portable"
) -> Plan:
    """The smallest design that takes at most `clocks` a frame, or a modest one, from these engines."""
    ways = _options(network, Choices(engines, leaves))
    if clocks is None:
        products = sum(blocks[0].products for blocks in ways)
        clocks = max(products // MODEST_MULTIPLIERS, fewest_clocks(network, engines[-1:]))
    _check_rate(clocks, _fastest(network, ways))
    prices = _Prices(Fabric(targets.DEFAULT_FAMILY, dsp=False), block_ram=300, on_dsps=False)
    return connect(network, _choose(network, ways, clocks, prices))


def fit_device(network: Graph, device: Device, clocks: int | None = None, leaves: str = "portable") -> Plan:
    """The fastest design that fits `device`, or the smallest one that takes at most `clocks` a frame."""
    ways = _options(network, Choices(leaves=leaves, device=device))
    fastest = _fastest(network, ways)
    _check_rate(fastest if clocks is None else clocks, fastest)
    rates = _rates(ways, clocks or fastest)
    attempt = cache(lambda rate: _best_for(network, ways, device, rate))
    found = next((rate for rate in rates if _fullness(attempt(rate), device) <= 1), None)
    if found and clocks in (None, found):
        return attempt(found)

    nearest = attempt(clocks) if clocks else min(map(attempt, rates), key=lambda p: _fullness(p, device))
    larger = [part for part in targets.DEVICES.values() if part.luts > device.luts]
    larger.sort(key=lambda part: (part.family != device.family, part.luts))
    rate = clocks or rates[-1]
    roomy = next((p for p in larger if _fullness(_best_for(network, ways, p, rate), p) <= 1), None)
    advice = [f"--clocks-per-frame {attempt(found).clocks_per_frame} would fit"] if found else []
    if roomy:
        advice.append(f"--device {roomy.name} would fit")
    raise _does_not_fit(nearest, device, [*advice, "fewer --bits need less"])


def fewest_clocks(network: Graph, engines: Sequence[str] = ENGINES) -> int:
    """The clocks a frame of the fastest design."""
    return _fastest(network, _options(network, Choices(engines)))


def _options(network: Graph, choices: Choices) -> Options:
    check_size(network)
    return [options(network, node, choices) for node in network.nodes]


def _fastest(network: Graph, ways: Options) -> int:
    return max([network.input.pixels, *(min(block.clocks for block in blocks) for blocks in ways)])


def _check_rate(clocks: int, fastest: int) -> None:
    if clocks < fastest:
        raise SquashError(f"{clocks} clocks a frame is too few: this network takes at least {fastest}")


def _does_not_fit(nearest: Plan, device: Device, advice: list[str]) -> SquashError:
    cost = nearest.cost(Fabric(device.family))
    room = f" and the room of {cost.wiring:,.0f} more for wiring" if cost.wiring >= 1 else ""
    return SquashError(
        f"the network does not fit {device.name}: at {nearest.clocks_per_frame:,} clocks a frame it needs "
        f"about {cost.luts:,.0f} LUTs{room}, {cost.flip_flops:,.0f} flip-flops and {cost.block_rams:g} "
        f"block RAMs, where {device.family.usable:.0%} of {device.luts:,} cells and {device.block_rams} "
        f"RAMs can be used; {'; '.join(advice)}"
    )


def _rates(ways: Options, fastest: int) -> list[int]:
    """Rates worth trying, from the fastest to one multiplier a layer."""
    slowest = max((block.clocks for blocks in ways for block in blocks), default=fastest)
    rates = [fastest]
    while rates[-1] < slowest:
        rates.append(min(rates[-1] + rates[-1] // 6 + 1, slowest))
    return rates


def _cells(cost: Cost, family: Family) -> float:
    return cost.luts + cost.wiring + family.rates.flip_flop_cells * cost.flip_flops


def _fullness(candidate: Plan, device: Device) -> float:
    """Over 1 if it does not fit."""
    cost = candidate.cost(Fabric(device.family))
    logic = max(_cells(cost, device.family) / device.luts, cost.flip_flops / device.flip_flops)
    return max(logic / device.family.usable, cost.block_rams / device.block_rams)


def _best_for(network: Graph, ways: Options, device: Device, clocks: int) -> Plan:
    """If even the bare blocks do not fit, they are left unjoined."""
    fabric, fair = Fabric(device.family), device.luts / device.block_rams
    plans = []
    for block_ram, on_dsps in product((fair / 4, fair, fair * 6), (False, True)):
        chosen = _choose(network, ways, clocks, _Prices(fabric, block_ram, on_dsps))
        plans.append(Plan(_share_dsps(chosen, fabric, device.dsps), ()))

    def merit(candidate: Plan) -> tuple[float, float]:
        return max(_fullness(candidate, device), 0.85), _cells(candidate.cost(fabric), device.family)

    bare = min(plans, key=merit)
    return bare if _fullness(bare, device) > 1 else connect(network, bare.stages)


def _share_dsps(chosen: list[StageBlock], fabric: Fabric, spare: int) -> tuple[StageBlock, ...]:
    """Give the DSP blocks to the multipliers that save the most LUTs by them."""
    blocks = [replace(block, dsps=0) for block in chosen]

    def saving(index: int) -> float:
        with_dsps = chosen[index].cost(fabric)
        return (blocks[index].cost(fabric).luts - with_dsps.luts) / with_dsps.dsps if with_dsps.dsps else 0

    for index in sorted((i for i in range(len(blocks)) if saving(i) > 0), key=saving, reverse=True):
        block = chosen[index]
        each = block.cost(fabric).dsps / block.multipliers
        count = min(block.multipliers, int(spare / each))
        if count == block.multipliers or block.splits_dsps:
            blocks[index] = replace(block, dsps=count)
            spare -= round(count * each)
    return tuple(blocks)


def _choose(network: Graph, ways: Options, clocks: int, prices: _Prices) -> list[StageBlock]:
    """For each node in turn, the cheapest block that keeps the rate, with its gearboxes."""
    chosen: list[StageBlock] = []
    lanes = [network.input.channels]  # of each value

    def price(block: StageBlock) -> float:
        (source,) = network.nodes[len(chosen)].inputs
        blocks = [*regear(block.source, lanes[source], block.lanes)]
        blocks.append(block if prices.on_dsps else replace(block, dsps=0))
        if block.mixes_channels:
            blocks += regear(block.result, block.out_lanes, fewest_lanes(block.result, clocks))
        return prices.of(blocks)

    for blocks in ways:
        chosen.append(min((block for block in blocks if block.clocks <= clocks), key=price))
        lanes.append(chosen[-1].out_lanes)
    return chosen
