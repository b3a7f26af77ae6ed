"""The ONNX front end: a file as a float graph, with onnxruntime as its truth."""

from .model import OnnxModel, load_model

__all__ = ["OnnxModel", "load_model"]
