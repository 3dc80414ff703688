"""The values that a trace computes with. Plain constants stand for themselves."""

import ast
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import count
from operator import attrgetter
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from codemods.facts.module import Function, Module, Scope
from codemods.facts.pipeline import FIRST_HOLE

Region = tuple[int, ...]  # the unknown conditions and loops that code runs under
CONSTANTS = frozenset({str, int, float, bool, type(None), bytes})
MAX_OPTIONS = 16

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


class Entry(Struct, frozen=True):
    value: Any
    place: Place | None = None
    certain: bool = True  # false if the key may be absent


class Mutable:
    """Belongs to the run that made it. Another run's changes to it are undone afterwards."""

    owner: object
    region: Region


class Seq(Mutable):
    """A list, tuple or set. If open, its order and length are unknown, but `items` covers every member."""

    def __init__(self, owner: object, region: Region, items: list[Any], open: bool, kind: type) -> None:
        self.owner, self.region, self.items, self.open, self.kind = owner, region, items, open, kind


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
            shared = set.intersection(*(set(getattr(option, "entries", ())) for option in other.options))
            for number, option in enumerate(other.options):
                self.merge(option, False)
                for key in shared if certain and not number else ():
                    self.entries[key] = option.entries[key]
        elif type(other) is Table:
            if certain and not self.entries:
                self.entries.update(other.entries)
            else:
                for key, entry in other.entries.items():
                    self.put(key, entry if certain else replace(entry, certain=False))
            self.open |= other.open
            self.rest += other.rest
        elif other is not None:
            self.open = True
            self.rest += (other,)

    def put(self, key: Any, entry: Entry) -> None:
        old = self.entries.get(key)
        if old and not entry.certain:
            place = old.place if old.place == entry.place else None
            entry = Entry(either(old.value, entry.value), place, old.certain)
        self.entries[key] = entry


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


class Frame(Mutable):
    def __init__(self, owner: object, module: Module, scope: Scope, parent: "Frame | None") -> None:
        self.owner, self.region = owner, ()
        self.module, self.scope, self.parent = module, scope, parent
        self.variables: dict[str, Any] = {}
        self.sources: dict[str, Place] = {}  # where the caller gives each parameter
        self.stars: list[str] = []
        self.returns: list[Any] = []
        self.yielded: Seq | None = None
        self.jumps: list[tuple[str, dict[str, Any]]] = []  # each possible break or continue, with its state
        self.statement: ast.stmt | None = None
        self.method: tuple[Class, Any] | None = None  # for super()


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
    def __init__(self, owner: object, region: Region, of: Class) -> None:
        self.owner, self.region, self.of = owner, region, of
        self.attributes: dict[str, Any] = {}
        self.core: Any = None  # the DAG, task or group that it is
        self.made: Invocation | None = None
        self.unknown = Opaque()
        self.is_deferred = False  # its __init__ has yet to run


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
        if position < len(self.arguments):
            return self.arguments[position]
        return self.keywords.value(keyword, Opaque() if self.keywords.open else default)

    def unknown(self, *more: Any) -> Opaque:
        return Opaque(*more, *self.arguments, *CONTAINERS[Table](self.keywords))


MISSING = object()


def either(*values: Any) -> Any:
    if len(values) == 1 and type(values[0]) is not OneOf:
        return values[0]
    distinct: dict[object, Any] = {}
    for value in values:
        for option in value.options if type(value) is OneOf else (value,):
            distinct.setdefault((type(option), option) if type(option) in _COMPARABLE else id(option), option)
    options = tuple(distinct.values())
    if len(options) == 1:
        return options[0]
    return OneOf(options) if 0 < len(options) <= MAX_OPTIONS else Opaque(*options)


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
    if kind is Instance and (value.of.find("__len__"), value.of.find("__bool__")) != (MISSING, MISSING):
        return None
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
