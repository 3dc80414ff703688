"""Giving up what is known of a value that code which the trace cannot follow may have changed."""

import ast
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from codemods.core.spans import Symbol
from codemods.read.python.effects import changed_variables
from codemods.read.trace.code import Bound, Class, Closure, Frame, Instance, Wrapped
from codemods.read.trace.containers import HOLDERS, Made, Mutable, Openers, Seq, Table, is_unknown, reachable
from codemods.read.trace.run import DagState, GroupState, OutputRef, Run, Slots, TaskState, slots_of
from codemods.read.trace.values import (
    CONSTANTS,
    MISSING,
    Lazy,
    Namespace,
    OneOf,
    Opaque,
    Text,
    When,
    Zone,
    either,
    options,
)

_DATA = {*CONSTANTS, Text, Seq, Table, Made, When, Zone, OneOf, Instance}
_GRAPH = (TaskState, OutputRef, GroupState, DagState)
# For each kind of value, what code that holds one can reach and change. A string holds only copies.
ALIASES: Openers = {kind: opener for kind, opener in HOLDERS.items() if kind is not Text} | {
    Instance: lambda instance: (instance.unknown, *instance.attributes.values()),
    Bound: lambda method: (method.function, method.receiver),
    Wrapped: lambda wrapped: (wrapped.function, *wrapped.arguments, wrapped.keywords),
}


def is_in_graph(value: Any) -> bool:
    return type(getattr(value, "core", value)) in _GRAPH


def doubted(value: Any) -> Any:
    """`value`, or anything else. Code, DAGs and tasks are taken not to be swapped behind a file's back."""
    if type(value) is Lazy:
        return replace(value, is_doubted=True)
    is_data = type(value) in _DATA and not is_in_graph(value) and not is_unknown(value)
    return either(value, Opaque()) if is_data else value


def expose(run: Run, value: Any) -> None:
    """Unknown code has got hold of `value`. It may change all that is in it, and call any function there."""
    for each in reachable([value], ALIASES):
        kind = type(each)
        if kind is Table or kind is Seq or kind is Instance or kind is Class:
            blur(run, each)
        elif kind is Closure:
            _allow_for_calls(run, each)


def blur(run: Run, value: Mutable) -> None:
    """Any part of `value` may have been replaced or removed, and any other added."""
    if type(value) is Table:
        run.read_tables.add(value)
        if not value.open or any(entry.certain for entry in value.entries.values()):
            run.changing(value).blur(Opaque(), may_lose_keys=True)
    elif type(value) is Seq:
        if value.kind is not tuple and not (value.open and value.items and type(value.items[-1]) is Opaque):
            run.changing(value).shuffle()
            value.items.append(Opaque())
    elif type(value) is Frame:
        run.changing(value).may_hold_more = True
        for name, each in value.variables.items():
            value.bind(name, doubted(each))
    elif isinstance(value, Instance | Class) and not value.is_blurred and not value.is_enum:
        run.changing(value).is_blurred = True


def _allow_for_calls(run: Run, function: Closure) -> None:
    if function in run.exposed:
        return
    run.exposed.add(function)
    run.skipped.add(Symbol(function.frame.module.path, function.scope.key))
    frame: Frame | None = function.frame
    changed = changed_variables(function.frame.module, function.scope)
    while frame and changed:
        for name in sorted(name for owner, name in changed if owner is frame.scope):
            if (value := frame.variables.get(name, MISSING)) is not MISSING:
                expose(run, value)
                run.changing(frame).bind(name, doubted(value))
        frame = frame.parent
    run.exposed.remove(function)


def builds_tasks(value: Any) -> bool:
    """Whether `value` is a function that makes or wires tasks, going by its text."""
    return type(value) is Closure and value.frame.module.once(_mentions_tasks, value.node)


def _mentions_tasks(function: ast.AST) -> bool:
    return any(
        type(node) in (ast.RShift, ast.LShift) or (type(node) is ast.keyword and node.arg == "task_id")
        for node in ast.walk(function)
    )


def _holds_only_tasks(value: Any) -> bool:
    parts = reachable([value], {Seq: HOLDERS[Seq], OneOf: HOLDERS[OneOf]})
    return all(part is None or type(part) in (Seq, OneOf, Namespace) or is_in_graph(part) for part in parts)


def widened(new: Any) -> Any:
    """What a place may hold if the code that put `new` there can run any number of times.

    A task stands for all that the same code makes, so a place that takes only tasks stays known.
    """
    return new if is_unknown(new) or _holds_only_tasks(new) else either(new, Opaque(new))


def changed_places(before: Slots, after: Slots, names: Iterable[Any]) -> list[Any]:
    """Those of `names` that have gained a value which the one before does not cover."""

    def has_grown(name: Any) -> bool:
        old, new = before.get(name, MISSING), after.get(name, MISSING)
        if new is old or new is MISSING or is_unknown(old):
            return False
        return old is MISSING or len(options(either(old, new))) != len(options(old))

    return list(filter(has_grown, names))


def widen(run: Run, value: Mutable, before: Slots) -> bool:
    """Widen the parts of `value` that have changed. True if code that reads it could now do more."""
    after = slots_of(value)
    if type(value) is Seq:
        added = value.items[len(before) - 1 :]
        value.open = True
        if not any(map(is_unknown, value.items)) and before[None] and not _holds_only_tasks(value):
            value.items.append(Opaque(*added))
            return True
        return not before[None]
    places = changed_places(before, after, after.keys() - {None})
    for name in places:
        new = widened(after[name])
        if type(value) is Table:
            value.entries[name] = replace(value.entries[name], value=new, certain=False)
        else:
            vars(value)["variables" if type(value) is Frame else "attributes"][name] = new
    return before.get(None) != after.get(None) or any(not _holds_only_tasks(after[name]) for name in places)


def leave_half_done(value: Mutable, before: Slots) -> None:
    """Allow for what `value` has lost since `before`, had the code that changed it stopped part-way."""
    if type(value) is Seq:
        value.items += (
            OneOf((each,)) for key, each in before.items() if key is not None and each not in value.items
        )
    elif type(value) is Table and before[None] != slots_of(value)[None]:
        value.blur(Opaque(), may_lose_keys=True)
