"""cocotb test modules. They run inside the simulator, so they import as little as they can."""
