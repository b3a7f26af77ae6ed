"""Readers for the operators with several maps for inputs."""

from dataclasses import replace

import numpy as np

from ..ops.add import Add
from ..ops.lookup import Lookup
from ..ops.mul import Mul
from ..reading import layers
from ..reading.refusal import Refusal
from ..reading.tensor import Tensor
from ..thresholds import shortest_sum
from .file import Operator
from .results import activated, for_all_channels, output_codes, requantised
from .rounding import add_ratio, add_term, fixed_point, round_twice


def add(operator: Operator, a: Tensor, b: Tensor) -> Tensor:
    """ADD or SUB."""
    name, output, signs = operator.name, operator.output, (1, -1 if operator.op == "SUB" else 1)
    if not output.is_quantised:
        return activated(operator, layers.join(Add(name, signs), a, b))
    largest = max(each.scale for each in operator.inputs)
    ratio, limits = add_ratio(largest, output.scale), output_codes(operator)
    codes = [np.arange(x.value.map.format.min, x.value.map.format.max + 1) for x in (a, b)]
    terms = [
        sign * add_term(values - operand.zero_point, operand.scale, largest)
        for sign, values, operand in zip(signs, codes, operator.inputs, strict=True)
    ]

    def scaling(sums: np.ndarray) -> np.ndarray:
        return round_twice(sums, *fixed_point(ratio))

    table = (scaling(terms[0][:, None] + terms[1]) + output.zero_point).clip(limits.low, limits.high)
    first, second = (
        sign * each.scale / output.scale for sign, each in zip(signs, operator.inputs, strict=True)
    )
    if found := shortest_sum(name, codes[0], codes[1], table, (first, second), limits):
        weights, requantise = found
        return layers.join(Add(name, weights), a, b).then(for_all_channels(requantise, a.map_shape[2]))
    # No straight line passes every rounding error of the terms, so look them up.
    sums = layers.join(Add(name), a.then(Lookup(name, terms[0])), b.then(Lookup(name, terms[1])))
    return replace(sums, value=requantised(operator, sums.value, scaling, ratio))


def multiply(operator: Operator, a: Tensor, b: Tensor) -> Tensor:
    if not operator.output.is_quantised:
        return activated(operator, layers.join(Mul(operator.name), a, b))
    first, second = operator.inputs
    ratio = first.scale * second.scale / operator.output.scale
    products = layers.join(Mul(operator.name, (first.zero_point, second.zero_point)), a, b)
    value = requantised(operator, products.value, lambda x: round_twice(x, *fixed_point(ratio)), ratio)
    return replace(products, value=value)


def concatenate(operator: Operator, *inputs: Tensor) -> Tensor:
    output = operator.output
    if len(inputs) != len(operator.inputs):
        raise Refusal("it joins a constant to a map")
    if any((each.scale, each.zero_point) != (output.scale, output.zero_point) for each in operator.inputs):
        raise Refusal("its inputs have different scales or zero points")
    return activated(operator, layers.concat(operator.name, inputs, operator.option("axis")))
