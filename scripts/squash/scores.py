"""How a network's RTL compares with its model and with floating point, as figures, tables and pictures."""

from typing import Any

import numpy as np
from tabulate import tabulate

from squash_model.graph import Graph
from squash_model.images import Images
from squash_model.network.evaluate import trace
from squash_model.ops.conv import Conv

from .accuracy import Accuracy
from .report import Result

SHOWN_IMAGES = 8
_FIGURES = {
    "frames": ("Frames", "{:,}"),
    "saturated_inputs": ("Input values that saturate", "{:,}"),
    "mismatches": ("Values that differ from the model", "{:,}"),
    "max_error": ("Max error against float", "{:.3g}"),
    "mean_error": ("Average error against float", "{:.3g}"),
    "relative_error": ("Relative error against float", "{:.2%}"),
    "agreement": ("Same class as float", "{:.2%}"),
    "top1": ("Top-1", "{:.2%}"),
    "float_top1": ("Top-1 in float", "{:.2%}"),
    "clocks_per_frame": ("Clocks a frame", "{:,.0f}"),
    "planned_clocks_per_frame": ("Clocks a frame, as planned", "{:,}"),
    "latency_clocks": ("Latency in clocks", "{:,}"),
    "planned_latency_clocks": ("Latency in clocks, as estimated", "{:,}"),
}


class Scores(Accuracy):
    def summary(self, labels: np.ndarray | None) -> dict[str, Any]:
        figures: dict[str, Any] = {"frames": self.frames, "mismatches": self.mismatches}
        figures |= {"max_error": self.max_error, "mean_error": self.total_error / self.values}
        rtl, truth = self.predicted(), self.predicted("float")
        if rtl is not None:
            figures["agreement"] = float(np.mean(rtl == truth))
            if labels is not None:
                figures |= {
                    "top1": float(np.mean(rtl == labels)),
                    "float_top1": float(np.mean(truth == labels)),
                }
        return figures

    def named(self, classes: list[str] | None, count: int) -> list[str]:
        """The predicted classes of the first images."""
        predicted = self.predicted()
        numbers = [] if predicted is None else predicted[:count].tolist()
        return [classes[n] if classes and n < len(classes) else str(n) for n in numbers]

    def illustrate(
        self, report: Result, network: Graph, images: Images, codes: np.ndarray, classes: list[str] | None
    ) -> None:
        """Add the feature maps for the first images, whose input is `codes`, and the confusion matrix."""
        outputs = trace(network, codes)
        starts = [number for number, stage in enumerate(network.ops) if isinstance(stage, Conv)]
        ends = [*starts[1:], len(outputs)]
        layers = {network.ops[start].name: outputs[end - 1] for start, end in zip(starts, ends, strict=False)}
        captions = self.named(classes, len(codes)) or [""] * len(codes)
        report["frames"] = [
            {
                "name": images.names[n],
                "pixels": codes[n],
                "maps": {k: v[n] for k, v in layers.items()},
                "caption": caption,
            }
            for n, caption in enumerate(captions)
        ]
        if images.labels is not None and (predicted := self.predicted()) is not None:
            report["confusion"] = {"labels": images.labels, "predicted": predicted, "classes": classes}


def summary_rows(figures: dict[str, Any]) -> list[dict[str, str]]:
    return [
        {"figure": label, "value": form.format(figures[key])}
        for key, (label, form) in _FIGURES.items()
        if key in figures
    ]


def summary_table(figures: dict[str, Any]) -> str:
    return tabulate([row.values() for row in summary_rows(figures)], disable_numparse=True)
