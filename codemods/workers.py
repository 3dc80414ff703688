"""Spreading the reading and the rewriting over processes."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

RECURSION_LIMIT = 6_000
_ITEMS_WORTH_A_PROCESS = 40
_CHUNKS_PER_WORKER = 12


def prepare_process() -> None:
    """Trees are deep and short-lived, and hold no cycles worth a collector's passes."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
    gc.disable()


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    prepare_process()


def spread(
    work: Callable[[Sequence[_Item]], list[_Result]],
    items: Sequence[_Item],
    jobs: int | None,
    on_crash: Callable[[_Item], _Result],
) -> Iterator[_Result]:
    """The results of `work` for the items, in order. An item that kills its worker costs only itself."""
    workers = min(jobs or os.cpu_count() or 1, len(items) // _ITEMS_WORTH_A_PROCESS, 32)
    if workers <= 1:
        yield from work(items)
        return
    size = -(-len(items) // (workers * _CHUNKS_PER_WORKER))
    chunks = [items[start : start + size] for start in range(0, len(items), size)]
    while chunks:
        pool = ProcessPoolExecutor(workers, initializer=_prepare_worker)
        try:
            for results in pool.map(work, list(chunks)):
                del chunks[0]
                yield from results
        except BrokenProcessPool:
            # Any chunk in flight may be to blame. Alone, the first is halved until one item is left.
            if workers > 1:
                workers = 1
            elif len(first := chunks.pop(0)) > 1:
                chunks[:0] = [first[: len(first) // 2], first[len(first) // 2 :]]
            else:
                yield on_crash(first[0])
        finally:
            pool.shutdown(cancel_futures=True)
