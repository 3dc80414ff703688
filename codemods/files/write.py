"""Writing rewritten files: each atomically, and those that share a fix together or not at all."""

import os
from collections.abc import Iterable

from codemods.files.source import FileError, read_bytes, stage
from codemods.findings import Problem
from codemods.rewrite.job import Change


def write(changes: Iterable[Change], together: Iterable[tuple[str, ...]]) -> list[Problem]:
    """Write what can be written. Each file that is not is returned with the cause."""
    batches = {change.path: [change] for change in changes}
    for paths in together:
        merged = list({change.path: change for path in paths for change in batches.get(path, ())}.values())
        batches.update((change.path, merged) for change in merged)
    return [
        problem
        for batch in {id(each): each for each in batches.values()}.values()
        for problem in _write(batch)
    ]


def _write(batch: list[Change]) -> list[Problem]:
    staged: dict[str, str] = {}
    try:
        for change in batch:
            try:
                if read_bytes(change.path) != change.before:
                    raise FileError("changed during the run; run again")
                staged[change.path] = stage(change.path, change.after)
            except FileError as error:
                shared = f"left as it was, because it shares a rewrite with {os.path.basename(change.path)}"
                return [Problem(each.path, error.cause if each is change else shared) for each in batch]
        for change in batch:
            os.replace(staged[change.path], change.path)
            del staged[change.path]
    finally:
        for temporary in staged.values():
            os.unlink(temporary)
    return []
