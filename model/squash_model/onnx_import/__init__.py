"""An ONNX file as a chain of floating-point operations, with onnxruntime as its truth."""

from .model import FloatModel, load_model

__all__ = ["FloatModel", "load_model"]
