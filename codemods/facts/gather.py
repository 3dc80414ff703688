"""Reading a whole project's facts, in parallel."""

from collections.abc import Sequence
from functools import lru_cache, partial

import msgspec

from codemods.facts.file import FileFacts
from codemods.facts.locate import Locator
from codemods.facts.reader import Reader
from codemods.files.discover import Tree
from codemods.report.progress import with_progress
from codemods.workers import spread

# Repositories hold many such files, and few are templates. They are read only if a task names them.
_READ_ON_DEMAND = (".json", ".html")


def gather(tree: Tree, jobs: int | None, cache: bool) -> dict[str, FileFacts]:
    python = tuple(path for path in tree.files if path.endswith(".py"))
    decoder = msgspec.msgpack.Decoder(FileFacts)

    def read(paths: list[str]) -> dict[str, FileFacts]:
        encoded = spread(partial(_read_files, tree.root, python), paths, jobs, _crashed)
        decoded = map(decoder.decode, with_progress("Reading", encoded, len(paths)))
        return dict(zip(paths, decoded, strict=True))

    files = read([path for path in tree.files if not path.endswith(_READ_ON_DEMAND)])
    tasks = (task for file in files.values() for trace in file.traces for task in trace.tasks)
    named = tuple(
        {
            "/" + name.rpartition("/")[2]
            for task in tasks
            for name in task.files
            if name.endswith(_READ_ON_DEMAND)
        }
    )
    files |= read([path for path in tree.files if path.endswith(named)])
    _reader.cache_clear()
    return files


@lru_cache(maxsize=1)
def _reader(root: str, python: tuple[str, ...]) -> Reader:
    return Reader(Locator(root, python))


def _read_files(root: str, python: tuple[str, ...], paths: Sequence[str]) -> list[bytes]:
    reader = _reader(root, python)
    return [msgspec.msgpack.encode(reader.read(path)) for path in paths]


def _crashed(path: str) -> bytes:
    return msgspec.msgpack.encode(FileFacts(path, "", problem=("the process that was reading it died", 1)))
