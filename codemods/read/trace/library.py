"""The built-ins and standard library calls that DAG files use to assemble their arguments."""

import itertools
from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any

from msgspec.structs import replace

from codemods.facts.pipeline import DURATIONS
from codemods.facts.syntax import MUTATORS
from codemods.read.trace import doubt, file_names, operations
from codemods.read.trace.code import Class, Closure, Instance, Invocation, Native, Wrapped
from codemods.read.trace.containers import Entry, Made, Seq, Table
from codemods.read.trace.operations import MAX_ITEMS, attempt, entry_of, field, fill, iterate
from codemods.read.trace.run import DagState, GroupState, Run, TaskState
from codemods.read.trace.values import (
    MISSING,
    External,
    OneOf,
    Opaque,
    When,
    as_string,
    either,
    is_constant,
    text,
)

_KEEP_HOLES = {"lower", "upper", "strip", "lstrip", "rstrip", "replace", "title", "capitalize"}
_SEQUENCES = {"builtins.list": list, "builtins.tuple": tuple, "builtins.set": set, "builtins.frozenset": set}
_TYPES = {"builtins.str": str, "builtins.int": int, "builtins.bool": bool, "builtins.float": float}


def string_method(run: Run, value: str, name: str, call: Invocation) -> Any:
    arguments = call.arguments
    operations.note_read(run, run.seq([*arguments, call.keywords]))
    if name == "format" and not call.unpacked:
        keywords = {str(key): field(entry.value) for key, entry in call.keywords.entries.items()}
        return fill(value, lambda: str.format(value, *map(field, arguments), **keywords), [call.unknown()])
    if name == "join" and arguments:
        items, is_open = iterate(run, arguments[0])
        if not is_open:
            return operations.plain(str.join(value, map(as_string, items)), [value, *items])
    elif _is_computable(value, name, call):
        try:
            result = getattr(str, name)(value, *arguments)
        except (ArithmeticError, TypeError, ValueError, LookupError):
            return call.unknown(value)
        if isinstance(result, list | tuple):
            return run.seq([text(part, [value]) for part in result], kind=type(result))
        return operations.plain(result, [value, *arguments])
    return call.unknown(value)


def _is_computable(value: str, method: str, call: Invocation) -> bool:
    """Whether a string's method can simply be called: all is known, and the result cannot be huge."""
    if call.keywords.entries or not (hasattr(str, method) and all(map(is_constant, call.arguments))):
        return False
    sizes = [len(each) * len(value) if isinstance(each, str) else each for each in call.arguments]
    is_modest = all(size < operations.MAX_TEXT * 10 for size in sizes if isinstance(size, int))
    return is_modest and (is_constant(value) or method in _KEEP_HOLES)


def sequence_method(run: Run, sequence: Seq, name: str, call: Invocation) -> Any:
    if name == "copy":
        return run.seq(list(sequence.items), sequence.open, sequence.kind)
    if name not in MUTATORS:
        return call.unknown(sequence)
    if name in ("append", "add", "extend", "update"):
        for argument in call.arguments:
            items, is_open = iterate(run, argument) if name in ("extend", "update") else ([argument], False)
            room = max(MAX_ITEMS - len(sequence.items), 0)
            for each in items if len(items) <= room else [*items[:room], Opaque(*items[room:])]:
                operations.append(run, sequence, each)
            run.changing(sequence).open |= is_open or len(items) > room or call.unpacked
        return None
    items = run.changing(sequence).items
    if name in ("insert", "sort", "reverse"):
        sequence.open = True
        items += call.arguments[1:]
    elif name in ("pop", "remove", "discard", "clear"):
        sequence.shuffle()
    else:
        doubt.blur(run, sequence)
    return operations.one_of(items) if name == "pop" else None


