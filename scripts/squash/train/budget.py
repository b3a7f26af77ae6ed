"""A part and a rate, and how much of the part a network takes once `squash compile` has planned it."""

from dataclasses import dataclass

from squash_model.errors import SquashError
from squash_model.onnx_import import load_model
from squash_model.plan import Fabric, Plan
from squash_model.plan.allocation import shares
from squash_model.plan.operators.conv import ConstantConv
from squash_model.plan.operators.ram_conv import RamConv
from squash_model.plan.planner import _Search
from squash_model.quantise import quantise
from squash_model.targets import Device

from .export import to_onnx
from .layers import Net


@dataclass(frozen=True)
class Budget:
    device: Device
    clocks: int  # a frame

    def __str__(self) -> str:
        return f"{self.device.name} at {self.clocks:,} clocks a frame"

    def plan(self, net: Net) -> Plan:
        """The smallest design for a folded network, whether it fits or not."""
        model = to_onnx(net, [""] * len(net.classifier.bias))
        search = _Search(
            quantise(load_model(model.SerializeToString()), None).network, self.device, "portable"
        )
        if self.clocks < search.rates[0]:
            raise SquashError("too few")
        return search.at(self.clocks)

    def holds(self, plan: Plan, margin: float = 0) -> bool:
        """Whether it fits, with this share of the usable logic to spare."""
        used = shares(plan.cost(Fabric(self.device.family)), self.device)
        return bool(used.max() <= 1 and used[:2].max() <= 1 - margin)

    def describe(self, plan: Plan) -> str:
        cost, device = plan.cost(Fabric(self.device.family)), self.device
        return (
            f"about {cost.cells(device.family):,.0f} logic cells of the {device.family.usable * device.luts:,.0f}"
            f" that can be used, {cost.flip_flops:,.0f} flip-flops, {cost.block_rams:g} of {device.block_rams}"
            f" block RAMs and {cost.dsps:.0f} of {device.dsps} DSP blocks"
        )


def layers_in_ram(plan: Plan) -> frozenset[int]:
    """The numbers of the layers whose engines hold their weights in RAM, where a zero saves nothing."""
    engines = [block for block in plan.stages if isinstance(block, ConstantConv | RamConv)]
    return frozenset(number for number, block in enumerate(engines) if isinstance(block, RamConv))
