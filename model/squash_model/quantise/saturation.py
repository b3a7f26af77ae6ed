"""Whether a set of inputs suits a design's input codes."""

from collections.abc import Iterable

import numpy as np

from ..errors import SquashError
from .coding import InputCoding

_MOST_SATURATED = 0.25  # of the values
_MOST_FAR = 0.05  # of the values, over a whole range beyond the codes
_ENOUGH_VALUES = 8  # of one column, to judge it alone
_FEWEST_CODES = 6  # that values between the codes should cross
_FINE_BITS = 6  # Narrower codes are meant to be coarse.


def count_saturated(coding: InputCoding, batches: Iterable[np.ndarray]) -> int:
    """How many values lie beyond the codes. Inputs that the codes plainly cannot hold are refused."""
    codes, step = coding.format, np.array(coding.step)
    reach = codes.max - codes.min
    values = saturated = 0
    far = np.zeros(step.size, np.int64)
    low, high, rounding = np.inf, -np.inf, 0.0
    for batch in batches:
        if batch.dtype.kind != "f" and coding.takes_raw_integers:
            coding.encode(batch)
            continue
        floats, nearest = coding.to_floats(batch), coding.nearest_codes(batch)
        beyond = np.abs(nearest - nearest.clip(codes.min, codes.max)).reshape(-1, step.size)
        values, saturated = values + beyond.size, saturated + int(np.count_nonzero(beyond))
        far += (beyond > reach).sum(0)
        low, high = min(low, float(floats.min())), max(high, float(floats.max()))
        rounding = max(rounding, float(np.abs((floats - coding.origin) / step - nearest).max()))
    if not values:
        return 0

    each = values // step.size
    is_fine = (coding.own_bits or coding.bits) >= _FINE_BITS
    if far.sum() > _MOST_FAR * values:
        fault = f"{far.sum() / values:.0%} of the values lie far outside them"
    elif each >= _ENOUGH_VALUES and far.max() > each / 2:
        fault = f"most values of column or channel {far.argmax()} lie far outside its own"
    elif saturated > max(_MOST_SATURATED * values, _ENOUGH_VALUES) and not coding.rounding:
        fault = f"{saturated / values:.0%} of the values lie outside them"
    elif is_fine and rounding > 0.1 and 0 < high - low < _FEWEST_CODES * np.abs(step).min():
        fault = f"their step of {np.abs(step).min():.4g} would round nearly all detail away"
    else:
        return saturated
    least, most = coding.span()
    raise SquashError(
        f"the design cannot hold these inputs. They run from {low:.4g} to {high:.4g}, its codes from "
        f"{least:.4g} to {most:.4g}, and {fault}. Floats are taken as already scaled: scale them as the "
        "model expects, or compile it for inputs like these"
    )
