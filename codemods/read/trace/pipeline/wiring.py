"""Edges between tasks."""

import ast
from collections.abc import Callable
from itertools import pairwise
from operator import attrgetter
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from codemods.read.python.module import Module
from codemods.read.trace.code import Instance, Invocation
from codemods.read.trace.containers import CONTAINERS, HOLDERS, Made, Openers, Seq, Table, members, reachable
from codemods.read.trace.operations import iterate
from codemods.read.trace.pipeline import spots
from codemods.read.trace.run import DagState, GroupState, OutputRef, Run, TaskState
from codemods.read.trace.values import Combined, OneOf, Opaque, Text


class IdOf(Struct, frozen=True):
    """Carried by a string that a task's id went into."""

    task: TaskState


class Label:
    def __init__(self) -> None:
        self.sides: dict[bool, list[Any]] = {True: [], False: []}  # by whether they are downstream of it


def adopt(task: TaskState, dag: DagState) -> None:
    if task.task_id not in dag.ids or task not in dag.tasks:
        task.dag = dag
        dag.tasks.append(task)
        dag.ids.add(task.task_id)


def ends_of(holder: GroupState | DagState, last: bool) -> list[TaskState]:
    """The roots or the leaves. For a group, teardowns give way to the work before them."""
    inside = set(holder.tasks)
    found = [task for task in holder.tasks if inside.isdisjoint(task.downstream if last else task.upstream)]
    if not last or type(holder) is DagState:
        return found
    leaves = [task for task in found if task.role != "teardown"]
    teardowns = [task for task in found if task.role == "teardown"]
    for teardown in teardowns:
        for task in filter(inside.__contains__, teardown.upstream):
            if task.role == "teardown":
                teardowns += [task] if task not in teardowns else []
            elif task.role != "setup" and all(
                t.role == "teardown" or t not in inside for t in task.downstream
            ):
                leaves.append(task)
    return leaves


def tasks_in(value: Any, last: bool) -> tuple[list[tuple[TaskState, bool]], bool]:
    """The tasks that an operand stands for, each with whether it is sure, and whether there may be others."""
    if type(value) is Instance and value.core is not None:
        value = value.core
    kind = type(value)
    if kind is TaskState or kind is OutputRef:
        return [(value.task if kind is OutputRef else value, True)], False
    if kind is GroupState:
        value.followed |= last
        inside = set(value.tasks)
        sure = len({task.region for task in inside}) <= 1 and not any(
            task.escaped or any(each in inside and not certain for each, certain in task.upstream.items())
            for task in inside
        )
        return [(task, sure) for task in (ends_of(value, last) if sure else value.tasks)], False
    if kind in (Seq, OneOf, Combined):
        parts = [tasks_in(each, last) for each in members(value)]
        found = [(task, sure and kind is not OneOf) for tasks, _ in parts for task, sure in tasks]
        return found, any(unknown for _, unknown in parts)
    if value is not None:
        lose_track(value)
    return [], value is not None


def connect(run: Run, upstream: Any, downstream: Any) -> None:
    sources, unknown_source = tasks_in(upstream, True)
    targets, unknown_target = tasks_in(downstream, False)
    for source, _ in sources:
        source.escaped |= unknown_target
        spots.note_downstream(run, source)
    for target, sure_target in targets:
        target.escaped |= unknown_source
        for source, sure_source in sources:
            needed = run.is_certain_for(source.region) or run.is_certain_for(target.region)
            _add_edge(run, source, target, needed and sure_source and sure_target)


def _core(value: Any) -> Any:
    """The task or group behind an XComArg or an instance of the project's own class."""
    return value.task if type(value) is OutputRef else getattr(value, "core", value)


def _group_of(value: Any) -> GroupState | None:
    """The group that a task, an XComArg or a group is directly in."""
    value = _core(value)
    return value.group if type(value) is TaskState else value.parent if type(value) is GroupState else None


def _add_edge(run: Run, source: TaskState, target: TaskState, certain: bool) -> None:
    run.step()
    if source is not target:
        source.downstream[target] = target.upstream[source] = certain or target.upstream.get(source, False)
    dag = source.dag or target.dag
    for task in (source, target):
        if dag and not task.dag:
            adopt(task, dag)
            task.assigned.append("dag")
    spots.note_upstream(run, target)


