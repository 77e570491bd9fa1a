"""Run pure-Python work in forked processes, since the GIL would serialize threads."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

SHARDS_PER_PROCESS = 8

_task: Any = None  # forked workers inherit it, so that the input is not pickled


def count_cpus() -> int:
    """Return the number of CPUs that this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def map_shards(
    function: Callable[[Sequence[Item]], Result],
    items: Sequence[Item],
    processes: int,
    min_items_per_process: int,
) -> Iterator[Result]:
    """Yield `function(shard)` for consecutive shards of `items`, in order.

    Uses at most `processes` workers, and at most one for every `min_items_per_process` items.
    """
    global _task
    processes = min(processes, len(items) // min_items_per_process)
    shard_size = len(items) // (SHARDS_PER_PROCESS * max(processes, 1)) + 1
    shards = [slice(start, start + shard_size) for start in range(0, len(items) or 1, shard_size)]
    if processes < 2 or sys.platform != "linux":  # forking is safe only on Linux
        yield from (function(items[shard]) for shard in shards)
        return
    _task, fork_context = (function, items), multiprocessing.get_context("fork")
    with ProcessPoolExecutor(processes, fork_context, _exit_with_parent) as pool:
        yield from pool.map(_process_shard, shards)


def _exit_with_parent() -> None:
    """Exit when the parent does. The workers of a killed job would otherwise block forever."""

    def wait_for_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait_for_parent, daemon=True).start()


def _process_shard(shard: slice) -> Any:
    function, items = _task
    return function(items[shard])
