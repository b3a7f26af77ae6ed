"""Opens a model of any format that squash reads. The content tells which, not the name."""

from pathlib import Path

from .errors import SquashError
from .model import Model
from .reading import limits

_TFLITE = b"TFL3"  # in the second four bytes


def load_model(path: Path | str) -> Model:
    """An ONNX, QONNX or TFLite file. Each front end is imported only when it is needed."""
    path = Path(path)
    try:
        limits.require(path.stat().st_size, limits.FILE_BYTES, "bytes in its file")
        with path.open("rb") as stream:
            content = path.read_bytes() if stream.read(8)[4:] == _TFLITE else None
    except OSError as error:
        raise SquashError(f"cannot read the model {path}: {error.strerror}") from error
    if content:
        from .tflite_import import TfliteModel

        return TfliteModel(content, str(path))
    from . import onnx_import

    return onnx_import.load_model(path)
