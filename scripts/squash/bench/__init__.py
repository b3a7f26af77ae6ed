"""One module for each benchmark. Its `run(out)` prints a table and returns the figures."""

from pathlib import Path

# conv1, conv2 and conv3 of a CIFAR-10 network at 4 bits, as [outputs, channels, 5, 5]. Area depends on the
# weights, so area figures are stated on these.
WEIGHTS = Path(__file__).with_name("conv_weights_4bit.npz")
