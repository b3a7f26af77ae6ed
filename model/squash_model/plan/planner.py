"""Picks each operator's block, for a rate or for a device."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import inf, log, sqrt

import numpy as np

from .. import targets
from ..errors import SquashError
from ..graph import Graph
from ..targets import Device
from .allocation import Options, Quickest, cost_of, shares, smallest
from .block import ENGINES, Block, Choices, StageBlock
from .cost import Cost, Fabric
from .glue import regear_cost
from .limits import check_size
from .operators import options
from .streams import Plan, connect, fewest_lanes

GOALS = ("rate", "latency")
MODEST_MULTIPLIERS = 48  # With no rate asked for, about this many are kept busy.
_MOST_OPTIONS = 120  # of a node at one rate. Those with the fewest multipliers are tried.
_LARGE_MAP = 1 << 18  # pixels, past which each plan takes a noticeable time
_NEAR_ENOUGH = 1.01  # The search for the fastest rate stops within this factor.
_WORTH_RETRYING = 1.2  # of a device


def plan(
    network: Graph, clocks: int | None = None, *, engines: Sequence[str] = ENGINES, leaves: str = "portable"
) -> Plan:
    """The smallest design that takes at most `clocks` a frame, or a modest one, from these engines."""
    ways = _options(network, Choices(tuple(engines), leaves))
    if clocks is None:
        products = sum(blocks[0].products for blocks in ways)
        clocks = max(products // MODEST_MULTIPLIERS, fewest_clocks(network, engines[-1:]))
    _check_rate(clocks, _fastest(network, ways))
    return connect(network, _in_turn(network, _within(ways, clocks), clocks))


def fit_device(
    network: Graph, device: Device, clocks: int | None = None, leaves: str = "portable", fastest: str = "rate"
) -> Plan:
    """The design of the highest rate, or of the least latency, that fits `device`.

    With `clocks`, it takes at most so many a frame, and is otherwise the smallest, or has the least latency.
    """
    search = _Search(network, device, leaves)
    if clocks is not None:
        _check_rate(clocks, search.rates[0])
    found = search.at(clocks) if clocks else None
    if not (found and search.fits(found)):
        highest = search.highest_rate()
        if not search.fits(highest) or highest.clocks_per_frame > (clocks or inf):
            raise search.refusal(found or highest, highest, clocks)
        found = highest
    return found if fastest == "rate" else search.least_latency(found, clocks)


def smallest_on(network: Graph, device: Device, clocks: int) -> Plan:
    """The smallest design for `device` at this rate, whether it fits or not."""
    search = _Search(network, device, "portable")
    _check_rate(clocks, search.rates[0])
    return search.at(clocks)


def neighbours(network: Graph, chosen: Plan, device: Device | None, leaves: str) -> Iterator[Plan]:
    """The smallest designs at those doublings of the fewest clocks that are nearest to the `chosen` one's."""
    ways = _options(network, Choices(leaves=leaves, device=device))
    rates, slowest = [_fastest(network, ways)], max((each.clocks for way in ways for each in way), default=0)
    while rates[-1] < slowest:
        rates.append(2 * rates[-1])
    rates.sort(key=lambda rate: abs(log(rate / chosen.clocks_per_frame)))
    is_large = max(each.pixels for each in network.maps) > _LARGE_MAP
    for rate in rates[: 3 if is_large else 10]:
        yield _Search(network, device, leaves).at(rate) if device else plan(network, rate, leaves=leaves)


def fewest_clocks(network: Graph, engines: Sequence[str] = ENGINES) -> int:
    """The clocks a frame of the fastest design."""
    return _fastest(network, _options(network, Choices(tuple(engines))))


@lru_cache(maxsize=2)
def _options(network: Graph, choices: Choices) -> Options:
    check_size(network)
    return [options(network, node, choices) for node in network.nodes]


def _fastest(network: Graph, ways: Options) -> int:
    return max([network.input.pixels, *(min(block.clocks for block in blocks) for blocks in ways)])


def _check_rate(clocks: int, fastest: int) -> None:
    if clocks < fastest:
        raise SquashError(f"{clocks} clocks a frame is too few: this network takes at least {fastest}")


def _within(ways: Options, clocks: int, most: int | None = _MOST_OPTIONS) -> Options:
    """The blocks that keep the rate."""
    kept = []
    for blocks in ways:
        fast = [block for block in blocks if block.clocks <= clocks]
        limit = sorted(block.multipliers for block in fast)[:most][-1]
        kept.append([block for block in fast if block.multipliers <= limit])
    return kept


def _in_turn(network: Graph, ways: Options, clocks: int) -> list[StageBlock]:
    """With no device to fill, each node in turn gets its cheapest block, with its gearboxes and no DSP."""
    fabric = Fabric(targets.DEFAULT_FAMILY, dsp=False)
    chosen: list[StageBlock] = []
    lanes = [network.input.channels]  # of each value

    def price(block: StageBlock) -> float:
        cost = cost_of(block, fabric, False)
        for source, port in zip(network.nodes[len(chosen)].inputs, block.inputs, strict=True):
            cost += regear_cost(fabric, port.map, lanes[source], port.lanes)
        if block.mixes_channels:
            cost += regear_cost(fabric, *block.output, fewest_lanes(block.result, clocks))
        return cost.luts + 0.15 * cost.flip_flops + 300 * cost.block_rams

    for blocks in ways:
        chosen.append(min(blocks, key=price))
        lanes.append(chosen[-1].out_lanes)
    return chosen


