"""Spreading the reading and the rewriting over processes."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

RECURSION_LIMIT = 6_000
_FILES_WORTH_A_PROCESS = 40
_MOST_WORKERS = 32
_CHUNKS_PER_WORKER = 24


def prepare_process() -> None:
    """Trees are deep and short-lived, and hold no cycles worth a collector's passes."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
    gc.disable()
    atexit.register(gc.freeze)  # nor a last pass on the way out


def is_worker() -> bool:
    import multiprocessing

    return multiprocessing.parent_process() is not None


def _prepare_worker() -> None:
    import multiprocessing
    import threading

    def die_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=die_with_parent, daemon=True).start()
    prepare_process()


def workers_for(files: int, jobs: int | None) -> int:
    """How many processes this many files are worth."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(min(jobs or cores, files // _FILES_WORTH_A_PROCESS, _MOST_WORKERS), 1)


def spread(
    work: Callable[[Sequence[_Item]], list[_Result]],
    items: Sequence[_Item],
    workers: int,
    on_crash: Callable[[_Item], _Result],
) -> Iterator[_Result]:
    """The results of `work` for the items, in order. An item that kills its worker costs only itself."""
    size = len(items) // (workers * _CHUNKS_PER_WORKER) + 1
    chunks = [items[start : start + size] for start in range(0, len(items), size)]
    if workers == 1:
        yield from (result for chunk in chunks for result in work(chunk))
        return
    # Imported late, since a small project never needs them.
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    from codemods.core.interrupts import held_back

    while chunks:
        pool = ProcessPoolExecutor(workers, initializer=_prepare_worker)
        try:
            with held_back(signal.SIGINT):  # Python drops one that arrives during a fork
                pending = pool.map(work, list(chunks))
            for results in pending:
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
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.terminate()  # it may be seconds from done, and writes nothing of the user's
            raise
        finally:
            pool.shutdown(cancel_futures=True)
