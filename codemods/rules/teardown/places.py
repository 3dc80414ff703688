"""Where code about a cleanup can go, and which tasks it would affect there."""

import builtins
import keyword
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from codemods.airflow.objects import PYTHON
from codemods.core.edits import AddLines, Edit, Quote, Replace
from codemods.core.grouping import grouped
from codemods.core.spans import Site, Span, Symbol
from codemods.facts.pipeline import Spot
from codemods.facts.syntax import Definition
from codemods.model.graph import TaskNode
from codemods.model.project import Project
from codemods.rules.teardown.plan import spots_of

# The last calls on the way to a task. Code beside the first of them runs for each task that they lead to.
Reach = tuple[Site, ...]

_RESERVED = {"dag", "setup", "task", "teardown", *dir(builtins), *keyword.kwlist}


class Place(NamedTuple):
    spot: Spot
    reach: Reach
    scope: Definition


class Places:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._by_site = grouped(project.tasks, lambda task: task.fact.site)
        self._reached: dict[Reach, list[TaskNode]] = {}
        self._scopes: dict[tuple[str, Span], Definition] = {}
        self._new_names: dict[Site, str] = {}

    def reached(self, reach: Reach) -> list[TaskNode]:
        if reach not in self._reached:
            tasks = self._by_site[reach[-1]]
            self._reached[reach] = [task for task in tasks if task.route[-len(reach) :] == reach]
        return self._reached[reach]

    def after(self, task: TaskNode, wired: bool = True) -> Iterator[Place]:
        """The statements that code about a cleanup can follow. If `wired`, all upstream of it is by then."""
        for spot in spots_of(task):
            if spot.during or (wired and spot.upstream < len(task.upstream)):
                continue
            scope = self._scope(spot.path, spot.statement)
            calls = [i for i, site in enumerate(task.route) if self._scope(site.path, site.span) is scope]
            reach = task.route[calls[-1] :] if calls else ()
            if len(reach) == 1 or (reach and self._always_makes_it(task, reach)):
                yield Place(spot, reach, scope)

    def _scope(self, path: str, span: Span) -> Definition:
        if (path, span) not in self._scopes:
            definitions = self._project.files[path].definitions
            around = (
                each for each in definitions.values() if each.kind == "function" and each.span.holds(span)
            )
            self._scopes[path, span] = max(around, key=lambda each: each.span, default=definitions[""])
        return self._scopes[path, span]

    def untraced_factory(self, task: TaskNode) -> Definition | None:
        """A function that adds the task to its DAG, and that may have callers which no trace followed."""
        for site in () if task.trace.orphan_of else reversed(task.route):
            scope = self._scope(site.path, site.span)
            if not is_factory(site.path, scope, task):
                return None
            if not self._project.is_fully_traced(Symbol(site.path, scope.key)):
                return scope
        return None

    @cached_property
    def _by_call(self) -> dict[Site, list[tuple[Site, TaskNode]]]:
        pairs = ((site, task) for task in self._project.tasks for site in task.fact.stack)
        return grouped(pairs, lambda pair: pair[0])

    def _always_makes_it(self, task: TaskNode, reach: Reach) -> bool:
        """Whether the first call of `reach` leads to such a task every time that it runs."""

        def run_of(each: TaskNode) -> tuple[int, Reach]:
            return id(each.trace), each.route[: each.route.index(reach[0])]

        runs = {run_of(each) for _, each in self._by_call[reach[0]]}
        return runs == set(map(run_of, self.reached(reach)))

    def variable(self, spot: Spot, task: TaskNode, cleanup: TaskNode) -> str | None:
        """The name that is sure to hold a task at one of the cleanup's spots."""
        if not (task.exists_with(cleanup) and _is_in_sight(task, spot.path, spot.statement)):
            return None
        names = [name for name, number in spot.variables.items() if task.siblings[number] is task]
        return min(names, key=lambda name: name != task.fact.placement.variable, default=None)

    def operator(self, spot: Spot | None, name: str, task: TaskNode) -> str:
        """The code for a task's operator, given its variable, which may be a new one."""
        is_output = name in spot.outputs if spot and name in spot.variables else task.is_taskflow
        return f"{name}.operator" if is_output else name

    def collection(self, spot: Spot, tasks: list[TaskNode]) -> str | None:
        """The name of a list that holds just these tasks."""
        siblings = tasks[0].siblings
        held = spot.collections.items()
        return next((name for name, numbers in held if {siblings[n] for n in numbers} == set(tasks)), None)

    def can_name(self, task: TaskNode, cleanup: TaskNode) -> bool:
        """Whether a task's call can be assigned to a new variable that the cleanup's statement sees."""
        fact, placement, seen_from = task.fact, task.fact.placement, cleanup.fact.placement.statement
        same_run = (fact.stack, fact.region) == (cleanup.fact.stack, cleanup.fact.region)
        in_order = placement.statement <= seen_from and _is_in_sight(task, cleanup.fact.site.path, seen_from)
        is_replaced = "python-task" in self._project.rules and fact.operator.startswith(PYTHON)
        is_free = placement.hoistable and not placement.variable
        return same_run and in_order and is_free and not (is_replaced or _would_be_renumbered(task))

    def new_name(self, task: TaskNode) -> str:
        site = task.fact.site
        if site not in self._new_names:
            short_id = task.fact.task_id.rpartition(".")[2]
            function = task.is_taskflow and task.fact.placement.looped and task.fact.function
            short_id = function.key.rpartition(".")[2] if function else short_id  # not that of one turn
            name = re.sub(r"\W+", "_", short_id, flags=re.ASCII).strip("_").lower()
            name = name if name.isidentifier() else "step"
            definitions = self._project.files[site.path].definitions.values()
            taken = {each for definition in definitions for each in definition.names} | _RESERVED
            taken |= {each for other, each in self._new_names.items() if other.path == site.path}
            while name in taken:
                name += "_task"
            self._new_names[site] = name
        return self._new_names[site]

    def naming(self, task: TaskNode, order: int) -> tuple[Edit, ...]:
        """Assign a task's call to its new name. The lowest `order` goes first."""
        path, span, statement = task.fact.site.path, task.fact.site.span, task.fact.placement.statement
        name, call = self.new_name(task), (Quote(span, up_to="transforms"),)
        if span == statement:
            return Replace(path, span.start, (f"{name} = ",)), Replace(path, span, call, breakable=True)
        return AddLines(path, statement, ((f"{name} = ", *call),), order=order), Replace(path, span, (name,))


def is_factory(path: str, scope: Definition, task: TaskNode) -> bool:
    """Whether a scope is a function that adds to a DAG which is declared outside it."""
    dag = task.dag.fact.site if task.dag else None
    declares_it = dag and dag.path == path and (scope.span.holds(dag.span) or dag.span in scope.decorators)
    return bool(scope.key) and not declares_it


def _would_be_renumbered(task: TaskNode) -> bool:
    """TaskFlow numbers repeated ids in the order of the calls, which moving one ahead may change."""
    fact, depth = task.fact, len(task.fact.stack)
    stems: dict[bool, set[str]] = {True: set(), False: set()}
    for each in task.siblings:
        if each.fact.stack[:depth] == fact.stack and fact.placement.statement.holds(each.route[depth].span):
            stems[fact.site.span.holds(each.route[depth].span)].add(re.sub(r"__\d+\b", "", each.fact.task_id))
    return not stems[True].isdisjoint(stems[False])


def _is_in_sight(task: TaskNode, path: str, statement: Span) -> bool:
    """False if the task is made in a branch or loop that the statement is not in."""
    block = task.fact.placement.block
    return block is None or task.fact.site.path != path or block.holds(statement)


def as_operand(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"[{', '.join(names)}]"
