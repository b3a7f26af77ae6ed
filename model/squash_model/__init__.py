"""Fixed point, the bit-exact twins of the RTL, ONNX import, quantiser and planner. Knows no simulator."""
