"""Writing rewritten files: each atomically, and those that share a fix together or not at all."""

import contextlib
import os
import shutil
import signal
import tempfile
from collections.abc import Collection, Iterable

from codemods.files.source import FileError, read_bytes
from codemods.findings import Problem
from codemods.interrupts import held_back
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
    with held_back(signal.SIGINT, signal.SIGTERM) as let_through:
        for batch in {id(each): each for each in batches.values()}.values():
            problems += _write(batch)
            let_through()
    return problems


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
        if not status.st_mode & 0o222 or not os.access(path, os.W_OK):
            raise FileError("cannot write: the file is read-only")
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
