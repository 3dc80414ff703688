"""The values that are code: modules, functions, classes and their instances, and calls."""

import ast
from collections.abc import Callable
from functools import cached_property
from typing import Any

from msgspec import Struct

from codemods.facts.pipeline import FIRST_HOLE
from codemods.read.python.module import Function, Module, Scope
from codemods.read.trace.containers import CONTAINERS, Made, Mutable, Place, Region, Seq, Table
from codemods.read.trace.values import CONSTANTS, MISSING, External, OneOf, Opaque, Text, either


class Frame(Mutable):
    def __init__(self, owner: object, module: Module, scope: Scope, parent: "Frame | None") -> None:
        self.owner, self.region = owner, ()
        self.module, self.scope, self.parent = module, scope, parent
        self.variables: dict[str, Any] = {}
        self.sources: dict[str, Place] = {}  # where the caller gives each parameter
        self.stars: list[str] = []
        self.may_hold_more = False  # unknown code may have bound further names
        self.returns: list[Any] = []
        self.yielded: Seq | None = None
        self.jumps: list[tuple[str, dict[str, Any]]] = []  # each possible break or continue, with its state
        self.statement: ast.stmt | None = None
        self.method: tuple[Class, Any] | None = None  # for super()
        self.history: list[tuple[str, Any]] | None = None  # each assignment within a `try`

    def bind(self, name: str, value: Any) -> None:
        self.variables[name] = value
        self.sources.pop(name, None)
        if self.history is not None:
            self.history.append((name, value))


class Closure:
    def __init__(self, node: Function, frame: Frame, defaults: dict[str, Any]) -> None:
        self.node, self.frame, self.defaults = node, frame, defaults
        self.holder: Class | None = None
        self.wraps: Any = None  # set by functools.wraps
        self.kind = ""  # staticmethod, classmethod or property

    @property
    def scope(self) -> Scope:
        return self.frame.module.scopes[self.node]


class Bound(Struct, frozen=True):
    function: Closure
    receiver: Any


class Wrapped(Struct, frozen=True):
    """A function behind a decorator from outside the project, or behind `functools.partial`."""

    function: Any
    by: str
    arguments: tuple[Any, ...] = ()
    keywords: Table | None = None


class Native(Struct, frozen=True):
    """A method that the trace carries out itself."""

    run: Callable[["Invocation"], Any]


class Class(Mutable):
    is_blurred = False  # unknown code may have set any attribute

    def __init__(self, owner: object, node: ast.ClassDef, frame: Frame, bases: list[Any]) -> None:
        self.owner, self.region = owner, ()
        self.node, self.frame = node, frame
        self.attributes: dict[str, Any] = {}
        lineage = [each for base in bases for each in (base.lineage if type(base) is Class else [base])]
        # Each ancestor at its last place, which agrees with Python's order for ordinary hierarchies.
        self.lineage: list[Any] = [self, *(a for i, a in enumerate(lineage) if a not in lineage[i + 1 :])]

    def find(self, name: str, after: "Class | None" = None) -> Any:
        lineage = self.lineage
        if after and after in lineage:
            lineage = lineage[lineage.index(after) + 1 :]
        for ancestor in lineage:
            if type(ancestor) is Class and name in ancestor.attributes:
                return ancestor.attributes[name]
        return MISSING

    @cached_property
    def is_enum(self) -> bool:
        return any(type(base) is External and base.dotted.startswith("enum.") for base in self.lineage)

    @cached_property
    def fields(self) -> list[str]:
        """The annotated attributes, in the order that a dataclass takes them."""
        statements = (each for of in reversed(self.lineage) if type(of) is Class for each in of.node.body)
        targets = (each.target for each in statements if type(each) is ast.AnnAssign)
        return list(dict.fromkeys(target.id for target in targets if type(target) is ast.Name))

    @cached_property
    def outside_bases(self) -> list[Any]:
        plain = ("abc.", "typing.Generic", "typing.Protocol", "builtins.object")
        outside = [each for each in self.lineage if type(each) is not Class]
        return [each for each in outside if not (type(each) is External and each.dotted.startswith(plain))]


class Instance(Mutable):
    is_blurred = False  # unknown code may have set any attribute

    def __init__(self, owner: object, region: Region, of: Class) -> None:
        self.owner, self.region, self.of = owner, region, of
        self.attributes: dict[str, Any] = {}
        self.core: Any = None  # the DAG, task or group that it is
        self.made: Invocation | None = None
        self.unknown = Opaque()
        self.deferred_at = 0  # a serial number, while its __init__ has yet to run

    @property
    def is_enum(self) -> bool:
        return self.of.is_enum


class Super(Struct, frozen=True):
    after: Class
    receiver: Any


class Invocation(Struct, frozen=True):
    arguments: list[Any]
    keywords: Table
    unpacked: bool  # an unknown number of positional arguments
    frame: Frame
    node: ast.expr

    def given(self, position: int, keyword: str, default: Any = None) -> Any:
        if position < len(self.arguments) and not self.unpacked:
            return self.arguments[position]
        if entry := self.keywords.entries.get(keyword):
            otherwise = Opaque() if default is MISSING else default
            return entry.value if entry.certain else either(entry.value, otherwise)
        return Opaque(*self.arguments) if self.unpacked else Opaque() if self.keywords.open else default

    def unknown(self, *more: Any) -> Opaque:
        return Opaque(*more, *self.arguments, *CONTAINERS[Table](self.keywords))


def truth(value: Any) -> bool | None:
    kind = type(value)
    if kind in CONSTANTS:
        return bool(value)
    if kind is Text:
        return any(ord(character) < FIRST_HOLE for character in value) or (None if value else False)
    if kind is Seq:
        return None if value.open else bool(value.items)
    if kind is Table:
        known = any(entry.certain for entry in value.entries.values())
        return known or (None if value.open or value.entries else False)
    if kind is OneOf:
        truths = set(map(truth, value.options))
        return truths.pop() if len(truths) == 1 else None
    if kind is Instance and value.core is None:
        has_own = (value.of.find("__len__"), value.of.find("__bool__")) != (MISSING, MISSING)
        return None if has_own or value.of.outside_bases else True
    if kind is Made and not value.dotted.startswith(("airflow.", "kubernetes.", "pathlib.")):
        amounts = (*value.arguments, *(entry.value for entry in value.keywords.entries.values()))
        is_duration = value.dotted.lower().endswith(("delta", "duration"))
        return (is_duration and len(amounts) == 1 and truth(amounts[0])) or None
    return None if kind in (Opaque, External) else True
