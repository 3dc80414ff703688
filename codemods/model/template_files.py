"""Which template file a task's argument names."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple

from codemods.facts.file import FileFacts
from codemods.facts.pipeline import FIRST_HOLE, Listed, is_known
from codemods.model.graph import TaskNode

_HOLES = re.compile(f"[{chr(FIRST_HOLE)}-{chr(0x10FFFF)}]")


class Rendering(NamedTuple):
    path: str
    task: TaskNode
    is_certain: bool  # no other file fits the name as well
    inherited: frozenset[str]  # variables that the templates which include it set


class TemplateFiles:
    def __init__(self, files: Mapping[str, FileFacts]) -> None:
        self._files = files
        self._by_name: dict[str, list[str]] = defaultdict(list)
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

    def _locate(self, task: TaskNode, name: str) -> list[tuple[str, bool]]:
        base = os.path.basename(name)
        if not is_known(base):
            return [(path, True) for path in self._fitting(name, os.path.dirname(task.file))]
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

    def _fitting(self, name: str, folder: str) -> list[str]:
        """The files under `folder` that a partly known name may mean."""
        pattern = re.compile(".*".join(map(re.escape, _HOLES.split(name.lstrip("./")))) + "$")
        paths = (path for paths in self._by_name.values() for path in paths)
        return [path for path in paths if path.startswith(folder + os.sep) and pattern.search(path)]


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
