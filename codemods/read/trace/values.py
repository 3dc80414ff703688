"""The values that a trace computes with. Plain constants stand for themselves."""

import ast
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import count
from operator import attrgetter
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from codemods.facts.pipeline import FIRST_HOLE
from codemods.read.python.module import Function, Module, Scope

Region = tuple[int, ...]  # the unknown conditions and loops that code runs under
CONSTANTS = frozenset({str, int, float, bool, type(None), bytes})
MAX_OPTIONS = 16

_HOLES = re.compile(f"[{chr(FIRST_HOLE)}-{chr(0x10FFFF)}]+")
serial = count(1)


class Opaque:
    """An unknown value. It remembers what went into it, since a template or function may live on there."""

    __slots__ = ("carries", "identity", "parts")

    def __init__(self, *carries: Any) -> None:
        self.carries = carries
        self.identity = next(serial)
        self.parts: dict[Any, Opaque] | None = None

    def part(self, name: Any) -> "Opaque":
        """An attribute or item: the same unknown each time that it is read."""
        if self.parts is None:
            self.parts = {}
        if name not in self.parts:
            self.parts[name] = Opaque(self)
        return self.parts[name]


class Combined(Opaque):
    """An XComArg derived from others."""


class Text(str):
    """A string that is partly unknown, or that was made from a template or a task's output."""

    carries: list[Any]
    partial: bool


def text(value: str, sources: Iterable[Any]) -> str:
    """`value`, remembering which of `sources` went into it."""
    carries = [source for source in sources if type(source) not in CONSTANTS]
    if not carries:
        return value
    result = Text(value)
    result.carries = carries
    result.partial = not value.isascii() and max(value) >= chr(FIRST_HOLE)
    return result


def derived(*sources: Any) -> Opaque:
    """An unknown that was worked out from `sources`, and gives no way to change them."""
    return Opaque(text("", sources))


def fits(pattern: str, candidate: Any) -> bool:
    """Whether a partly known string may turn out to be `candidate`."""
    pieces = _HOLES.split(pattern)
    return isinstance(candidate, str) and bool(
        re.fullmatch("(?s:.*)".join(map(re.escape, pieces)), candidate)
    )


def as_string(value: Any) -> str:
    """What `str(value)` gives, with a hole for what is not known."""
    if is_constant(value) or type(value) is Text:
        return str(value)
    identity = value.identity if type(value) is Opaque else next(serial)
    return chr(FIRST_HOLE + identity % 0x1FFFE)


def is_constant(value: Any) -> bool:
    return type(value) in CONSTANTS or (type(value) is Text and not value.partial)


class TemplateMark(Struct, frozen=True):
    """Carried by every string that a Jinja literal went into."""

    module: Module
    node: ast.expr


class Place(Struct, frozen=True):
    """Where an argument or entry is written, or could be added."""

    module: Module
    holder: ast.expr
    position: int  # -1 if it is not there
    keyword: str
    node: ast.expr | None
    outer: "Place | None" = None
    is_overridable: bool = False  # unknown data may have replaced what is written here


class Entry(Struct, frozen=True):
    value: Any
    place: Place | None = None
    certain: bool = True  # false if the key may be absent


class Mutable:
    """Belongs to the run that made it. Another run's changes to it are undone afterwards."""

    owner: object
    region: Region
    changed_at = 0  # a serial number

    def is_made_after(self, moment: int) -> bool:
        """Whether it was made in a region that was entered after this serial number."""
        return bool(self.region) and self.region[-1] > moment


class Seq(Mutable):
    """A list, tuple or set. If open, its order and length are unknown, but `items` covers every member."""

    def __init__(self, owner: object, region: Region, items: list[Any], open: bool, kind: type) -> None:
        self.owner, self.region, self.items, self.open, self.kind = owner, region, items, open, kind

    def shuffle(self) -> None:
        """Any item may have moved or gone."""
        self.open = True
        self.items = [each if type(each) is OneOf else OneOf((each,)) for each in self.items]


