"""Reading a whole project's facts, from the cache or in parallel."""

import os
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import msgspec

from codemods.core.findings import Problem
from codemods.engine.cache import Cache
from codemods.engine.progress import with_progress
from codemods.engine.workers import spread, workers_for
from codemods.facts.file import FileFacts
from codemods.files.discover import Tree

if TYPE_CHECKING:
    from codemods.read.reader import Reader

# Repositories hold many such files, and few are templates. They are read only if a task names them.
_READ_ON_DEMAND = (".json", ".html")


def gather(tree: Tree, jobs: int | None, cache: Cache) -> dict[str, FileFacts]:
    python_files = "\0".join(path for path in tree.files if path.endswith(".py"))
    decode = msgspec.msgpack.Decoder(FileFacts).decode
    cached = {path: decode(content) for path, content in cache.facts()}
    fresh: dict[str, FileFacts] = {}

    def read(paths: list[str]) -> dict[str, FileFacts]:
        missing = [path for path in paths if path not in cached]
        if (workers := workers_for(len(missing), jobs)) > 1:
            work = partial(_read_files, tree.root, python_files)
            results: Iterator[FileFacts] = map(decode, spread(work, missing, workers, _crashed))
        else:
            results = (_reader(tree.root, python_files).read(path) for path in missing)
        fresh.update(zip(missing, with_progress("Reading", results, len(missing)), strict=True))
        return {path: cached.get(path) or fresh[path] for path in paths}

    try:
        files = read([path for path in tree.files if not path.endswith(_READ_ON_DEMAND) or _is_a_page(path)])
        named = _named_by_tasks(files)
        files |= read([path for path in tree.files if path.endswith(named)])
    finally:
        _reader.cache_clear()
    cache.keep_facts(fresh.values())
    return files


def _is_a_page(path: str) -> bool:
    """Of a plugin, which may link to Airflow's own."""
    return path.endswith(".html") and {"plugins", "templates"} <= {*path.split(os.sep)}


def _named_by_tasks(files: dict[str, FileFacts]) -> tuple[str, ...]:
    """The endings of the paths that are read on demand and in demand."""
    tasks = (task for file in files.values() for trace in file.traces for task in trace.tasks)
    names = {name for task in tasks for name in task.files if name.endswith(_READ_ON_DEMAND)}
    return tuple("/" + name.rpartition("/")[2] for name in names)


@lru_cache(maxsize=1)
def _reader(root: str, python_files: str) -> "Reader":
    from codemods.read.python.locate import Locator
    from codemods.read.reader import Reader

    return Reader(Locator(root, python_files.split("\0")))


def _read_files(root: str, python_files: str, paths: Sequence[str]) -> list[bytes]:
    reader = _reader(root, python_files)
    return [msgspec.msgpack.encode(reader.read(path)) for path in paths]


def _crashed(path: str) -> bytes:
    problem = Problem(path, "the process that was reading it died")
    return msgspec.msgpack.encode(FileFacts(path, "", problem=problem))
