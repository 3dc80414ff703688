"""Python's operators and containers, over known and unknown values."""

import ast
import operator
import re
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from codemods.facts.pipeline import DURATIONS
from codemods.read.python.module import is_storable
from codemods.read.trace.code import Class, Instance
from codemods.read.trace.containers import CONTAINERS, Entry, Made, Seq, Table, members, reachable
from codemods.read.trace.run import OutputRef, Run, TaskState
from codemods.read.trace.values import (
    MISSING,
    External,
    OneOf,
    Opaque,
    Text,
    When,
    as_string,
    either,
    is_constant,
    options,
    text,
)

MAX_ITEMS = 5_000
MAX_TEXT = 200_000

_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}
_SET_OPERATORS = {ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.Sub: operator.sub}
_ORDERINGS = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}
_WIDE_FIELD = re.compile(r"[%:][^%{}\s]{0,3}\d{5}|^\D{0,3}\d{5}")  # padding that would fill the memory


def attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    """Apply a pure function of the standard library, if every argument is known."""
    if all(map(is_constant, arguments)) and not (
        function is format and _WIDE_FIELD.search(str(arguments[1]))
    ):
        try:
            return plain(function(*arguments), arguments)
        except (ArithmeticError, LookupError, TypeError, ValueError, AttributeError):
            pass
    return Opaque(*arguments)


def plain(result: Any, sources: Any) -> Any:
    """A real result as a traced value."""
    if isinstance(result, str) and len(result) <= MAX_TEXT:
        return text(result, sources)
    return result if not isinstance(result, str) and is_storable(result) else Opaque(*sources)


def fill(template: str, method: Callable[[], str], sources: list[Any]) -> Any:
    """Format a string whose fields may be unknown."""
    try:
        is_huge = _WIDE_FIELD.search(template)
        return Opaque(template, *sources) if is_huge else plain(method(), [template, *sources])
    except (ArithmeticError, LookupError, TypeError, ValueError, AttributeError):
        return Opaque(template, *sources)


def field(value: Any) -> Any:
    return value if is_constant(value) else as_string(value)


def note_read(run: Run, value: Any) -> None:
    """The project's own code looks at all of `value`, so no dict in it can be edited unnoticed."""
    if type(value) in CONTAINERS:
        run.read_tables.update(each for each in reachable([value], CONTAINERS) if type(each) is Table)


def binary(run: Run, left: Any, op: ast.operator, right: Any) -> Any:
    kind = type(op)
    if type(left) is OneOf and len(left.options) <= 4:
        return either(*(binary(run, option, op, right) for option in left.options))
    if kind is ast.Add and (isinstance(left, str) or isinstance(right, str)):
        return plain(as_string(left) + as_string(right), (left, right))
    if kind is ast.Mod and isinstance(left, str):
        fields: Any = field(right)
        note_read(run, right)
        if type(right) is Table or (type(right) is Seq and right.open):
            return Opaque(left, right)
        if type(right) is Seq and right.kind is tuple:
            fields = tuple(map(field, right.items))
        return fill(left, lambda: str(left) % fields, [right])
    if kind is ast.Add and Seq in (type(left), type(right)):
        (first, first_open), (second, second_open) = iterate(run, left), iterate(run, right)
        if len(first) + len(second) <= MAX_ITEMS:
            sequence = left if type(left) is Seq else right
            return run.seq(first + second, first_open or second_open, sequence.kind)
    if kind in _SET_OPERATORS and _is_known_set(left) and _is_known_set(right):
        return run.seq(sorted(_SET_OPERATORS[kind](set(left.items), set(right.items)), key=repr), kind=set)
    if kind is ast.BitOr and Table in (type(left), type(right)):
        merged = run.table()
        merged.merge(left)
        merged.merge(right)
        return merged
    if kind in (ast.Add, ast.Sub) and (type(left) is When) != (type(right) is When):
        return left if type(left) is When else right if kind is ast.Add else Opaque()
    for made in (left, right):
        # Durations stay durations, and assets combine into asset conditions.
        if type(made) is Made and made.dotted.startswith("airflow.sdk.Asset"):
            return made
        if type(made) is Made and made.dotted in DURATIONS and kind is ast.Mult:
            return Made(made.dotted, [Opaque()], run.table())
    if type(left) is Made and type(right) is Made and left.dotted in DURATIONS and kind in (ast.Add, ast.Sub):
        return Made(left.dotted, [Opaque()], run.table())
    if kind in _ARITHMETIC and type(left) in (int, float) and type(right) in (int, float):
        return attempt(_ARITHMETIC[kind], left, right)
    return Opaque(left, right)


def _is_known_set(value: Any) -> bool:
    return type(value) is Seq and value.kind is set and not value.open and all(map(is_constant, value.items))


def compare(run: Run, left: Any, op: ast.cmpop, right: Any) -> bool | None:
    kind = type(op)
    if type(left) is OneOf:
        results = {compare(run, option, op, right) for option in left.options}
        return results.pop() if len(results) == 1 else None
    if kind in _ORDERINGS:
        result = attempt(_ORDERINGS[kind], left, right)
        return result if type(result) is bool else None
    if kind in (ast.In, ast.NotIn):
        for table in (each for each in options(right) if type(each) is Table):
            entry_of(run, table, left)
        known = _contains(right, left)
    else:
        known = _equal(left, right)
        if known and kind in (ast.Is, ast.IsNot) and type(left) is not type(right):
            known = None if isinstance(left, str) else False
    return None if known is None else known != (kind in (ast.NotIn, ast.NotEq, ast.IsNot))


