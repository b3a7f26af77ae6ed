"""Picks each stage's engine, lanes and buffers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

from .. import targets
from ..errors import SquashError
from ..graph import Graph, Map, Op
from ..ops.activation import Activation
from ..ops.conv import Conv
from ..ops.pad import Pad
from ..ops.pool import Pool
from ..ops.requantise import Requantise
from .block import Block, divisors
from .convolutions import ConstantConv, FoldedConv
from .cost import Cost, Fabric
from .glue import FrameIn, FrameOut, regear
from .pace import Pace
from .simple_stages import ActivationBlock, PadBlock, PoolBlock, RequantiseBlock, StageBlock

ENGINES = ("parallel", "serial", "folded")
MODEST_MULTIPLIERS = 48  # With no rate asked for, about this many are kept busy.
MAX_SIDE = 8192
MAX_PIXELS = 1 << 23  # in one map: a 4K frame
MAX_WEIGHT_BITS = 1 << 25  # in one layer: twice the block RAM of the largest listed device
_SHALLOW_WORDS = range(17, 512)  # tables that take several LUTs a column, but may not fill a block RAM
_SIMPLE = {Pad: PadBlock, Pool: PoolBlock, Requantise: RequantiseBlock, Activation: ActivationBlock}


@dataclass(frozen=True)
class Plan:
    blocks: tuple[Block, ...]

    @property
    def clocks_per_frame(self) -> int:
        return max(block.clocks for block in self.blocks)

    def cost(self, fabric: Fabric) -> Cost:
        return sum((block.cost(fabric) for block in self.blocks), Cost())


@dataclass(frozen=True)
class _Prices:
    """What makes one choice better than another: everything in LUTs."""

    fabric: Fabric
    block_ram: float
    on_dsps: bool  # whether to count on DSP blocks for the multipliers

    def of(self, blocks: Sequence[Block]) -> float:
        cost = sum((block.cost(self.fabric) for block in blocks), Cost())
        logic = _cells(cost, self.fabric.family) + 0.15 * cost.flip_flops
        return logic + self.block_ram * cost.block_rams + 40 * cost.dsps


def plan(
    network: Graph,
    clocks: int | None = None,
    *,
    engines: Sequence[str] = ENGINES,
    leaves: str = "portable",
) -> Plan:
    """The smallest design that takes at most `clocks` a frame, or a modest one, from these engines."""
    fastest = fewest_clocks(network, engines)
    if clocks is None:
        shapes = zip(network.ops, network.maps[1:], strict=True)
        products = sum(
            stage.weights.size * result.pixels for stage, result in shapes if isinstance(stage, Conv)
        )
        clocks = max(products // MODEST_MULTIPLIERS, fewest_clocks(network, engines[-1:]))
    _check_rate(clocks, fastest)
    prices = _Prices(Fabric(targets.DEFAULT_FAMILY, dsp=False), block_ram=300, on_dsps=False)
    return _connect(network, _choose(network, clocks, prices, engines, leaves, dsps=None))


def fit_device(
    network: Graph, device: targets.Device, clocks: int | None = None, leaves: str = "portable"
) -> Plan:
    """The fastest design that fits `device`, or the smallest one that takes at most `clocks` a frame."""
    fastest = fewest_clocks(network, ENGINES)
    if clocks is not None:
        _check_rate(clocks, fastest)
    rates = _rates(network, clocks or fastest)
    attempt = cache(lambda rate: _best_for(network, device, rate, leaves))

    def fits(rate: int) -> bool:
        return _fullness(attempt(rate), device) <= 1

    if clocks and fits(clocks):
        return attempt(clocks)
    found = next((rate for rate in rates if fits(rate)), None)
    if found and not clocks:
        return attempt(found)

    nearest = attempt(clocks) if clocks else min(map(attempt, rates), key=lambda p: _fullness(p, device))
    cost = nearest.cost(Fabric(device.family))
    need, room = cost.rounded(), f" and the room of {cost.wiring:,.0f} more for wiring" * (cost.wiring >= 1)
    larger = [part for part in targets.DEVICES.values() if part.luts > device.luts]
    larger.sort(key=lambda part: (part.family != device.family, part.luts))
    rate = clocks or rates[-1]
    roomy = next((p for p in larger if _fullness(_best_for(network, p, rate, leaves), p) <= 1), None)
    advice = [f"--clocks-per-frame {attempt(found).clocks_per_frame} would fit"] if found else []
    advice += [f"--device {roomy.name} would fit"] if roomy else []
    raise SquashError(
        f"the network does not fit {device.name}: at {nearest.clocks_per_frame:,} clocks a frame it needs "
        f"about {need['luts']:,} LUTs{room}, {need['flip_flops']:,} flip-flops and {need['block_rams']:g} "
        f"block RAMs, where {device.family.usable:.0%} of {device.luts:,} cells and "
        f"{device.block_rams} RAMs can be used; {'; '.join([*advice, 'fewer --bits need less'])}"
    )


def fewest_clocks(network: Graph, engines: Sequence[str] = ENGINES) -> int:
    """The clocks a frame of the fastest design."""
    _check_size(network)
    stages = zip(network.ops, network.maps, strict=False)
    fastest = (
        min(b.clocks for b in _options(stage, source, engines, "portable", None)) for stage, source in stages
    )
    return max(network.input.pixels, *fastest)


def _check_size(network: Graph) -> None:
    convs = [stage for stage in network.ops if isinstance(stage, Conv)]
    weight_bits = [conv.weights.size * FoldedConv.weight_bits(conv) for conv in convs]
    for what, sizes, limit in (
        ("rows or columns in a map", [max(each.rows, each.columns) for each in network.maps], MAX_SIDE),
        ("pixels in a map", [each.pixels for each in network.maps], MAX_PIXELS),
        ("bits of weights in a layer", weight_bits, MAX_WEIGHT_BITS),
    ):
        if max(sizes, default=0) > limit:
            raise SquashError(f"the network is too large: {max(sizes):,} {what}, and the limit is {limit:,}")


def _check_rate(clocks: int, fastest: int) -> None:
    if clocks < fastest:
        raise SquashError(f"{clocks} clocks a frame is too few: this network takes at least {fastest}")


def _rates(network: Graph, fastest: int) -> list[int]:
    """Rates worth trying, from the fastest to one multiplier a layer."""
    stages = zip(network.ops, network.maps, strict=False)
    slowest = max(
        b.clocks for stage, source in stages for b in _options(stage, source, ENGINES, "portable", None)
    )
    rates = [fastest]
    while rates[-1] < slowest:
        rates.append(min(rates[-1] + rates[-1] // 6 + 1, slowest))
    return rates


def _cells(cost: Cost, family: targets.Family) -> float:
    return cost.luts + cost.wiring + family.rates.flip_flop_cells * cost.flip_flops


def _fullness(candidate: Plan, device: targets.Device) -> float:
    """Over 1 if it does not fit."""
    cost = candidate.cost(Fabric(device.family))
    cells = _cells(cost, device.family)
    logic = max(cells / device.luts, cost.flip_flops / device.flip_flops) / device.family.usable
    return max(logic, cost.block_rams / device.block_rams)


def _best_for(network: Graph, device: targets.Device, clocks: int, leaves: str) -> Plan:
    fabric, fair = Fabric(device.family), device.luts / device.block_rams
    plans = []
    for block_ram, on_dsps in product((fair / 4, fair, fair * 6), (False, True)):
        chosen = _choose(network, clocks, _Prices(fabric, block_ram, on_dsps), ENGINES, leaves, dsps=0)
        plans.append(Plan((*_share_dsps(chosen, fabric, device.dsps),)))

    def merit(candidate: Plan) -> tuple[float, float]:
        return max(_fullness(candidate, device), 0.85), _cells(candidate.cost(fabric), device.family)

    rough = min(plans, key=merit)
    stages = [block for block in rough.blocks if isinstance(block, StageBlock)]
    return rough if _fullness(rough, device) > 1 else _connect(network, stages)


def _share_dsps(blocks: list[StageBlock], fabric: Fabric, spare: int) -> list[StageBlock]:
    """Give the DSP blocks to the multipliers that save the most LUTs by them."""

    def saving(index: int) -> float:
        with_dsps = replace(blocks[index], dsps=None).cost(fabric)
        return (blocks[index].cost(fabric).luts - with_dsps.luts) / with_dsps.dsps if with_dsps.dsps else 0

    blocks = list(blocks)
    for index in sorted((i for i in range(len(blocks)) if saving(i) > 0), key=saving, reverse=True):
        block = blocks[index]
        each = replace(block, dsps=None).cost(fabric).dsps / block.multipliers
        count = min(block.multipliers, int(spare / each))
        if count == block.multipliers or isinstance(block, FoldedConv):
            blocks[index] = replace(block, dsps=count)
            spare -= round(count * each)
    return blocks


def _options(
    stage: Op, source: Map, engines: Sequence[str], leaves: str, dsps: int | None
) -> Iterator[StageBlock]:
    """Every way to build a stage."""
    if not isinstance(stage, Conv):
        yield from (_SIMPLE[type(stage)](source, lanes, stage, dsps) for lanes in divisors(source.channels))
        return
    width = FoldedConv.weight_bits(stage)
    constant = ConstantConv.can_build(stage, source.format)
    if constant:
        budgets = [1] * ("parallel" in engines) + [*range(2, 4 * source.format.width + 1)] * (
            "serial" in engines
        )
        ways = (ConstantConv(source, source.channels, stage, dsps, budget, leaves) for budget in budgets)
        yield from {way.style: way for way in ways}.values()
    if "folded" in engines or not constant:
        rows = min(2 * stage.window.kernel[0], 2 * source.rows)  # until the pace is known
        for lanes, outputs in product(divisors(source.channels), divisors(len(stage.weights))):
            folded = FoldedConv(source, lanes, stage, dsps, outputs, width, rows)
            yield folded
            if dsps is not None and folded.words in _SHALLOW_WORDS:  # Only a known device has RAMs to spare.
                yield replace(folded, weights_in_blocks=True)


def _choose(
    network: Graph, clocks: int, prices: _Prices, engines: Sequence[str], leaves: str, dsps: int | None
) -> list[StageBlock]:
    """For each stage in turn, the cheapest block that keeps the rate, with its gearboxes."""
    chosen: list[StageBlock] = []
    lanes = network.input.channels
    for stage, source in zip(network.ops, network.maps, strict=False):

        def price(block: StageBlock, lanes: int = lanes) -> float:
            narrowest = _fewest_lanes(block.result, clocks)
            after = regear(block.result, block.out_lanes, narrowest) if isinstance(block.stage, Conv) else []
            priced = replace(block, dsps=None if prices.on_dsps else 0)
            return prices.of([*regear(block.source, lanes, block.lanes), priced, *after])

        fast_enough = (b for b in _options(stage, source, engines, leaves, dsps) if b.clocks <= clocks)
        chosen.append(min(fast_enough, key=price))
        lanes = chosen[-1].out_lanes
    return chosen


def _fewest_lanes(codes: Map, clocks: int) -> int:
    return next(n for n in divisors(codes.channels) if codes.pixels * codes.channels <= n * clocks)


def _connect(network: Graph, stages: Sequence[StageBlock]) -> Plan:
    """Add the frame's two ends, and the gearboxes and FIFOs that let the slowest block set the rate."""
    first = FrameIn(network.input, network.input.channels)
    period = max(block.clocks for block in (first, *stages))
    last = FrameOut(network.maps[-1], _fewest_lanes(network.maps[-1], period))
    blocks: list[Block] = [first]
    pace = Pace.even(period, network.input.pixels)
    for block in (*stages, last):
        if len(blocks) == 1:
            pace, held = pace.driving(block.steps()), 0
        else:
            pace, held = pace.through(block.steps())
        if isinstance(block, FoldedConv):
            block = replace(block, ram_rows=pace.ram_rows(block.source, block.stage.window))
            pace = Pace.even(period, block.result.pixels)
        blocks += [*regear(block.source, blocks[-1].out_lanes, block.lanes, held), block]
    return Plan(tuple(blocks))
