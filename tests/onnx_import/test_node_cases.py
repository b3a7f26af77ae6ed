"""ONNX's own node tests, through the importer, the quantiser and the integer model."""

import importlib
import re
import warnings

import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from onnx.backend.test.case import node as official

from squash_model.errors import SquashError
from squash_model.onnx_import import load_model
from squash_model.quantise import quantise
from support.onnx_models import run

MODULES = """conv maxpool averagepool globalaveragepool globalmaxpool gemm matmul batch_normalization relu
tanh sigmoid clip pad flatten reshape squeeze unsqueeze identity dropout transpose softmax logsoftmax
reducemean reducemax convtranspose leakyrelu prelu elu selu celu hardsigmoid hardswish softplus softsign mish
gelu swish erf exp log sqrt abs neg depthtospace resize upsample argmax"""

# The cases that must be refused, each with its reason. All the others must give the right values.
REFUSED = {
    "three spatial axes": r"^test_((max|average)pool|convtranspose)_3d",
    "a dilated pool": r"pool.*dilations",
    "several outputs, or training": r"with_argmax|mask|training",
    "no batch axis": (
        r"(tanh|sigmoid|clip|leakyrelu|_elu|selu|softplus|softsign|exp|log|sqrt|neg)_example|bounds|greater_than_max|"
        r"dropout_default_old|1d_[13]d|celu_b?float16|mish|test_swish|gelu_.*_1"
    ),
    "not floats": r"bool|sequence|identity_opt|(edge|reflect|wrap)_pad",
    "cropping, or an empty tensor": r"negative_pad|empty|allowzero",
    "not a dense layer": r"gemm_linear|high_rank|transposeA|all_attributes|matmul_(3d|4d|bcast)",
    "images of a batch mix or differ": (
        r"matrix_bias|flatten_axis[023]|flatten_negative_axis[124]|reordered_all|one_dim|negative_extended|"
        r"unsqueeze_axis_0|transpose_default|permutations_[2-5]|axis_0$|default_axes|argmax_default_axis|prelu_example"
    ),
    "not whole copies": r"resize_(down|tf_)|linear$|linear_|cubic|upsample_sizes_nearest(?!_not_smaller)",
    "an output larger than the kernel reaches": r"convtranspose_output_shape",
    "an infinite input": r"tied_maxima",
}
# An input byte cannot tell apart values 1 apart in 10,000, follow a logarithm to zero, or keep exact ties.
BEYOND_A_BYTE = "large_number|test_log$|argmax.*keepdims_example"


def cases():
    with warnings.catch_warnings(action="ignore"):
        for module in MODULES.split():  # collect_testcases would build those of every operator
            importlib.import_module(f"{official.__name__}.{module}")
    return [case for case in official._NodeTestCases if not re.search(f"expanded|{BEYOND_A_BYTE}", case.name)]


def compute(case):
    inputs = case.data_sets[0][0]
    proto = onnx.ModelProto.FromString(case.model.SerializeToString())
    proto.opset_import[0].version = min(proto.opset_import[0].version, 28)  # the newest that is released
    for entry, value in list(zip(proto.graph.input, inputs, strict=True))[1:]:
        proto.graph.initializer.append(numpy_helper.from_array(np.asarray(value), entry.name))
    model = load_model(proto.SerializeToString())
    images = model.input_layout.to_maps(inputs[0])
    return run(quantise(model, [images], bits=16, scale=1), images)


@pytest.mark.parametrize("case", cases(), ids=lambda case: case.name.removeprefix("test_"))
def test_official_case(case):
    if re.search("|".join(REFUSED.values()), case.name):
        with pytest.raises(SquashError):
            compute(case)
        return
    expected = case.data_sets[0][1][0]
    # The input is bytes, so it is only right to 1/510 of its range.
    tolerance = 0.01 * max(np.ptp(expected), np.abs(expected).max())
    np.testing.assert_allclose(compute(case).reshape(expected.shape), expected, rtol=0, atol=tolerance)
