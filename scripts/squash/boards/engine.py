"""`--engine board`: images through a design on a board."""

import sys
from collections.abc import Iterator, Sequence

import numpy as np
from tqdm import tqdm

from squash_model.errors import SquashError
from squash_model.images import Images
from squash_model.targets import boards

from ..batches import Batch, batch_size
from ..design import Design
from .clients import Client, client_for
from .link import BoardWasReset, Link
from .ports import connect

BOARD = "board"
_MOST_FRAMES = 16  # that are sent again after a reset
_RESTARTS = 3  # in a row


def check_engine(engine: str, known: Sequence[str], board: str | None, port: str | None) -> None:
    if engine not in known:
        raise SquashError(f"unknown engine {engine!r}: choose from {', '.join(known)}")
    if engine == BOARD and not (board and port):
        raise SquashError("--engine board needs --board NAME and --port PORT: a serial device, or sim")
    if engine != BOARD and (board or port):
        raise SquashError("--board and --port are for --engine board")


def on_board(design: Design, images: Images, name: str, port: str, first: int = 0) -> Iterator[Batch]:
    """Yield each batch of images, with the codes that the board gives for it. See `batches.simulate`."""
    quantised, board = design.quantised, boards.board(name)
    client = client_for(design, board)
    quantised.encode(images.take([0]))  # Images that the design refuses should not wait for a build.
    size = min(batch_size(quantised.network.input, quantised.network.maps[-1]), _MOST_FRAMES)
    with (
        connect(client.core, board, port) as link,
        tqdm(desc="On the board", total=len(images), unit="frame", leave=False, disable=None) as bar,
    ):
        for number, pixels in enumerate(images.batches(size)):
            codes = run_batch(client, link, quantised.encode(pixels), is_open=number > 0)
            yield Batch(first + number * size, pixels, codes, None)
            bar.update(len(pixels))
        if link.retries:
            print(f"{link.retries:,} packet(s) had to be sent again", file=sys.stderr)


def run_batch(client: Client, link: Link, codes: np.ndarray, is_open: bool) -> np.ndarray:
    """`client.run`, from the start again if the board is reset on the way."""
    for _ in range(1 + _RESTARTS):
        try:
            if not is_open:
                link.open()
                client.start(link)
            return client.run(link, codes)
        except BoardWasReset as reset:
            print(f"Starting again, because {reset}", file=sys.stderr)
            is_open = False
    raise SquashError(f"the board on {link.name} was reset {1 + _RESTARTS} times in a row: check its power")
