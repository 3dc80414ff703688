"""Which template file a task's argument names."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple

from codemods.facts.file import FileFacts
from codemods.facts.pipeline import FIRST_HOLE, Listed, Unknown, Value, is_known, options_of
from codemods.model.graph import TaskNode

_HOLES = re.compile(f"[{chr(FIRST_HOLE)}-{chr(0x10FFFF)}]")


# The arguments that Airflow takes for the name of a file, if they end in one of these.
_FILE_ARGUMENTS = {
    "bash_command": (".sh", ".bash"),
    "command": (".sh", ".bash"),
    "sql": (".sql",),
    "query": (".sql",),
    "hql": (".hql", ".sql"),
}


class Rendering(NamedTuple):
    path: str
    task: TaskNode
    is_certain: bool  # no other file fits the name as well
    inherited: frozenset[str]  # variables that the templates which include it set


class TemplateFiles:
    def __init__(self, files: Mapping[str, FileFacts]) -> None:
        self._files = files
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._unnamed: dict[tuple[str, tuple[str, ...]], list[TaskNode]] | None = None
        for path, file in files.items():
            if file.templates and not path.endswith(".py"):
                self._by_name[os.path.basename(path)].append(path)

    def renderings(self, tasks: Iterable[TaskNode]) -> Iterator[Rendering]:
        for task in tasks if self._by_name else ():
            pending: list[tuple[str, frozenset[str]]] = [(name, frozenset()) for name in _named_by(task)]
            for site in task.fact.templates:
                strings = (each for each in self._files[site.path].templates if each.span == site.span)
                pending += ((name, frozenset(each.assigned)) for each in strings for name in each.includes)
            seen = set()
            for name, inherited in pending:
                for path, is_certain in self._locate(task, name) if name not in seen else ():
                    yield Rendering(path, task, is_certain, inherited)
                    for template in self._files[path].templates:
                        pending += ((each, inherited.union(template.assigned)) for each in template.includes)
                seen.add(name)

    def may_render(self, path: str, tasks: Iterable[TaskNode]) -> Iterator[TaskNode]:
        """The tasks with an argument that is not known, and that may be the name of this file."""
        if self._unnamed is None:
            self._unnamed = defaultdict(list)
            for task in tasks:
                for keyword in _FILE_ARGUMENTS.keys() & task.fact.arguments.entries.keys():
                    for start in _unknown_names(task.value(keyword)):
                        self._unnamed[start, _FILE_ARGUMENTS[keyword]].append(task)
        for (start, endings), found in self._unnamed.items():
            if path.endswith(endings) and start in path:
                yield from (task for task in found if _can_reach(task, path))

    def _locate(self, task: TaskNode, name: str) -> list[tuple[str, bool]]:
        base = os.path.basename(name)
        if not is_known(base):
            return [(path, False) for path in self._fitting(name, task)]
        candidates = self._by_name.get(base, [])
        if not candidates:
            return []
        for holder in (task.file, task.dag.fact.site.path if task.dag else task.file):
            path = os.path.normpath(os.path.join(os.path.dirname(holder), name.lstrip("/")))
            if path in self._files:
                return [(path, True)] if path in candidates else []
        tail = os.sep + _HOLES.split(name)[-1].lstrip("./")
        scores = {path: _likeness(path, task, name) for path in candidates if path.endswith(tail)}
        best = [path for path, score in scores.items() if score == max(scores.values())]
        return [(path, len(best) == 1) for path in best]

    def _fitting(self, name: str, task: TaskNode) -> list[str]:
        """The files that a partly known name may mean."""
        pattern = re.compile(".*".join(map(re.escape, _HOLES.split(name.lstrip("./")))) + "$")
        paths = (path for paths in self._by_name.values() for path in paths)
        return [path for path in paths if _can_reach(task, path) and pattern.search(path)]


def _can_reach(task: TaskNode, path: str) -> bool:
    """Airflow looks in the DAG's own folder, and on its search path."""
    if not task.dag or task.dag.value("template_searchpath") is not None:
        return True
    return path.startswith(
        tuple(os.path.dirname(each) + os.sep for each in (task.file, task.dag.fact.site.path))
    )


def _unknown_names(value: Value) -> Iterator[str]:
    """The known start of each string in `value` that may be a path and has an unknown end."""
    for each in value.items if isinstance(value, Listed) else options_of(value):
        if isinstance(each, Unknown):
            yield ""
        elif isinstance(each, str) and len(each.split()) == 1 and not is_known(each[-1]):
            yield _HOLES.split(each)[0].lstrip("./")


def _named_by(task: TaskNode) -> tuple[str, ...]:
    """A Python task is handed a file's name, not its rendered text, unless it asks for that."""
    return task.fact.files if not task.fact.function or task.given("templates_exts") else ()


def _likeness(path: str, task: TaskNode, name: str) -> tuple[int, int]:
    """The search path names a folder of the deployment, so only its end can be matched."""
    search = task.dag.value("template_searchpath") if task.dag else None
    roots = [
        each for each in (search.items if isinstance(search, Listed) else [search]) if isinstance(each, str)
    ]

    def shared_ending(root: str) -> int:
        wanted = os.path.normpath(os.path.join(root, name))
        pairs = zip(reversed(path.split(os.sep)), reversed(wanted.split(os.sep)), strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    return max(map(shared_ending, roots or [""])), len(os.path.commonpath([path, task.file]))