class Table(Mutable):
    """A dict, or the keywords of a call. If open, it may have other keys, with the values in `rest`."""

    open = False
    rest: tuple[Any, ...] = ()
    display: tuple[Module, ast.expr] | None = None
    inlets: tuple[tuple[Module, ast.expr], ...] = ()  # calls whose keywords end up here

    def __init__(self, owner: object, region: Region) -> None:
        self.owner, self.region = owner, region
        self.entries: dict[Any, Entry] = {}

    def value(self, key: str, default: Any = None) -> Any:
        entry = self.entries.get(key)
        return default if entry is None else entry.value

    def merge(self, other: Any, certain: bool = True) -> None:
        """`self.update(other)`."""
        if type(other) is OneOf:
            keys = (
                {k for k, e in getattr(each, "entries", {}).items() if e.certain} for each in other.options
            )
            shared = set.intersection(*keys) if certain else set()
            for key in shared:
                self.entries[key] = other.options[0].entries[key]
            for option in other.options:
                self.merge(option, False)
        elif type(other) is Table:
            if certain and not self.entries and not self.open:
                self.entries.update(other.entries)
                self.open, self.rest = other.open, other.rest
                return
            given = dict(other.entries)
            if other.open:
                self.blur(Opaque(*other.rest))
            for key, entry in given.items():
                self.put(key, entry if certain else replace(entry, certain=False))
        elif other is not None:
            self.blur(Opaque(other))

    def join(self, other: Any) -> None:
        """Add `**other` to a call's keywords. One that is surely there stays, since a second would fail."""
        sure = {key: entry for key, entry in self.entries.items() if entry.certain}
        self.merge(other)
        self.entries.update(sure)

    def put(self, key: Any, entry: Entry) -> None:
        old = self.entries.get(key)
        if old and not entry.certain:
            place = old.place if old.place == entry.place else _overridable(old.place)
            entry = Entry(either(old.value, entry.value), place, old.certain)
        elif self.open and not entry.certain:
            entry = Entry(either(entry.value, Opaque(*self.rest)), _overridable(entry.place), False)
        self.entries[key] = entry

    def blur(self, value: Any, pattern: str | None = None, may_lose_keys: bool = False) -> None:
        """`value` may have been stored under any key, or under any that fits a partly known string."""
        self.open = True
        self.rest = (*self.rest, value) if len(self.rest) < MAX_OPTIONS else (Opaque(*self.rest), value)
        for key, old in self.entries.items():
            if pattern is None or fits(pattern, key):
                is_covered = type(value) is Opaque and not value.carries and _is_open_ended(old.value)
                merged = old.value if is_covered else either(old.value, value)
                self.entries[key] = Entry(merged, _overridable(old.place), old.certain and not may_lose_keys)


def _overridable(place: Place | None) -> Place | None:
    return place and replace(place, is_overridable=True)


def _is_open_ended(value: Any) -> bool:
    return any(type(option) is Opaque for option in options(value))


class OneOf(Struct, frozen=True):
    options: tuple[Any, ...]


class External(Struct, frozen=True):
    """A name from outside the project."""

    dotted: str  # canonical
    spelled: str


class Made:
    """An instance of a class from outside the project."""

    def __init__(self, dotted: str, arguments: list[Any], keywords: Table) -> None:
        self.dotted, self.arguments, self.keywords = dotted, arguments, keywords
        self.unknown = Opaque(*arguments, keywords)


class When(Struct, frozen=True):
    zone: str | None  # as in `Moment`


class Zone(Struct, frozen=True):
    name: str | None


class Lazy(Struct, frozen=True):
    """An import, followed only when its name is used."""

    importer: str
    dotted: str
    is_doubted: bool = False  # unknown code may have rebound the name since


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


class Namespace(Struct, frozen=True):
    """A module or package of the project."""

    path: str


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
    receiver: Any = None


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
            return (
                entry.value
                if entry.certain
                else either(entry.value, Opaque() if default is MISSING else default)
            )
        return Opaque(*self.arguments) if self.unpacked else Opaque() if self.keywords.open else default

    def unknown(self, *more: Any) -> Opaque:
        return Opaque(*more, *self.arguments, *CONTAINERS[Table](self.keywords))


MISSING = object()


def options(value: Any) -> tuple[Any, ...]:
    return value.options if type(value) is OneOf else (value,)


def either(*values: Any) -> Any:
    if len(values) == 1 and type(values[0]) is not OneOf:
        return values[0]
    distinct: dict[object, Any] = {}
    for value in values:
        for option in value.options if type(value) is OneOf else (value,):
            distinct.setdefault((type(option), option) if type(option) in _COMPARABLE else id(option), option)
    found = tuple(distinct.values())
    if len(found) == 1:
        return found[0]
    return OneOf(found) if 0 < len(found) <= MAX_OPTIONS else Opaque(*found)


_COMPARABLE = {*CONSTANTS, External, When, Zone, Lazy, Namespace}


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


Openers = dict[type, Callable[[Any], Iterable[Any]]]  # for each kind of value, what is directly inside it

_VALUE = attrgetter("value")
CONTAINERS: Openers = {
    Table: lambda table: (*map(_VALUE, table.entries.values()), *table.rest),
    Seq: attrgetter("items"),
    OneOf: attrgetter("options"),
    Combined: attrgetter("carries"),
}
HOLDERS: Openers = CONTAINERS | {
    Opaque: attrgetter("carries"),
    Text: attrgetter("carries"),
    Made: lambda made: (made.unknown,),
}


def members(value: Any) -> Iterable[Any]:
    """The values directly inside a container, a choice or an unknown."""
    return HOLDERS[type(value)](value) if type(value) in HOLDERS else ()


def reachable(values: Iterable[Any], openers: Openers) -> list[Any]:
    """`values`, and all that is inside them at any depth. A value may be listed more than once."""
    found, opened = list(values), set()
    for value in found:
        if type(value) in openers and id(value) not in opened:
            opened.add(id(value))
            found += openers[type(value)](value)
    return found
