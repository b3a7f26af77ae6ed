"""Maps a function over items, on this machine's cores or on a Dask cluster."""

import dataclasses
import io
import os
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from tqdm import tqdm

from squash_model.errors import SquashError

from . import processes, tools
from .dut import Dut

Submit = Callable[[Callable[[Any], Any], Any], Future]

_AHEAD = 4  # Items in flight for each worker, so that one slow item does not idle the rest.
_CONNECT_SECONDS = 10


def run_all[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    cluster: str | None = None,
    jobs: int | None = None,
    progress: str | None = None,
    total: int | None = None,
    ahead: int = _AHEAD,
) -> Iterator[Result]:
    """Yield `function(item)` for each item, in order, drawing only `ahead` items for each worker.

    The work runs on `jobs` local threads (`tools.jobs()` by default), which suits functions that wait for a
    simulator or Yosys. With the address of a Dask scheduler, in `cluster` or SQUASH_CLUSTER, it runs on that
    cluster. Its workers need squash but no shared folder: a `Dut` anywhere in the function or the item
    travels with its files. `progress` names a progress bar, and `total` is its length if `items` has none.
    """
    address = cluster or os.environ.get("SQUASH_CLUSTER")
    workers: AbstractContextManager[tuple[Submit, int]]
    workers = _on_cluster(address) if address else _on_threads(jobs or tools.jobs())
    total = len(items) if isinstance(items, Sized) else total
    bar = tqdm(desc=progress, total=total, disable=None if progress else True, leave=False)
    with workers as (submit, count), bar:
        running: deque[Future] = deque()
        for item in items:
            running.append(submit(function, item))
            running[-1].add_done_callback(lambda _: bar.update())
            if len(running) >= ahead * count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@contextmanager
def _on_threads(count: int) -> Iterator[tuple[Submit, int]]:
    with processes.threads(count) as pool:
        yield pool.submit, count


@contextmanager
def _on_cluster(address: str) -> Iterator[tuple[Submit, int]]:
    tools.require_extra("cluster")
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SquashError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        # The scheduler gives the items of a worker that dies to the others.
        pool = client.get_executor(pure=False)
        count = max(sum(client.nthreads().values()), 1)
        yield (lambda function, item: pool.submit(_run_packed, _pack(function, item))), count


def _pack(function: Callable[[Any], Any], item: Any) -> bytes:
    import cloudpickle

    class WithFiles(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, Dut):
                return Dut, tuple(getattr(value.detached(), field.name) for field in dataclasses.fields(Dut))
            return super().reducer_override(value)

    packed = io.BytesIO()
    WithFiles(packed).dump((function, item))
    return packed.getvalue()


def _run_packed(packed: bytes) -> Any:
    function, item = pickle.loads(packed)
    return function(item)