def table_method(run: Run, table: Table, name: str, call: Invocation) -> Any:
    key = call.given(0, "")
    if name == "get":
        return entry_of(run, table, key, call.given(1, "default"))
    if name == "copy":
        return copied(run, table)
    if name in ("keys", "values", "items"):
        keys, is_open = iterate(run, table)
        values = [entry.value for entry in table.entries.values()] + [Opaque(*table.rest)]
        pairs = [run.seq([k, v], kind=tuple) for k, v in zip(keys, values, strict=False)]
        return run.seq(keys if name == "keys" else pairs if name == "items" else values[: len(keys)], is_open)
    certain = run.is_certain_for(table.region)
    run.changing(table)
    if name == "update":
        table.merge(_dict(run, call), certain)
        return None
    if name == "setdefault":
        default = call.given(1, "")
        value = entry_of(run, table, key, default)
        if not is_constant(key):
            # It replaces no value that is surely there.
            added = run.table()
            operations.store(added, key, Entry(default, None, certain))
            table.join(added)
        elif not (key in table.entries and table.entries[key].certain):
            table.put(key, Entry(value, None, certain))
        return value
    if name == "pop":
        value = entry_of(run, table, key, call.given(1, "", MISSING))
        forget(run, table, key)
        return value
    doubt.blur(run, table)
    return call.unknown(table)


def forget(run: Run, table: Table, key: Any) -> None:
    """`del table[key]`."""
    entries = run.changing(table).entries
    for name in [key] if is_constant(key) else list(entries):
        if name in entries:
            run.read(entries[name])
            entries[name] = replace(entries[name], certain=False)
            if is_constant(key) and run.is_certain_for(table.region):
                del entries[name]


def copied(run: Run, value: Any, deep: bool = False) -> Any:
    if type(value) is OneOf:
        return OneOf(tuple(copied(run, option, deep) for option in value.options))
    if type(value) is Seq:
        return run.seq(
            [copied(run, each, deep) if deep else each for each in value.items], value.open, value.kind
        )
    if type(value) is not Table:
        return Opaque(value) if type(value) in (Instance, TaskState, DagState, GroupState) else value
    table = run.table()
    table.merge(value)
    table.inlets = value.inlets
    if deep:
        table.entries = {
            key: replace(e, value=copied(run, e.value, deep)) for key, e in table.entries.items()
        }
    return table


def _dict(run: Run, call: Invocation) -> Table:
    table = run.table()
    for source in call.arguments:
        if type(source) is Seq:
            for pair in source.items:
                is_pair = type(pair) is Seq and len(pair.items) == 2 and not pair.open
                key, value = pair.items if is_pair else (Opaque(), pair)
                operations.store(table, key, Entry(value, None, not source.open))
        else:
            table.merge(source)
    table.merge(call.keywords)
    return table


def _default_dict(run: Run, call: Invocation) -> Any:
    factory = call.given(0, "")
    if type(factory) is not External or factory.dotted not in ("builtins.dict", "builtins.list"):
        return call.unknown()
    table = run.table()
    vars(table)["factory"] = factory.dotted
    return table


def _range(run: Run, call: Invocation) -> Any:
    if call.arguments and all(type(each) is int for each in call.arguments) and call.arguments[2:] != [0]:
        numbers = range(*call.arguments[:3])[: MAX_ITEMS + 1]
        if len(numbers) <= MAX_ITEMS:
            return run.seq(list(numbers))
    return Opaque()


def _tuples(run: Run, call: Invocation, combine: Callable[..., Any]) -> Any:
    """`zip` or `itertools.product`."""
    columns = [iterate(run, each) for each in call.arguments]
    if call.unpacked or "repeat" in call.keywords.entries:
        return call.unknown()
    if any(is_open for _, is_open in columns):
        return run.seq([run.seq([either(*items) for items, _ in columns], kind=tuple)], open=True)
    rows = list(itertools.islice(combine(*(items for items, _ in columns)), MAX_ITEMS))
    return run.seq([run.seq(list(row), kind=tuple) for row in rows], len(rows) == MAX_ITEMS)


def _enumerate(run: Run, call: Invocation) -> Any:
    (items, is_open), start = iterate(run, call.given(0, "iterable")), call.given(1, "start", 0)
    known = type(start) is int and not is_open
    return run.seq(
        [run.seq([start + i if known else Opaque(), v], kind=tuple) for i, v in enumerate(items)], is_open
    )


def _sorted(run: Run, call: Invocation) -> Any:
    items, is_open = iterate(run, call.given(0, ""))
    sortable = {type(each) for each in items} in ({str}, {int}) and not call.keywords.entries
    return run.seq(sorted(items) if sortable else items, is_open or not sortable)


def _length(run: Run, call: Invocation) -> Any:
    value = call.given(0, "")
    if type(value) not in (Seq, Table):
        return attempt(len, value)
    items, is_open = iterate(run, value)
    return Opaque() if is_open else len(items)


