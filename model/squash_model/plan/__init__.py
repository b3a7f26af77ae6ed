"""From a network to a chain of hand-written modules, at a chosen rate or for a chosen device."""

from .cost import Cost, Fabric
from .planner import ENGINES, Plan, fit_device, plan
from .top import top_files

__all__ = ["ENGINES", "Cost", "Fabric", "Plan", "fit_device", "plan", "top_files"]
