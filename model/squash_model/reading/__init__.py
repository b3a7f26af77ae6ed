"""What the front ends share: tensors as views of maps, layers on them, size limits and refusals."""