def is_instance(value: Any, kind: Any) -> bool | None:
    if type(kind) is Seq or type(value) is OneOf:
        many_kinds = type(kind) is Seq
        pairs = (
            itertools.product([value], kind.items) if many_kinds else itertools.product(value.options, [kind])
        )
        results = set(itertools.starmap(is_instance, pairs))
        return True if many_kinds and True in results else results.pop() if len(results) == 1 else None
    is_foreign = type(value) is Made and not value.dotted.startswith(("airflow.", *DURATIONS))
    if type(value) in (Opaque, External) or is_foreign or type(kind) not in (Class, External):
        return None
    if type(kind) is Class:
        return type(value) is Instance and kind in value.of.lineage
    name = kind.dotted
    if type(value) is Instance:
        return None
    if name in _TYPES:
        return isinstance(value, _TYPES[name])
    if name in _SEQUENCES:
        return type(value) is Seq and value.kind is _SEQUENCES[name]
    if name == "builtins.dict":
        return type(value) is Table
    if name == "datetime.datetime":
        return type(value) is When
    if type(value) is Made and value.dotted == name:
        return True
    is_plain = value is None or (is_constant(value) and name.startswith(("datetime.", "airflow.")))
    return False if is_plain else None


def _is_instance(run: Run, call: Invocation) -> Any:
    known = is_instance(call.given(0, ""), call.given(1, ""))
    return Opaque() if known is None else known


def _marking(kind: str) -> Callable[[Run, Invocation], Any]:
    def mark(run: Run, call: Invocation) -> Any:
        function = call.given(0, "")
        if type(function) is Closure:
            function = copy(function)  # it may be an imported one, which other files see too
            function.kind = kind
        return function

    return mark


def _wraps(run: Run, call: Invocation) -> Any:
    def decorate(inner: Invocation) -> Any:
        wrapper = inner.given(0, "")
        if type(wrapper) is Closure:
            wrapper.wraps = call.given(0, "wrapped")
        return wrapper

    return Native(decorate)


def _join_path(run: Run, call: Invocation) -> Any:
    return text("/".join(map(as_string, call.arguments)), call.arguments)


def _string(run: Run, call: Invocation) -> Any:
    operations.note_read(run, value := call.given(0, "", ""))
    return text(as_string(value), call.arguments)


def _collect(kind: type, run: Run, call: Invocation) -> Seq:
    items, is_open = iterate(run, call.arguments[0]) if call.arguments else ([], False)
    return run.seq(items, is_open, kind)


def _first(run: Run, call: Invocation) -> Any:
    return call.given(0, "")


FUNCTIONS: dict[str, Callable[[Run, Invocation], Any]] = {
    **{name: partial(_collect, kind) for name, kind in _SEQUENCES.items()},
    "builtins.dict": _dict,
    "collections.OrderedDict": _dict,
    "collections.defaultdict": _default_dict,
    "builtins.range": _range,
    "builtins.zip": lambda run, call: _tuples(run, call, zip),
    "itertools.product": lambda run, call: _tuples(run, call, itertools.product),
    "builtins.enumerate": _enumerate,
    "builtins.sorted": _sorted,
    "builtins.len": _length,
    "builtins.str": _string,
    "builtins.int": lambda run, call: attempt(int, *call.arguments),
    "builtins.isinstance": _is_instance,
    "builtins.print": lambda run, call: None,
    "builtins.staticmethod": _marking("staticmethod"),
    "builtins.classmethod": _marking("classmethod"),
    "builtins.property": _marking("property"),
    "functools.cached_property": _marking("property"),
    "functools.wraps": _wraps,
    "functools.partial": lambda run, call: Wrapped(
        call.given(0, ""), "partial", (*call.arguments[1:],), call.keywords
    ),
    "copy.copy": lambda run, call: copied(run, call.given(0, "x")),
    "copy.deepcopy": lambda run, call: copied(run, call.given(0, "x"), deep=True),
    "dataclasses.field": lambda run, call: Made("dataclasses.field", [], call.keywords),
    "os.path.join": _join_path,
    **file_names.FUNCTIONS,
    "typing.cast": lambda run, call: call.given(1, "val"),
    **dict.fromkeys(
        ("abc.abstractmethod", "typing.final", "airflow.utils.decorators.apply_defaults"), _first
    ),
}
