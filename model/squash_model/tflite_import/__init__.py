"""The TFLite front end: a float file as a float graph, and an int8 one as an exact integer graph."""

from .model import TfliteModel

__all__ = ["TfliteModel"]
