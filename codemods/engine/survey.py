"""What the HTML report needs from the model: the files behind each DAG, and the graphs that `fix` changes."""

import contextlib
import os
from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from codemods.core.outcome import Graph, Outcome, SurveyedDag
from codemods.core.settings import Settings
from codemods.engine.cache import Cache
from codemods.engine.draft import drafted
from codemods.engine.gather import gather
from codemods.files.discover import Tree
from codemods.model.graph import DagNode
from codemods.model.project import Project
from codemods.read.python.locate import Locator


def survey(
    tree: Tree, settings: Settings, outcome: Outcome, jobs: int | None, use_cache: bool
) -> Iterator[SurveyedDag]:
    project = _model(tree, settings, jobs, use_cache)
    locator = Locator(tree.root, tree.files)

    @cache
    def imported_by(path: str) -> set[str]:
        imports = project.files[path].imports if path in project.files else ()
        return {found[0] for each in imports if (found := locator.find(path, each.target))}

    @cache
    def files_behind(file: str) -> set[str]:
        uses, pending = {file}, [file]
        while pending:
            new = imported_by(pending.pop()) - uses
            uses |= new
            pending += new
        return uses

    # Only a teardown changes a graph, so only the files behind those DAGs are read again.
    rewired = {name for each in outcome.fixable if each.rule == "teardown" for name in each.dags}
    entries = {file for name, file in outcome.dags if name in rewired}
    needed = {path for file in entries for path in (*files_behind(file), *project.files[file].depends_on)}
    part = replace(
        tree, files=tuple(path for path in tree.files if path in needed or path.endswith("__init__.py"))
    )
    before, after = _graphs(project, rewired), {}
    if entries:
        contents = {change.path: change.after for change in outcome.changes if change.path in needed}
        with drafted(part, contents) as draft:
            after = _graphs(_model(draft, settings, jobs, use_cache=False), rewired)
    for name, file in outcome.dags:
        key = (name, os.path.relpath(file, tree.root))
        has_changed = key in before and key in after and before[key] != after[key]
        yield SurveyedDag(name, file, files_behind(file), (before[key], after[key]) if has_changed else None)


def _model(tree: Tree, settings: Settings, jobs: int | None, use_cache: bool) -> Project:
    with contextlib.closing(Cache(tree, use_cache)) as store:
        return Project(tree, gather(tree, jobs, store), settings, frozenset())


def _graphs(project: Project, names: set[str]) -> dict[tuple[str, str], Graph]:
    dags = (dag for dag in project.dags if dag.name in names)
    return {(dag.name, os.path.relpath(dag.file, project.root)): _graph(dag) for dag in dags}


def _graph(dag: DagNode) -> Graph:
    tasks = {}
    for task in dag.tasks:
        is_unusual = isinstance(task.trigger_rule, str) and task.trigger_rule != "all_success"
        tasks[task.name] = task.fact.role or (str(task.trigger_rule) if is_unusual else "")
    edges = {(each.name, task.name) for task in dag.tasks for each in task.upstream if each.name in tasks}
    return Graph(tasks, sorted(edges))
