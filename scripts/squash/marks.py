"""The marks that decide whether a design stands for its float network.

The default ones allow for chance, so that one close image among a few does not fail a good design. Marks that
the user gives are kept to the letter.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real

import numpy as np

from squash_model.errors import SquashError

from .accuracy import Accuracy

ERROR = 0.2  # RMS, over the float outputs' RMS
ERROR_IN_VARIATION = 0.5  # RMS, over what the float outputs vary by: 1 is no better than a constant
CHANGED = 0.1  # of an ArgMax's classes
LOSS = 2.0  # points of top-1
_ENOUGH_IMAGES = 8  # to tell what the outputs vary by


@dataclass(frozen=True)
class Marks:
    max_error: float | None = None  # of any output value, in place of the default marks on the RMS error
    max_loss: float | None = None  # in points of top-1
    # The float outputs' RMS and variation in calibration, which a few images or dull ones would understate.
    usual_rms: float = 0.0
    usual_variation: float = 0.0

    def __post_init__(self) -> None:
        for name, mark in (("--max-error", self.max_error), ("--max-loss", self.max_loss)):
            if mark is not None and not (isinstance(mark, Real) and mark >= 0):
                raise SquashError(f"{name} must be a number from 0 up, not {mark}")

    def relative_error(self, accuracy: Accuracy) -> float:
        """The RMS error over the float RMS, or the share of an ArgMax's classes that differ."""
        if accuracy.changed is not None:
            return accuracy.changed / accuracy.values
        size = max(accuracy.rms_truth, self.usual_rms)
        return accuracy.rms_error / size if size else float(accuracy.rms_error > 0)

    def missed(self, accuracy: Accuracy, labels: np.ndarray | None = None) -> str | None:
        """Why the design does not stand for the float network, or None if it does."""
        return "; ".join([*self._loss(accuracy, labels), *self._error(accuracy)]) or None

    def _error(self, accuracy: Accuracy) -> Iterator[str]:
        if self.max_error is not None:
            if accuracy.max_error > self.max_error:
                yield f"an output is off by {accuracy.max_error:.3g}, and the mark is {self.max_error:g}"
            return
        if self.max_loss is not None:  # The user judges it as a classifier.
            return
        if accuracy.changed is not None:
            if accuracy.changed - 2 * math.sqrt(accuracy.changed) > CHANGED * accuracy.values:
                share = self.relative_error(accuracy)
                yield f"{share:.0%} of its classes differ, and the mark is {CHANGED:.0%}"
            return
        # A classifier's outputs move together, so each image counts as one sample.
        leeway = 1 + 2 / math.sqrt(accuracy.images if accuracy.class_count else accuracy.values)
        variation = max(accuracy.variation if accuracy.images >= _ENOUGH_IMAGES else 0, self.usual_variation)
        error = self.relative_error(accuracy)
        if error > ERROR * leeway:
            yield f"its outputs are off by {error:.0%} (RMS), and the mark is {ERROR:.0%}"
        elif (
            variation > 1e-5 * accuracy.rms_truth
            and accuracy.rms_error > ERROR_IN_VARIATION * leeway * variation
        ):
            yield (
                f"its outputs are off by {accuracy.rms_error / variation:.0%} (RMS) of what they vary by "
                f"from input to input, and the mark is {ERROR_IN_VARIATION:.0%}"
            )

    def _loss(self, accuracy: Accuracy, labels: np.ndarray | None) -> Iterator[str]:
        ours, truth = accuracy.predicted(), accuracy.predicted("float")
        if ours is None or truth is None:
            return
        count = len(ours)
        if labels is None:
            changed = np.count_nonzero(ours != truth)
            if self.max_loss is not None and 100 * changed > self.max_loss * count:
                yield (
                    f"it picks another class for {changed / count:.2%} of the inputs, which have no labels, "
                    f"and the mark is {self.max_loss:g} points"
                )
            return
        is_right, was_right = ours == labels, truth == labels
        lost, gained = np.count_nonzero(was_right & ~is_right), np.count_nonzero(is_right & ~was_right)
        mark, leeway = (LOSS, 2 * math.sqrt(lost + gained)) if self.max_loss is None else (self.max_loss, 0)
        if 100 * (lost - gained - leeway) > mark * count:
            yield (
                f"its top-1 is {is_right.mean():.2%} against {was_right.mean():.2%} in float, a loss of "
                f"{100 * (lost - gained) / count:.3g} points, and the mark is {mark:g}"
            )


def near_chance(accuracy: Accuracy, labels: np.ndarray | None) -> str | None:
    """Why the float network itself cannot be what was meant, if there are labels enough to show it."""
    predicted, classes = accuracy.predicted("float"), accuracy.class_count
    if predicted is None or labels is None:
        return None
    count, top1 = len(labels), float(np.mean(predicted == labels))
    label_shares, guess_shares = (
        np.bincount(each, minlength=classes) / count for each in (labels, predicted)
    )
    chance = 1 / classes
    if label_shares.max() <= 0.95:  # The first images of a sorted set may be all of one class.
        chance = max(chance, float(label_shares @ guess_shares))

    def deviation(score: float) -> float:
        return math.sqrt(score * (1 - score) / count)

    near = chance + max(min(chance, 0.15 * (1 - chance)), 2 * deviation(chance))
    working = (1 + chance) / 2
    if top1 > near or top1 > working - 2.5 * deviation(working):
        return None
    return (
        f"the float network itself scores {top1:.2%}, where chance is {chance:.2%}. Likely causes: the input "
        "scaling (--scale, --mean, --std) is not the one it was trained with, or the labels do not match the "
        "inputs or its classes"
    )
