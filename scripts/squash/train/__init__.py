"""Training in the hardware's own arithmetic. Every module but `recipes` and `curves` needs PyTorch."""