def _equal(left: Any, right: Any) -> bool | None:
    if is_constant(left) and is_constant(right):
        return bool(left == right)
    kinds = {type(left), type(right)}
    if kinds & {Opaque, OneOf}:
        return None
    if left is right or (kinds == {External} and left.dotted == right.dotted):
        return True
    if left is None or right is None:
        return None if External in kinds else False
    identified = kinds <= {TaskState, Class} or (
        kinds == {Instance} and _is_member(left) and _is_member(right)
    )
    return False if identified else None


def _is_member(value: Instance) -> bool:
    return "_name_" in value.attributes


def _contains(container: Any, wanted: Any) -> bool | None:
    if type(container) is Table:
        key = _key(wanted)
        has_members = any(type(each) is Instance for each in container.entries)
        if container.entries and has_members != (type(key) is Instance):
            return None  # an enum's member may equal its value
        if key is not MISSING and key in container.entries:
            return container.entries[key].certain or None
        return None if container.open or (key is MISSING and container.entries) else False
    if type(container) is Seq:
        results = {_equal(wanted, member) for member in container.items}
        if True in results:
            return None if container.open else True
        return None if None in results else False
    result = attempt(operator.contains, container, wanted)
    return result if type(result) is bool else None


def _key(value: Any) -> Any:
    """`value` as a dict key, or MISSING if it is not known well enough."""
    if is_constant(value) or (type(value) is Instance and _is_member(value)):
        return value
    if type(value) is Seq and not value.open and all(map(is_constant, value.items)):
        return tuple(value.items)
    return MISSING


def store(table: Table, key: Any, entry: Entry) -> None:
    if type(key) is OneOf:
        for option in key.options:
            store(table, option, replace(entry, certain=False))
    elif (known := _key(key)) is MISSING:
        table.blur(entry.value, key if type(key) is Text else None)
    else:
        table.put(known, entry)


def entry_of(run: Run, table: Table, key: Any, default: Any = MISSING) -> Any:
    """`table.get(key, default)`, or `table[key]` if there is no default."""
    known = _key(key)
    if known is not MISSING and (entry := table.entries.get(known)):
        run.read(entry)
        return entry.value if entry.certain or default is MISSING else either(entry.value, default)
    is_absent = known is not MISSING and (table.open or _contains(table, key) is False)
    if not is_absent:
        run.read_tables.add(table)
    candidates = list(table.rest if is_absent else members(table))
    if table.open or (not candidates and default is MISSING):
        return Opaque(*candidates, default)
    return either(*candidates, *([] if default is MISSING else [default]))


def one_of(items: list[Any]) -> Any:
    """A member of an open sequence. Even the only one that is known may stand for several."""
    found = either(*items)
    return OneOf((found,)) if type(found) in (Seq, Table, Instance) else found


def item(run: Run, container: Any, key: Any) -> Any:
    kind = type(container)
    if kind is Table:
        factory = getattr(container, "factory", None)
        if factory and (is_there := _contains(container, key)) is not True:
            created = run.table() if factory == "builtins.dict" else run.seq([])
            is_sure = is_there is False and run.is_certain_for(container.region)
            store(run.changing(container), key, Entry(created, None, is_sure))
        return entry_of(run, container, key)
    if kind is Seq:
        if not container.open and type(key) is int and -len(container.items) <= key < len(container.items):
            return container.items[key]
        return one_of(container.items)
    if kind is OneOf:
        return either(*(item(run, option, key) for option in container.options))
    if kind is Opaque and is_constant(key):
        return container.part((key,))
    is_generic = kind is Class and not container.is_enum
    if kind is OutputRef or is_generic or (kind is External and container.dotted.startswith("typing.")):
        return container
    return attempt(operator.getitem, container, key)


def cut(run: Run, container: Any, bounds: list[Any]) -> Any:
    known = all(bound is None or type(bound) is int for bound in bounds) and bounds[2] != 0
    if type(container) is Seq:
        exact = known and not container.open
        part = run.seq(container.items[slice(*bounds)] if exact else container.items, kind=container.kind)
        if not exact:
            part.shuffle()
        return part
    return attempt(lambda value: value[slice(*bounds)], container) if known else Opaque(container)


def iterate(run: Run, value: Any) -> tuple[list[Any], bool]:
    """What a loop over `value` may see, and whether the order or number is unknown."""
    kind = type(value)
    if kind is Seq:
        if value.kind is not set:
            return list(value.items), value.open
        unique = {_key(i) if is_constant(i) else id(i): i for i in value.items}
        return list(unique.values()), value.open or len(unique) > 1
    if kind is Table:
        run.read_tables.add(value)
        keys = [run.seq(list(key), kind=tuple) if type(key) is tuple else key for key in value.entries]
        uncertain = value.open or not all(entry.certain for entry in value.entries.values())
        return keys + ([Opaque()] if value.open else []), uncertain
    if kind in (str, Text) and is_constant(value) and len(value) <= 100:
        return list(value), False
    if kind is OneOf:
        return [
            each for option in value.options if option is not None for each in iterate(run, option)[0]
        ], True
    if kind is Class and (
        found := [v for v in value.attributes.values() if type(v) is Instance and _is_member(v)]
    ):
        return found, False
    return [Opaque(value)], True


def append(run: Run, sequence: Seq, value: Any) -> None:
    run.changing(sequence).items.append(value)
    if not run.is_certain_for(sequence.region):
        sequence.open = True
        task = value.task if type(value) is OutputRef else getattr(value, "core", value)
        # A task that was made under the same conditions is in the list whenever it exists.
        if type(task) is TaskState and not run.is_certain_for(task.region):
            sequence.items[-1] = OneOf((value,))
