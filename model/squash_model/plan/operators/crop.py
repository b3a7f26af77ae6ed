"""Dropping a border."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...graph import Map
from ...ops.crop import Crop
from ...rtl import Parameters
from ..block import Choices, StageBlock, divisors
from ..cost import Cost, Fabric
from ..pace import Steps


@dataclass(frozen=True, eq=False)
class CropBlock(StageBlock[Crop]):
    module = "sq_crop"

    def steps(self) -> Steps:
        every = super().steps()
        cells = every.gives.reshape(1, self.source.rows, self.source.columns)
        return replace(every, gives=self.stage.kernel(self.source)(cells).ravel())

    def parameters(self) -> Parameters:
        borders = zip(("CROP_TOP", "CROP_LEFT", "CROP_BOTTOM", "CROP_RIGHT"), self.stage.pads, strict=True)
        size = {"ROWS": self.source.rows, "COLUMNS": self.source.columns}
        return {**size, **dict(borders), "WIDTH": self.in_width, "BEATS": self.beats}

    def cost(self, fabric: Fabric) -> Cost:
        return fabric.counter(self.beats, self.source.rows, self.source.columns) + Cost(6, self.in_width + 1)


def options(op: Crop, choices: Choices, source: Map) -> Iterator[StageBlock]:
    return (CropBlock(source, lanes, op, None) for lanes in divisors(source.channels))
