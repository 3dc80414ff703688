"""Writing rewritten files: each atomically, and those that share a fix together or not at all."""

import contextlib
import os
import shutil
import signal
import tempfile
from collections.abc import Collection, Iterable, Sequence

from codemods.core.findings import Problem
from codemods.core.interrupts import held_back
from codemods.core.outcome import Change
from codemods.files.source import FileError, read_bytes


def write(
    changes: Sequence[Change], together: Iterable[tuple[str, ...]], first: Collection[str] = ()
) -> list[Problem]:
    """Write what can be written. Each file that is not is returned with the cause.

    Ctrl-C waits until all are written, which is in the order given.

    Of files that go together, those in `first` are replaced first. They are the ones that declare DAGs, so
    even a kill between two replacements leaves a Param declared before anything reads it.
    """
    batches = {change.path: [change] for change in changes}
    turns = {path: turn for turn, path in enumerate(batches)}
    for paths in together:
        merged = {change.path: change for path in paths for change in batches.get(path, ())}
        batch = sorted(merged.values(), key=lambda change: (change.path not in first, turns[change.path]))
        batches.update(dict.fromkeys(merged, batch))
    with held_back(signal.SIGINT, signal.SIGTERM):
        distinct = {id(each): each for each in batches.values()}.values()
        return [problem for batch in distinct for problem in _write(batch)]


def unwritable(path: str) -> Problem | None:
    """Why a file could not be replaced, as far as that shows beforehand."""
    with contextlib.suppress(OSError):
        if not os.stat(path).st_mode & 0o222 or not os.access(path, os.W_OK):
            return Problem(path, "cannot write: the file is read-only")
    is_open = os.access(os.path.dirname(path), os.W_OK)
    return None if is_open else Problem(path, "cannot write: its folder is read-only")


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


def stage(path: str, content: bytes) -> str:
    """Write `content` beside `path`, with its mode and owner, ready for `os.replace`."""
    try:
        status = os.stat(path)
        if problem := unwritable(path):
            raise FileError(problem.cause)
        descriptor, staged = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".codemods-", suffix=".tmp")
        try:
            with open(descriptor, "wb") as file:
                file.write(content)
            with contextlib.suppress(PermissionError, AttributeError):  # not the owner, or Windows
                os.chown(staged, status.st_uid, status.st_gid)
            shutil.copymode(path, staged)
        except BaseException:
            os.unlink(staged)
            raise
    except OSError as error:
        raise FileError(f"cannot write: {error.strerror}") from error
    return staged
