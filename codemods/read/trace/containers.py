"""The values that hold others."""

import ast
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from codemods.read.python.module import Module
from codemods.read.trace.values import MAX_OPTIONS, Combined, OneOf, Opaque, Text, either, fits, options

Region = tuple[int, ...]  # the unknown conditions and loops that code runs under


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
                is_covered = type(value) is Opaque and not value.carries and is_unknown(old.value)
                merged = old.value if is_covered else either(old.value, value)
                self.entries[key] = Entry(merged, _overridable(old.place), old.certain and not may_lose_keys)


def _overridable(place: Place | None) -> Place | None:
    return place and replace(place, is_overridable=True)


class Made:
    """An instance of a class from outside the project."""

    def __init__(self, dotted: str, arguments: list[Any], keywords: Table) -> None:
        self.dotted, self.arguments, self.keywords = dotted, arguments, keywords
        self.unknown = Opaque(*arguments, keywords)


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


def is_unknown(value: Any) -> bool:
    return any(type(option) is Opaque for option in options(value))
