"""From a network to hand-written modules joined by streams, at a chosen rate or for a chosen device."""

from .block import ENGINES
from .cost import Cost, Fabric
from .limits import check_size
from .planner import GOALS, fit_device, plan, smallest_on
from .streams import Plan
from .top import top_files

__all__ = [
    "ENGINES",
    "GOALS",
    "Cost",
    "Fabric",
    "Plan",
    "check_size",
    "fit_device",
    "plan",
    "smallest_on",
    "top_files",
]
