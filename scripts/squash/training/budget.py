"""A part and a rate, and how much of the part a network takes once `squash compile` has planned it."""

from dataclasses import dataclass

from squash_model.onnx_import import load_model
from squash_model.plan import Fabric, Plan, smallest_on
from squash_model.plan.allocation import shares
from squash_model.plan.operators.conv import ConstantConv
from squash_model.plan.operators.ram_conv import RamConv
from squash_model.quantise import quantise
from squash_model.targets import Device


@dataclass(frozen=True)
class Budget:
    device: Device
    clocks: int  # a frame

    def __str__(self) -> str:
        return f"{self.device.name} at {self.clocks:,} clocks a frame"

    def plan(self, model: bytes) -> Plan:
        """The smallest design for a quantised ONNX model, whether it fits or not."""
        return smallest_on(quantise(load_model(model), None).network, self.device, self.clocks)

    def holds(self, plan: Plan, margin: float = 0) -> bool:
        """Whether it fits, with this share of the usable logic to spare."""
        used = shares(plan.cost(Fabric(self.device.family)), self.device)
        return bool(used.max() <= 1 and used[:2].max() <= 1 - margin)

    def describe(self, plan: Plan) -> str:
        cost, device = plan.cost(Fabric(self.device.family)), self.device
        usable = device.family.usable * device.luts
        return (
            f"about {cost.cells(device.family):,.0f} of {usable:,.0f} usable logic cells, "
            f"{cost.flip_flops:,.0f} flip-flops, {cost.block_rams:g} of {device.block_rams} block RAMs "
            f"and {cost.dsps:.0f} of {device.dsps} DSP blocks"
        )


def layers_in_ram(plan: Plan) -> frozenset[int]:
    """The numbers of the layers whose engines hold their weights in RAM, where a zero saves nothing."""
    engines = [block for block in plan.stages if isinstance(block, ConstantConv | RamConv)]
    return frozenset(number for number, block in enumerate(engines) if isinstance(block, RamConv))
