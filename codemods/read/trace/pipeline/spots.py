"""Noting what is in scope around the statements that make or wire a task with a trigger rule of its own."""

import ast
from typing import Any

from msgspec.structs import replace

from codemods.read.trace.code import Frame
from codemods.read.trace.run import Run, SpotState, TaskState
from codemods.read.trace.values import is_constant


def start(run: Run, task: TaskState) -> None:
    """As a task is made, before its arguments are wired."""
    if (rule := task.arguments.value("trigger_rule")) is not None and is_constant(rule):
        task.made_in = {frame: frame.statement for frame in run.frames if frame.statement}
        run.awaiting_spot.append(task)


def note_made(task: TaskState, frame: Frame) -> None:
    if task.made_in and frame.statement:
        spot = SpotState(frame, frame.statement, True, _visible(frame), len(task.upstream), task.group, None)
        task.spots.append(spot)


def note_assignment(run: Run, task: TaskState, target: ast.Attribute, value: Any, frame: Frame) -> None:
    """`x = Operator(...)`, then `x.trigger_rule = ...`, is as good as giving the argument."""
    module = frame.module
    is_new = target.attr == "trigger_rule" and value != task.arguments.value(target.attr)
    if not (is_new and is_constant(value)) or task.site[0] is not module or target.attr in task.assigned:
        return
    made, statement = module.statement(task.site[1]), module.parents[target]
    match made, statement:
        case ast.Assign([ast.Name(name)]), ast.Assign([ast.Attribute(ast.Name(same))]) if name == same:
            if module.parents[made] is module.parents[statement] and task.region == run.region:
                task.made_in, task.rule_statement, task.spots = {frame: made}, module.span(statement), []
                run.awaiting_spot.append(task)


def note_upstream(run: Run, task: TaskState) -> None:
    """Something is wired ahead of a task."""
    if task.made_in:
        run.awaiting_spot.append(task)


def note_downstream(run: Run, task: TaskState) -> None:
    """Something is wired after a task, perhaps as the end of its group."""
    group = task.group if task.made_in else None
    while group and not group.followed:
        group = group.parent
    if group:
        task.spots = [replace(spot, precedes_group_wiring=True) for spot in task.spots]
        run.awaiting_spot.append(task)


def note_statement(run: Run, statement: ast.stmt, frame: Frame, since: int) -> None:
    """After a statement, for the tasks that it has added to `run.awaiting_spot`."""
    module = frame.module

    def block_of(node: ast.AST) -> object:
        while isinstance(parent := module.parents[node], ast.With):
            node = parent
        return parent, node in getattr(parent, "body", ())

    for task in dict.fromkeys(run.awaiting_spot[since:]):
        made = task.made_in.get(frame)
        if made and block_of(made) == block_of(statement) and not isinstance(statement, ast.Return):
            operand = task.operand if task.operand and module.parents.get(task.operand) else None
            group = run.open_groups[-1] if run.open_groups else None
            task.spots.append(
                SpotState(frame, statement, False, _visible(frame), len(task.upstream), group, operand)
            )


def _visible(frame: Frame) -> dict[str, Any]:
    """The variables that code in `frame` can name."""
    outer = _visible(frame.parent) if frame.parent else {}
    return {
        name: value for name, value in outer.items() if name not in frame.scope.bindings
    } | frame.variables
