"""A map in integer codes, and the Requantise stages that bring its codes into a needed form."""

from dataclasses import replace

import numpy as np

from ..fixed import Format
from ..onnx_import.ops import Round
from ..ops.conv import Conv
from ..ops.requantise import Requantise
from .draft import Draft
from .meaning import Meaning, is_uniform, is_whole
from .multipliers import fit_line, settle_ties
from .ranges import choose_ranges, place_codes
from .report import Report

WIDEST_CODES = 16
_WIDEST_OUTPUT = 32


class Coded:
    """The stages so far, and what the codes at their end mean.

    A `faithful` model is already quantised, so its codes should be reproduced rather than approximated.
    """

    def __init__(self, draft: Draft, meaning: Meaning, bits: int, faithful: bool, report: Report) -> None:
        self.draft, self.meaning, self.report = draft, meaning, report
        self.faithful = faithful
        self.bits = WIDEST_CODES if faithful else bits  # for codes whose width the model does not give
        self._tolerance = 2**-10 if faithful else 2**-3  # of a step

    @property
    def bounds(self) -> np.ndarray:
        return np.array([self.meaning.floor, self.meaning.ceiling])

    @property
    def is_clipped(self) -> bool:
        """Whether the meaning holds clipping that no stage has done yet."""
        return bool((np.abs(np.clip(self.draft.reach, *self.bounds) - self.draft.reach) > 1e-3).any())

    def narrow(
        self, name: str, bits: int, influence: np.ndarray | None = None, covering: float | None = None
    ) -> None:
        """Requantise to unsigned codes over the range that calibration finds, and so do any clipping.

        Given the `influence` of choose_ranges, each channel has its own step. `covering` is a value that
        should be a code.
        """
        meaning, top, bounds = self.meaning, 2**bits - 1, self.bounds
        possible, worth = np.clip(self.draft.reach, *bounds), np.abs(meaning.scale)
        seen = self.draft.observe()
        ends = choose_ranges(seen, bounds, worth, influence, bits) if seen else possible
        wanted = np.clip(meaning.code(np.nan if covering is None else covering), *bounds)
        low, slope = place_codes(ends, possible, bounds, wanted, worth, bits, one_step=influence is None)
        if seen:
            codes = (np.clip(seen.values, *bounds) - low) * slope
            self.report.saturated(((codes < -0.5) | (codes > top + 0.5)) & (worth > 0))
        result = Meaning.of(meaning.scale / slope, low * meaning.scale + meaning.offset)
        slope = slope * ((bounds[0] < bounds[1]) & (worth > 0))  # a constant channel needs no multiplier
        self._apply(fit_line(name, slope, -low * slope, self.draft.reach, (0, top), self._tolerance), result)

    def clip(self, name: str, bits: int) -> None:
        """Do any clipping that is due, and keep the codes as they are if it falls on them."""
        if not self.is_clipped:
            self.meaning = Meaning.of(self.meaning.scale, self.meaning.offset)
            return
        ones, ends = np.ones(self.draft.map.channels), np.clip(self.draft.reach, *self.bounds)
        limits = self._common_limits(ones, 0 * ones, (-np.inf, np.inf))
        if limits and is_whole(ends):
            stage = fit_line(name, ones, 0 * ones, self.draft.reach, limits, self._tolerance)
            self._apply(stage, Meaning.of(self.meaning.scale, self.meaning.offset))
        else:
            self.narrow(name, min(WIDEST_CODES, max(bits, self.bits)))

    def round(self, name: str, op: Round) -> None:
        """Round as the model does, so that the codes mean themselves."""
        stage = self._line(name, 1.0, (op.low, op.high), self._tolerance)
        if op.ties_to_even:
            stage = settle_ties(stage, self.meaning.scale, self.meaning.offset)
        self._apply(stage, Meaning.of(np.ones(self.draft.map.channels)))

    def feed_unit(self, name: str, in_frac: int, limits: tuple[int, int]) -> None:
        """Make the codes signed fixed point, as an activation unit takes them."""
        ones = np.ones(self.draft.map.channels, np.int64)
        # A unit is flat at the ends of its input, where a narrow multiplier errs most.
        stage = self._line(name, 2.0**-in_frac, limits, self._tolerance if self.faithful else 1)
        short, codes = self.draft.requantise(stage), self.draft.map.format
        if short or not codes.signed or codes.width < 2:
            self.draft.append(Requantise(name, ones, short * ones, 0, min(stage.low, -2), max(stage.high, 0)))
        self.meaning = Meaning.of(ones * 2.0**-in_frac)

    def make_increasing(self, name: str) -> None:
        """Make greater codes mean greater values, as a max pool needs."""
        falling = self.meaning.scale < 0
        if not falling.any():
            return
        signs, codes = np.where(falling, -1, 1), self.draft.map.format
        if isinstance(last := self.draft.last, Conv):
            self.draft.pop()
            self.draft.append(replace(last, weights=last.weights * signs[:, None, None, None]))
            self.meaning = self.meaning.mirrored(falling)
        else:
            about = codes.min + codes.max
            self.draft.append(Requantise(name, signs, falling * about, 0, codes.min, codes.max))
            self.meaning = self.meaning.mirrored(falling, about)

    def pad_codes(self, name: str, value: float) -> np.ndarray:
        """Each channel's code for the value. The codes are widened if none is near enough to it."""
        meaning, codes = self.meaning, self.draft.map.format
        if not self._holds(meaning, value, codes):
            ends = meaning.value(self.draft.reach)
            low, high = np.minimum(ends.min(0), value), np.maximum(ends.max(0), value)
            worth = np.abs(meaning.scale)
            for width in range(min(codes.width + 1, WIDEST_CODES), WIDEST_CODES + 1):
                codes = Format(width, signed=False)
                step = np.where(high > low, high - low, worth.max() or 1) / codes.max
                parts = np.floor(worth / step + 1e-9)  # splitting each step evenly loses nothing
                step = np.where(parts >= 1, worth / np.maximum(parts, 1), step)
                if self._holds(Meaning.of(step, low), value, codes):
                    break
            stage = fit_line(
                name,
                meaning.scale / step,
                (meaning.offset - low) / step,
                self.draft.reach,
                (0, codes.max),
                self._tolerance,
            )
            self.draft.append(stage)
            self.meaning = Meaning.of(step, low)
        return np.rint(np.nan_to_num(self.meaning.code(value))).clip(codes.min, codes.max).astype(np.int64)

    def unify(self, name: str) -> tuple[float, float]:
        """Give every channel one scale and offset, with no saturation, and return them."""
        scale, offset, reach = self.meaning.scale, self.meaning.offset, self.draft.reach
        coarsest = np.abs(scale).max() or np.abs(offset).max() or 1.0
        is_common = is_uniform(scale) and scale[0] > 0 and np.ptp(offset) <= 1e-3 * coarsest
        if is_common and self.draft.map.format.width <= _WIDEST_OUTPUT:
            return float(scale[0]), float(offset[0])
        ends = self.meaning.value(reach)
        finest = max(np.abs(ends).max(), coarsest) / (2 ** (_WIDEST_OUTPUT - 1) - 4)
        step = self._output_step(coarsest, finest)
        origin = offset[0] - np.rint(offset[0] / step) * step if self.faithful else 0.0
        limits = int(np.floor((ends.min() - origin) / step)), int(np.ceil((ends.max() - origin) / step))
        tolerance = np.abs(reach * scale).max() / step * 2.0 ** -(self.bits + 4)
        centre = np.clip(0, *reach)  # real sums lie near zero, far inside their reach
        self.draft.append(
            fit_line(name, scale / step, (offset - origin) / step, reach, limits, tolerance, centre)
        )
        self.meaning = Meaning.of(np.full_like(scale, step), origin)
        return float(step), float(origin)

    def _output_step(self, coarsest: float, finest: float) -> float:
        """The coarsest channel's step; for a faithful model, a part of it on which every value lies."""
        if not self.faithful:
            return max(finest, coarsest / 2 ** max(0, max(self.bits, 8) + 4 - self.draft.map.format.width))
        scale, offset = (
            self.meaning.scale / coarsest,
            (self.meaning.offset - self.meaning.offset[0]) / coarsest,
        )
        most = min(1 << 12, int(coarsest / finest))
        parts = next(
            (n for n in range(1, most + 1) if is_whole(n * scale) and is_whole(n * offset, 0.02)), most
        )
        return coarsest / parts if parts else finest

    def _holds(self, meaning: Meaning, value: float, codes: Format) -> bool:
        place = np.where(meaning.offset == value, 0, meaning.code(value))
        miss = np.abs(place - np.rint(place).clip(codes.min, codes.max))
        return bool((miss <= 0.5 * 2.0 ** min(0, codes.width - self.bits) + 1e-6).all())

    def _common_limits(
        self, slope: np.ndarray, intercept: np.ndarray, limits: tuple[float, float]
    ) -> tuple[int, int] | None:
        """The tightest limits on a line's codes, if one pair does every channel's clipping."""
        free, clipped = (
            np.floor(ends * slope + intercept + 0.5).clip(*limits)
            for ends in (self.draft.reach, np.clip(self.draft.reach, *self.bounds))
        )
        low, high = int(clipped.min()), int(clipped.max())
        return (low, high) if (free.clip(low, high) == clipped).all() else None

    def _line(self, name: str, step: float, limits: tuple[int, int], tolerance: float) -> Requantise:
        """A stage that gives the values as multiples of `step`, within the limits."""
        tight = self._common_limits(self.meaning.scale / step, self.meaning.offset / step, limits)
        if not tight:  # the channels clip at different values, so that needs a stage of its own
            self.narrow(name, min(WIDEST_CODES, self.bits + 4), np.ones((1, self.draft.map.channels)))
            return self._line(name, step, limits, tolerance)
        slope, intercept = self.meaning.scale / step, self.meaning.offset / step
        return fit_line(name, slope, intercept, self.draft.reach, tight, tolerance)

    def _apply(self, stage: Requantise, result: Meaning) -> None:
        """Append the stage, or what stands for it, to get codes that mean `result`."""
        short = self.draft.requantise(stage)
        self.meaning = Meaning.of(result.scale, result.offset + short * result.scale)
