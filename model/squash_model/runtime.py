"""The one way in which squash opens an onnxruntime session."""

import onnx
import onnxruntime


def session(model: onnx.ModelProto, threads: int) -> onnxruntime.InferenceSession:
    """A quiet CPU session, in which quantised nodes keep their floating-point meaning."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # The fused integer kernels round biases, and saturate on some CPUs.
    options.add_session_config_entry("session.disable_quant_qdq", "1")
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Some versions fold zero padding into the max pool after it, which changes the result.
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"], disabled_optimizers={"Pad_Fusion"}
    )
