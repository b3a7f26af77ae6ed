"""Area against clocks a frame, round the design that was chosen."""

from typing import Any

from squash_model.graph import Graph
from squash_model.plan import Fabric, Plan
from squash_model.plan.allocation import RESOURCES, shares
from squash_model.plan.planner import neighbours
from squash_model.targets import DEFAULT_FAMILY, Device

_BAR = 30  # characters for the most LUTs


def points(network: Graph, chosen: Plan, part: Device | None, leaves: str) -> list[dict[str, Any]]:
    """Estimates, fastest first. On a device, each names the resource that it fills most, DSP blocks aside."""
    fabric = Fabric(part.family) if part else Fabric(DEFAULT_FAMILY, dsp=False)
    plans = {each.clocks_per_frame: each for each in (*neighbours(network, chosen, part, leaves), chosen)}
    found: list[dict[str, Any]] = []
    for clocks, each in sorted(plans.items()):
        cost = each.cost(fabric)
        found.append({"clocks": clocks, **cost.rounded(), "chosen": each is chosen})
        if part:
            used = shares(cost, part)[:-1]
            found[-1] |= {"fullest": RESOURCES[used.argmax()], "share": round(float(used.max()), 3)}
    return found


def rows(curve: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """For a table, with a bar for each point's LUTs."""
    most, table = max(point["luts"] for point in curve), []
    for point in curve:
        row = {name: point[name] for name in ("clocks", "luts", "flip_flops", "block_rams", "dsps")}
        if "fullest" in point:
            row["fullest"] = f"{point['fullest']} {point['share']:.0%}"
        bar = "=" * max(round(_BAR * point["luts"] / most), 1)
        table.append(row | {"luts drawn": f"{bar} chosen" if point["chosen"] else bar})
    return table


def limit(curve: list[dict[str, Any]]) -> str:
    """What stops a faster design, in a sentence."""
    faster = curve[: [point["chosen"] for point in curve].index(True)]
    if not faster:
        return "No design is faster: some block already moves a pixel a clock."
    if faster[-1].get("share", 0) > 1:
        return f"A faster design runs out of {faster[-1]['fullest']}."
    return "`--clocks-per-frame` picks another point."
