"""Turns a model's float operations into integer stages, one after another.

Calibration images follow the integer stages, so each layer is fitted to the codes that it will really get.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import units
from ..errors import SquashError
from ..graph import Graph, Map
from ..onnx_import import FloatModel
from ..onnx_import.ops import Affine, Clip, Function, Linear, Op, Padding, Pooling, Round
from ..ops.activation import Activation
from ..ops.conv import Conv
from ..ops.pad import Pad
from ..ops.pool import Pool
from ..ops.requantise import Requantise
from . import activations
from .calibration import Sample, taps
from .coded import WIDEST_CODES, Coded
from .coding import InputCoding
from .draft import Draft
from .linear import Evidence, keeps_steps, quantise_linear
from .meaning import Meaning, grid_ahead, is_whole, power_of_two
from .report import Report
from .weights import own_steps

_MEAN_INPUT_BITS = 3  # more than the activations', since a mean of sparse values uses few of their codes


class Builder:
    def __init__(
        self,
        model: FloatModel,
        coding: InputCoding,
        sample: Sample | None,
        bits: int,
        unit_for: dict[str, str],
    ) -> None:
        self.report = Report()
        self._bits, self._unit_for = max(bits, 8) if model.is_quantised else bits, unit_for
        self._ops = _pools_first([_with_own_steps(op, self._bits) for op in model.chain.ops])
        self._truths = model.probe(coding.to_floats(sample.images), taps(model)) if sample else []
        if not all(np.isfinite(truth).all() for truth in self._truths):
            raise SquashError("the model gives NaN or infinite values on the calibration images")
        codes = coding.encode(sample.images) if sample else None
        self._draft = Draft(Map(*model.input_shape, coding.format), codes)
        step, origin = np.array(coding.step), np.array(coding.origin)
        if step.ndim > 1:  # The first dense layer absorbs a step for each cell.
            while isinstance(dense := self._ops.pop(0), Affine):
                step, origin = step * dense.scale, origin * dense.scale + dense.shift
            assert isinstance(dense, Linear)
            bias = (dense.weights * origin).sum((1, 2, 3))
            dense = replace(dense, weights=dense.weights * step, steps=None)
            self._ops[:0] = [dense, Affine(dense.name, np.ones_like(bias), bias)]
            self._truths[0] = ((self._truths[0] - origin) / step).astype(np.float32)
            step, origin = np.ones(step.shape[-1]), np.zeros(step.shape[-1])
        self._coded = Coded(self._draft, Meaning.of(step, origin), bits, model.is_quantised, self.report)
        self._too_wide = False  # whether the codes have more bits than the next layer should take

    def build(self) -> Graph:
        for number, op in enumerate(self._ops):
            later = self._ops[number + 1 :]
            match op:
                case Affine() | Clip():
                    self._coded.meaning = self._coded.meaning.then(op)
                case Linear():
                    self._linear(op)
                case Round():
                    self._round(op, later)
                case Function():
                    self._function(op, later)
                case Padding():
                    self._settle(op.name, later, op.value)
                    self._draft.append(Pad(op.name, op.pads, self._coded.pad_codes(op.name, op.value)))
                case Pooling(kind="max"):
                    self._coded.make_increasing(op.name)
                    self._draft.append(Pool(op.name, "max", op.window))
                case Pooling():
                    self._average(op, later)
        return self._finish()

    def _settle(self, name: str, later: Sequence[Op], covering: float | None) -> None:
        """Bring the codes to the activations' width, with any clipping done."""
        if self._too_wide:
            influence = _influence(later, self._draft.map.channels)
            self._coded.narrow(self._name(name), self._coded.bits, influence, covering)
        else:
            self._coded.clip(self._name(name), self._draft.map.format.width)
        self._too_wide = False

    def _name(self, fallback: str) -> str:
        """A Requantise is named after the layer whose sums it takes."""
        return self.report.rows[-1]["layer"] if self.report.rows else fallback

    def _linear(self, op: Linear) -> None:
        coded, draft, window = self._coded, self._draft, op.window
        self._settle(op.name, [op], 0.0 if any(window.pads) else None)
        pad_codes = (
            coded.pad_codes(op.name, 0.0) if any(window.pads) else np.zeros(draft.map.channels, np.int64)
        )
        evidence = self._end_layer()
        bits = self._bits
        if coded.faithful and not keeps_steps(op, coded.meaning):
            bits = bits if op.steps is None else 12
            cause = "are floats" if op.steps is None else "meet inputs whose step differs between channels"
            self.report.notes.append(
                f"The weights of {op.name!r} {cause}, so they are rounded to {bits} bits."
            )
        weights, coded.meaning, error = quantise_linear(
            op, coded.meaning, pad_codes, bits, evidence, not coded.faithful
        )
        if window.has_empty_positions:
            draft.append(Pad(op.name, window.pads, pad_codes))
            window = replace(window, pads=(0, 0, 0, 0))
        stage = Conv(op.name, weights, window, pad_codes)
        self.report.begin(stage, draft.map, error)
        draft.append(stage)
        self._too_wide = True

    def _end_layer(self) -> Evidence | None:
        evidence = Evidence(self._draft.codes(), self._truths.pop(0)) if self._truths else None
        self.report.end(self._draft.map)
        if evidence:
            self.report.compare(self._coded.meaning, evidence.codes, evidence.truth)
        return evidence

    def _round(self, op: Round, later: Sequence[Op]) -> None:
        if self._too_wide and (seen := self._draft.observe()):
            values = self._coded.meaning.value(seen.values)
            # An exporter may leave a ReLU to the lowest code, and that is no saturation.
            is_relu = (
                later
                and isinstance(step := later[0], Affine)
                and np.allclose(op.low * step.scale, -step.shift)
            )
            self.report.saturated((values > op.high + 0.5) | ((values < op.low - 0.5) & (not is_relu)))
        self._coded.round(self._name(op.name), op)
        self._too_wide = False

    def _function(self, op: Function, later: Sequence[Op]) -> None:
        coded, channels, unit = self._coded, self._draft.map.channels, self._unit_for[op.function]
        out_frac, spare = activations.stored_out_frac(unit, channels, later), 0
        if out_frac is None:
            out_frac = self._bits - units.describe(unit).signed
            spare = min(self._unused_bits(unit, later), 16 - out_frac)
            out_frac += spare
        exponent = power_of_two(coded.meaning.scale)
        if (
            not self._too_wide
            and exponent is not None
            and -24 <= exponent <= 0
            and is_whole(coded.meaning.code(0))
        ):
            in_frac = -exponent
        else:
            in_frac = activations.input_frac(unit, out_frac) + 2 * coded.faithful
        limits = activations.input_limits(unit, in_frac, out_frac)
        coded.feed_unit(self._name(op.name), in_frac, limits)
        self._draft.append(Activation(op.name, unit, in_frac, out_frac))
        coded.meaning, self._too_wide = Meaning.of(np.full(channels, 2.0**-out_frac)), spare > 0

    def _unused_bits(self, unit: str, later: Sequence[Op]) -> int:
        """The bits that a hidden unit would waste, if its values keep to a small part of its range."""
        if not any(isinstance(op, Linear) for op in later) or not (seen := self._draft.observe()):
            return 0
        spans = np.ptp(units.exact(unit, self._coded.meaning.value(seen.ends)), axis=0)
        used = max(float(np.median(spans)), 1e-4) / (1 + units.describe(unit).signed)
        return math.ceil(-math.log2(used)) + 1 if used < 1 / 4 else 0

    def _average(self, op: Pooling, later: Sequence[Op]) -> None:
        coded, draft = self._coded, self._draft
        if not self._too_wide:
            coded.clip(self._name(op.name), draft.map.format.width)
        elif coded.is_clipped:
            self._too_wide = coded.bits <= 8
            bits = coded.bits + _MEAN_INPUT_BITS * self._too_wide
            coded.narrow(self._name(op.name), bits, _influence(later, draft.map.channels))
        extra_bits = self._mean_bits(op, later)
        draft.append(Pool(op.name, "average", op.window, extra_bits))
        coded.meaning = Meaning.of(coded.meaning.scale / 2**extra_bits, coded.meaning.offset)

    def _mean_bits(self, op: Pooling, later: Sequence[Op]) -> int:
        """The fraction bits that a mean should gain."""
        coded, source, cells = self._coded, self._draft.map, math.prod(op.window.kernel)
        room = max(0, WIDEST_CODES - source.format.width)
        exact = min(room, cells.bit_length() - 1 if cells.bit_count() == 1 and not any(op.window.pads) else 6)
        if ahead := grid_ahead(coded.meaning, later):
            is_same_grid = power_of_two(ahead[0].scale) == 0 and is_whole(ahead[0].offset)
            has_ties = cells % 2 == 0 or any(op.window.pads)
            return 0 if is_same_grid and not has_ties else exact
        if coded.faithful or not any(isinstance(each, Linear) for each in later):
            return exact
        # A dense layer can afford the bits that a global mean gains by averaging out its cells' errors.
        gain = math.ceil(math.log2(cells) / 2) if op.window.positions(source) == (1, 1) else 0
        return min(room, max(gain, coded.bits - source.format.width))

    def _finish(self) -> Graph:
        coded, draft, name = self._coded, self._draft, self._name("output")
        if coded.is_clipped:
            self._settle(name, [], None)
        coded.meaning = Meaning.of(coded.meaning.scale, coded.meaning.offset)
        scale, offset = coded.unify(name)
        if not draft.stages:  # the hardware needs something to stream through
            ones = np.ones(draft.map.channels, np.int64)
            draft.append(Requantise(name, ones, 0 * ones, 0, draft.map.format.min, draft.map.format.max))
        self._end_layer()
        network = Graph.chain(draft.maps[0], tuple(draft.stages), scale, offset)
        network.check()
        return network


def _with_own_steps(op: Op, bits: int) -> Op:
    """Float weights that are already narrow integers times a step need no rounding."""
    if isinstance(op, Linear) and op.steps is None:
        return replace(op, steps=own_steps(op.weights.reshape(len(op.weights), -1), bits))
    return op


def _pools_first(ops: Sequence[Op]) -> list[Op]:
    """Move each max pool ahead of the rising functions before it, which then run less often."""
    moved: list[Op] = []
    for op in ops:
        place = len(moved)
        while isinstance(op, Pooling) and op.kind == "max" and place and _rises(moved[place - 1]):
            place -= 1
        moved.insert(place, op)
    return moved


def _rises(op: Op) -> bool:
    return isinstance(op, Clip | Round | Function) or (isinstance(op, Affine) and bool((op.scale >= 0).all()))


def _influence(later: Sequence[Op], channels: int) -> np.ndarray | None:
    """The size of the next layer's weights, [outputs, channels]; None if the channels need one step."""
    gain = np.ones(channels)
    for op in later:
        if isinstance(op, Linear):
            return np.abs(op.weights).max((1, 2)) * gain if op.steps is None else None
        if isinstance(op, Affine):
            gain = gain * np.abs(op.scale)
    return None