def shift(
    run: Run,
    left: Any,
    right: Any,
    rightwards: bool,
    module: Module | None = None,
    node: ast.expr | None = None,
) -> None:
    """`left >> right`, or `left << right` if not `rightwards`."""
    for label, other, is_downstream in ((left, right, rightwards), (right, left, not rightwards)):
        if type(label) is Label:
            _wire_label(run, label, other, is_downstream)
            return
    source, target = _core(left), _core(right)
    if rightwards and type(source) is TaskState and type(target) is TaskState:
        ends_statement = module and node and type(module.parents[node]) is ast.Expr
        if ends_statement and source not in target.upstream:
            target.operand = getattr(node, "right", None)
    connect(run, *((left, right) if rightwards else (right, left)))


def _wire_label(run: Run, label: Label, other: Any, is_downstream: bool) -> None:
    """Where a label crosses the border of a group, Airflow wires the whole group on its far side."""
    near = list(other.items) if type(other) is Seq else [other]
    label.sides[is_downstream] += near
    crosses = len({_group_of(each) for side in label.sides.values() for each in side}) > 1
    for far in label.sides[not is_downstream]:
        end = (crosses and _group_of(far)) or far
        connect(run, *((end, other) if is_downstream else (other, end)))


def wire_arguments(run: Run, task: TaskState, arguments: Table) -> None:
    """A task depends on each XComArg among the arguments."""
    values = reachable((each.value for each in arguments.entries.values()), CONTAINERS)
    outputs = [value for value in reversed(values) if type(value) is OutputRef]
    choices = (value for value in values if type(value) is OneOf)
    maybe = set(map(id, reachable(choices, CONTAINERS))) if outputs else ()
    for output in outputs:
        _add_edge(run, output.task, task, id(output) not in maybe)


_WAYS_OUT: Openers = {kind: opener for kind, opener in HOLDERS.items() if kind is not Text} | {
    Instance: lambda instance: (instance.core, *instance.attributes.values()),
    GroupState: attrgetter("tasks"),
    OutputRef: lambda output: (output.task,),
}
_TRACKED = {TaskState, GroupState, DagState}


def lose_track(value: Any, whole_dag: bool = False) -> None:
    """`value` has gone to code that the trace cannot follow, which may wire any task in it."""
    for each in [each for each in reachable([value], _WAYS_OUT) if type(each) in _TRACKED]:
        if type(each) is TaskState:
            each.escaped = each.handled = True
        if type(each) is DagState:
            each.escaped |= whole_dag or type(value) is not Made
        elif whole_dag and each.dag:
            each.dag.escaped = True


def _chain(run: Run, call: Invocation, linear: bool) -> None:
    if call.unpacked:
        # The order is unknown, so any may come before any other; only their own order is certain.
        region = run.region
        run.enter_region()
        _chain(run, replace(call, unpacked=False), linear)
        run.region = region
        if any(type(each) is Opaque for each in call.arguments):
            lose_track(call.unknown())
        return
    for first, second in pairwise(call.arguments):
        if not linear and type(first) is Seq and type(second) is Seq and not (first.open or second.open):
            for pair in zip(first.items, second.items, strict=False):
                shift(run, *pair, True)
        elif not linear and type(first) is Seq and type(second) is Seq:
            connect(run, OneOf((first,)), second)
        else:
            for source in iterate(run, first)[0] if type(first) is Seq else [first]:
                for target in iterate(run, second)[0] if type(second) is Seq else [second]:
                    shift(run, source, target, True)


FUNCTIONS: dict[str, Callable[[Run, Invocation], Any]] = {
    "airflow.sdk.chain": lambda run, call: _chain(run, call, linear=False),
    "airflow.sdk.chain_linear": lambda run, call: _chain(run, call, linear=True),
    "airflow.sdk.cross_downstream": lambda run, call: connect(
        run, call.given(0, "from_tasks"), call.given(1, "to_tasks")
    ),
    "airflow.sdk.Label": lambda run, call: Label(),
    "airflow.sdk.EdgeModifier": lambda run, call: Label(),
    "airflow.sdk.XComArg": lambda run, call: (
        OutputRef(task) if type(task := call.given(0, "operator")) is TaskState else call.unknown()
    ),
}
