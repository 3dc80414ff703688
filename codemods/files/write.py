"""Writing rewritten files: each atomically, and those that share a fix together or not at all."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Collection, Iterable, Iterator

from codemods.files.source import FileError, read_bytes, stage
from codemods.findings import Problem
from codemods.rewrite.job import Change


def write(
    changes: Iterable[Change], together: Iterable[tuple[str, ...]], first: Collection[str] = ()
) -> list[Problem]:
    """Write what can be written. Each file that is not is returned with the cause.

    Of files that go together, those in `first` are replaced first. They are the ones that declare DAGs, so
    even a kill between two replacements leaves a Param declared before anything reads it.
    """
    batches = {change.path: [change] for change in changes}
    for paths in together:
        merged = {change.path: change for path in paths for change in batches.get(path, ())}
        batch = sorted(merged.values(), key=lambda change: change.path not in first)
        batches.update(dict.fromkeys(merged, batch))
    problems = []
    with _interruptible_between_batches() as check:
        for batch in {id(each): each for each in batches.values()}.values():
            problems += _write(batch)
            check()
    return problems


@contextlib.contextmanager
def _interruptible_between_batches() -> Iterator[Callable[[], None]]:
    """Hold Ctrl-C and SIGTERM back until the function that this gives is called."""
    received: list[int] = []

    def check() -> None:
        if received:
            raise KeyboardInterrupt

    held = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {
        number: signal.signal(number, lambda number, frame: received.append(number)) for number in held
    }
    try:
        yield check
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _write(batch: list[Change]) -> list[Problem]:
    staged: list[str] = []
    replaced: list[Change] = []
    try:
        for change in batch:
            if read_bytes(change.path) != change.before:
                raise FileError("changed during the run; run again")
            staged.append(stage(change.path, change.after))
        for change, temporary in zip(batch, staged, strict=True):
            os.replace(temporary, change.path)
            replaced.append(change)
    except (FileError, OSError) as error:
        for temporary in staged[len(replaced) :]:
            os.unlink(temporary)
        for done in replaced:
            os.replace(stage(done.path, done.before), done.path)
        cause = error.cause if isinstance(error, FileError) else f"cannot write: {error.strerror}"
        shared = f"left as it was, because it shares a rewrite with {os.path.basename(change.path)}"
        return [Problem(each.path, cause if each is change else shared) for each in batch]
    return []
