"""The true functions in floating point, accurate at any input."""

import numpy as np


def sigmoid(x: np.ndarray) -> np.ndarray:
    tail = np.exp(-np.abs(x))
    return np.where(x < 0, tail, 1) / (1 + tail)


def sigmoid_derivative(x: np.ndarray) -> np.ndarray:
    tail = np.exp(-np.abs(x))
    return tail / (1 + tail) ** 2


def relu(x: np.ndarray) -> np.ndarray:
    return np.maximum(x, 0)
