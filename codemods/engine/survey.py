"""What the HTML report shows of the rewrites: each file's diff, and the task graphs that change."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from codemods.core.findings import Finding
from codemods.core.hunks import hunks
from codemods.core.outcome import Change, Diff, Graph
from codemods.core.secrets import masked
from codemods.engine.cache import Cache
from codemods.engine.draft import drafted
from codemods.engine.gather import gather
from codemods.engine.reach import DagKey, Dags, Reach
from codemods.files.discover import Tree
from codemods.model.graph import DagNode, link
from codemods.model.project import Project

Concerned = Sequence[tuple[Finding, Dags]]

_REWIRING_RULES = ("teardown", "subdag")
_CODE = (".py", ".sql", ".hql", ".airflowignore")


def diffs(
    changes: Sequence[Change], concerned: Concerned, reach: Reach, index: Callable[[Dags], int]
) -> Iterator[Diff]:
    """A DAG depends on those of the files that it uses, and of those that its own findings edit."""
    edited_for: dict[str, set[Dags]] = defaultdict(set)
    of_the_site: set[str] = set()
    for finding, dags in concerned:
        for edit in finding.edits:
            edited_for[edit.path].add(dags)
            of_the_site.update([edit.path] * finding.is_discreet)
    for change in changes:
        path = change.path
        dags = reach.of_file(path).union(*edited_for[path])
        is_shown = path.endswith(_CODE) or bool(dags and path not in of_the_site)
        text = b"".join(hunks(change)).decode("utf-8", "replace").replace("\r\n", "\n") if is_shown else ""
        yield Diff(path, masked(text), index(dags))


def graphs(
    tree: Tree,
    project: Project,
    changes: Sequence[Change],
    concerned: Concerned,
    reach: Reach,
    jobs: int | None,
) -> Iterator[tuple[DagKey, tuple[Graph, Graph]]]:
    """Before and after. Only the files behind the DAGs that are rewired are read again."""
    fixes = (dags for each, dags in concerned if each.fixable and each.rule in _REWIRING_RULES)
    rewired = sorted({dag for dags in fixes for dag in dags if dag in reach.nodes})
    if not rewired:
        return
    entries = {file for _, file in rewired}
    needed = reach.importers.imported_by(entries).union(*(project.files[each].depends_on for each in entries))
    part = replace(tree, files=tuple(p for p in tree.files if p in needed or p.endswith("__init__.py")))
    contents = {change.path: change.after for change in changes if change.path in needed}
    with drafted(part, contents) as draft, contextlib.closing(Cache(draft, False)) as no_cache:
        files = gather(draft, jobs, no_cache)
        for name, file in rewired:
            path = os.path.join(draft.root, os.path.relpath(file, tree.root))
            dags = (dag for trace in files[path].traces for dag in link(trace, path)[0] if dag.name == name)
            before, after = _graph(reach.nodes[name, file]), next(map(_graph, dags), None)
            if after and after != before:
                yield (name, file), (before, after)


def _graph(dag: DagNode) -> Graph:
    tasks = {}
    for task in dag.tasks:
        is_unusual = isinstance(task.trigger_rule, str) and task.trigger_rule != "all_success"
        tasks[task.name] = task.fact.role or (str(task.trigger_rule) if is_unusual else "")
    edges = {(each.name, task.name) for task in dag.tasks for each in task.upstream if each.name in tasks}
    return Graph(tasks, sorted(edges))