class _Search:
    """Plans of one network for one device."""

    def __init__(self, network: Graph, device: Device, leaves: str) -> None:
        self.network, self.device, self.leaves, self.fabric = network, device, leaves, Fabric(device.family)
        self.ways = _options(network, Choices(leaves=leaves, device=device))
        fastest = _fastest(network, self.ways)
        self.rates = sorted({fastest, *(max(block.clocks, fastest) for each in self.ways for block in each)})

    def fullness(self, candidate: Plan) -> float:
        return float(shares(candidate.cost(self.fabric), self.device).max())

    def fits(self, candidate: Plan) -> bool:
        return self.fullness(candidate) <= 1

    def at(self, clocks: int) -> Plan:
        """The smallest plan. If its buffers overflow the device, it tries again with room for them."""
        ways = _within(self.ways, clocks)
        reserve, tried = shares(Cost(), self.device), []
        for attempt in range(3):
            blocks = smallest(self.network, ways, self.device, reserve)
            tried.append(connect(self.network, blocks))
            whole = shares(tried[-1].cost(self.fabric), self.device)
            if not 1 < whole.max() < _WORTH_RETRYING:
                break
            reserve = self.buffers(tried[-1], blocks) + (whole > 1) * 0.02 * attempt
        return min(tried, key=self.fullness)

    def buffers(self, joined: Plan, blocks: Sequence[Block] = ()) -> np.ndarray:
        """The shares that it takes beyond its gearboxes and its `blocks` as they were chosen."""
        first, *settled, last = joined.stages
        bare = Plan(
            (first, *(blocks or settled), last), tuple(each._replace(depth=0) for each in joined.streams)
        )
        return shares(joined.cost(self.fabric) + -1 * bare.cost(self.fabric), self.device)

    def least_latency(self, fitting: Plan, clocks: int | None) -> Plan:
        """Given slow blocks, the linear program mixes them with fast ones. So it is also run without them."""
        limits = fitting.clocks_per_frame, clocks or fitting.latency
        plans = [fitting, *(each for limit in dict.fromkeys(limits) for each in self._quick(fitting, limit))]
        return min(filter(self.fits, plans), key=lambda each: each.latency)

    def _quick(self, fitting: Plan, clocks: int) -> Iterator[Plan]:
        """Each attempt tells the next what its buffers take, and which path is its longest."""
        reserve = self.buffers(fitting)
        quickest = Quickest(self.network, _within(self.ways, clocks, None), self.device, fitting, reserve)
        for attempt in range(3):
            blocks = quickest.blocks(reserve)
            tried = connect(self.network, blocks)
            yield tried
            whole = shares(tried.cost(self.fabric), self.device)
            quickest.learn(tried, [stage.clocks for stage in tried.stages])
            if attempt and whole.max() <= 1:
                break
            reserve = self.buffers(tried, blocks) + (whole > 1) * 0.01 * attempt

    def highest_rate(self) -> Plan:
        """The fastest plan that fits, or else the one that comes nearest."""
        rates, best = self.rates, self.at(self.rates[0])
        if self.fits(best):
            return best
        too_fast, best = rates[0], self.at(rates[-1])
        while self.fits(best):
            between = [rate for rate in rates if too_fast < rate < best.clocks_per_frame / _NEAR_ENOUGH]
            if not between:
                break
            middle = sqrt(between[0] * between[-1])
            rate = min(between, key=lambda each: abs(each - middle))
            attempt = self.at(rate)
            too_fast, best = (too_fast, attempt) if self.fits(attempt) else (rate, best)
        return best

    def refusal(self, nearest: Plan, highest: Plan, clocks: int | None) -> SquashError:
        device, advice = self.device, []
        if self.fits(highest):
            advice.append(f"--clocks-per-frame {highest.clocks_per_frame} would fit")
        larger = [part for part in targets.DEVICES.values() if part.luts > device.luts]
        for part in sorted(larger, key=lambda part: (part.family != device.family, part.luts)):
            if shares(nearest.cost(Fabric(part.family)), part)[:3].max() < 3:
                search = _Search(self.network, part, self.leaves)
                if search.fits(search.at(clocks or search.rates[-1])):
                    advice.append(f"--device {part.name} would fit")
                    break
        cost = nearest.cost(self.fabric)
        room = f" and the room of {cost.wiring:,.0f} more for wiring" if cost.wiring >= 1 else ""
        return SquashError(
            f"the network does not fit {device.name}: at {nearest.clocks_per_frame:,} clocks a frame it "
            f"needs about {cost.luts:,.0f} LUTs{room}, {cost.flip_flops:,.0f} flip-flops and "
            f"{cost.block_rams:g} block RAMs, where {device.family.usable:.0%} of {device.luts:,} cells and "
            f"{device.block_rams} RAMs can be used; {'; '.join([*advice, 'fewer --bits need less'])}"
        )
