"""Reading a whole project's facts, from the cache or in parallel."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import msgspec

from codemods.cache import Cache, Entry
from codemods.facts.file import FileFacts
from codemods.files.discover import Tree
from codemods.report.progress import with_progress
from codemods.workers import spread

if TYPE_CHECKING:
    from codemods.facts.reader import Reader

# Repositories hold many such files, and few are templates. They are read only if a task names them.
_READ_ON_DEMAND = (".json", ".html")


def gather(tree: Tree, jobs: int | None, cache: Cache) -> dict[str, FileFacts]:
    work = partial(_read_files, tree.root, "\0".join(path for path in tree.files if path.endswith(".py")))
    decode = msgspec.msgpack.Decoder(FileFacts).decode
    cached, fresh = cache.facts(), {}

    def read(paths: list[str]) -> dict[str, FileFacts]:
        missing = [path for path in paths if path not in cached]
        found = {path: decode(cached.pop(path)) for path in paths if path in cached}
        results = with_progress("Reading", spread(work, missing, jobs, _crashed), len(missing))
        for path, content in zip(missing, results, strict=True):
            file = found[path] = decode(content)
            fresh[path] = Entry(file.digest, file.depends_on, content)
        return {path: found[path] for path in paths}

    try:
        files = read([path for path in tree.files if not path.endswith(_READ_ON_DEMAND)])
        named = _named_by_tasks(files)
        files |= read([path for path in tree.files if path.endswith(named)])
    finally:
        _reader.cache_clear()
    cache.keep_facts(fresh)
    return files


def _named_by_tasks(files: dict[str, FileFacts]) -> tuple[str, ...]:
    """The endings of the paths that are read on demand and in demand."""
    tasks = (task for file in files.values() for trace in file.traces for task in trace.tasks)
    names = {name for task in tasks for name in task.files if name.endswith(_READ_ON_DEMAND)}
    return tuple("/" + name.rpartition("/")[2] for name in names)


@lru_cache(maxsize=1)
def _reader(root: str, python_files: str) -> "Reader":
    from codemods.facts.locate import Locator
    from codemods.facts.reader import Reader

    return Reader(Locator(root, python_files.split("\0")))


def _read_files(root: str, python_files: str, paths: Sequence[str]) -> list[bytes]:
    reader = _reader(root, python_files)
    return [msgspec.msgpack.encode(reader.read(path)) for path in paths]


def _crashed(path: str) -> bytes:
    return msgspec.msgpack.encode(FileFacts(path, "", problem=("the process that was reading it died", 1)))
