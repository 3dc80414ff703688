"""Which tasks and DAGs run a function or render a template."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from codemods.facts.file import FileFacts
from codemods.facts.pipeline import FIRST_HOLE, Listed, is_known
from codemods.facts.syntax import Site
from codemods.model.graph import DagNode, TaskNode
from codemods.model.symbols import Symbols, split

_HOLES = re.compile(f"[{chr(FIRST_HOLE)}-{chr(0x10FFFF)}]")


class Users:
    def __init__(self) -> None:
        self.tasks: list[TaskNode] = []  # that run or render it themselves
        self.callback_tasks: list[TaskNode] = []
        self.callback_dags: list[DagNode] = []
        self.dags: dict[DagNode, None] = {}  # all of the above
        self.complete = True  # false if some other DAG may use it too

    @property
    def dag_names(self) -> tuple[str, ...]:
        return tuple(sorted({dag.name for dag in self.dags}))


class Usage:
    def __init__(
        self, files: Mapping[str, FileFacts], symbols: Symbols, dags: list[DagNode], tasks: list[TaskNode]
    ) -> None:
        self._files, self._symbols, self._tasks = files, symbols, tasks
        self._dags_by_file: dict[str, list[DagNode]] = defaultdict(list)
        self._dags_by_code: dict[str, list[tuple[DagNode, bool]]] = defaultdict(list)
        self._tasks_by_code: dict[str | Site, list[tuple[TaskNode, bool]]] = defaultdict(list)
        self._found: dict[str | Site, Users] = {}
        for dag in dags:
            self._dags_by_file[dag.file].append(dag)
            for symbol in (*dag.fact.callbacks, *dag.fact.macros):
                self._dags_by_code[symbol].append((dag, symbol in dag.fact.callbacks))
        for task in tasks:
            for used in (*task.fact.code, *task.fact.templates):
                self._tasks_by_code[used].append((task, False))
            for symbol in task.fact.callbacks:
                self._tasks_by_code[symbol].append((task, True))

    def is_callback(self, symbol: str) -> bool:
        return any(
            flag for table in (self._tasks_by_code, self._dags_by_code) for _, flag in table.get(symbol, ())
        )

    def of_code(self, symbol: str) -> Users:
        if symbol not in self._found:
            above = sorted(self._symbols.above(symbol))
            users = self._found[symbol] = self._gather(above)
            for each in above:
                for dag, is_callback in self._dags_by_code.get(each, ()):
                    users.dags[dag] = None
                    users.callback_dags += [dag] if is_callback else []
            self._cross_check(users, above, guess=False)
        return self._found[symbol]

    def of_template(self, site: Site, scope: str) -> Users:
        """For a string, `scope` is the key of the definition that holds it."""
        if site not in self._found:
            if not site.path.endswith(".py"):
                users = self._found[site] = self._gather([])
                for task, exact in self._tasks_by_file.get(site.path, ()):
                    self._add_task(users, task, False)
                    users.complete &= exact
                return users
            owner = f"{site.path}:{scope or self._symbols.variable_at(site.path, site.span.line)}"
            users = self._found[site] = self._gather([site])
            # What a `@task.bash` function returns is rendered too.
            for task in self.of_code(owner).tasks if scope else ():
                if task.kind == "bash":
                    self._add_task(users, task, False)
            if users.tasks or not (scope and self.of_code(owner).tasks):
                self._cross_check(users, self._symbols.above(owner), guess=True)
        return self._found[site]

    def _gather(self, used: Iterable[str | Site]) -> Users:
        users = Users()
        for each in used:
            for task, is_callback in self._tasks_by_code.get(each, ()):
                self._add_task(users, task, is_callback)
        return users

    def _add_task(self, users: Users, task: TaskNode, is_callback: bool) -> None:
        (users.callback_tasks if is_callback else users.tasks).append(task)
        dags = [task.dag] if task.dag else self._dags_by_file.get(task.file, [])
        if len(dags) == 1:
            users.dags[dags[0]] = None
        else:
            users.complete = False

    def _cross_check(self, users: Users, above: Iterable[str], guess: bool) -> None:
        """A DAG file that mentions the thing, yet has no task seen to use it, may use it all the same."""
        definitions = {symbol: self._symbols.definition(symbol) for symbol in above}
        kinds = {symbol: definition.kind for symbol, definition in definitions.items() if definition}
        reaching = {split(symbol)[0] for symbol, kind in kinds.items() if kind in ("module", "variable")}
        for path in sorted(reaching - {dag.file for dag in users.dags}):
            dags = self._dags_by_file.get(path, [])
            lost_track = any(dag.fact.escaped or not dag.trace.complete for dag in dags)
            if len(dags) == 1 and lost_track and guess and "class" not in kinds.values():
                users.dags[dags[0]] = None
            elif (
                lost_track
                or (dags and guess)
                or (not dags and any(not t.complete for t in self._files[path].traces))
            ):
                users.complete = False

    @cached_property
    def _tasks_by_file(self) -> dict[str, list[tuple[TaskNode, bool]]]:
        """For each template file, the tasks that name it, and whether it is surely the one that they mean."""
        by_name: dict[str, list[str]] = defaultdict(list)
        for path in self._files:
            if not path.endswith(".py"):
                by_name[os.path.basename(path)].append(path)
        found: dict[str, list[tuple[TaskNode, bool]]] = defaultdict(list)
        for task in self._tasks:
            names = list(task.fact.files)
            for name in names:
                for path, exact in self._locate(task, name, by_name):
                    found[path].append((task, exact))
                    included = (
                        each for template in self._files[path].templates for each in template.includes
                    )
                    names += [each for each in included if each not in names]
        return found

    def _locate(self, task: TaskNode, name: str, by_name: Mapping[str, list[str]]) -> list[tuple[str, bool]]:
        base = os.path.basename(name)
        if not is_known(base):
            pattern = re.compile(".*".join(map(re.escape, _HOLES.split(name.lstrip("./")))) + "$")
            folder = os.path.dirname(task.file) + os.sep
            return [
                (p, True)
                for paths in by_name.values()
                for p in paths
                if p.startswith(folder) and pattern.search(p)
            ]
        candidates = by_name.get(base, [])
        folders = [
            os.path.dirname(task.dag.fact.site.path if task.dag else task.file),
            os.path.dirname(task.file),
        ]
        for folder in folders:
            if (path := os.path.normpath(os.path.join(folder, name.lstrip("/")))) in candidates:
                return [(path, True)]
        # The search path names a folder of the deployment, so only its end can be matched.
        search = task.dag.value("template_searchpath") if task.dag else None
        roots = [
            each
            for each in (search.items if isinstance(search, Listed) else [search])
            if isinstance(each, str)
        ]
        wanted = [os.path.normpath(os.path.join(root, name)).split(os.sep) for root in roots or [""]]

        def likeness(path: str) -> tuple[int, int]:
            parts = path.split(os.sep)[::-1]
            ending = max(len(os.path.commonprefix([parts, each[::-1]])) for each in wanted)  # type: ignore[arg-type]
            return ending, len(os.path.commonpath([path, task.file]))

        tail = os.sep + _HOLES.split(name)[-1].lstrip("./")
        scores = {path: likeness(path) for path in candidates if path.endswith(tail)}
        best = [path for path, score in scores.items() if score == max(scores.values())]
        return [(path, len(best) == 1) for path in best]
