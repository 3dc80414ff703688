"""The values that a trace computes with. Plain constants stand for themselves."""

import ast
import re
from collections.abc import Iterable
from itertools import count
from typing import Any

from msgspec import Struct

from codemods.facts.pipeline import FIRST_HOLE
from codemods.read.python.module import Module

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


class OneOf(Struct, frozen=True):
    options: tuple[Any, ...]


class External(Struct, frozen=True):
    """A name from outside the project."""

    dotted: str  # canonical
    spelled: str


class When(Struct, frozen=True):
    zone: str | None  # as in `Moment`


class Zone(Struct, frozen=True):
    name: str | None


class Lazy(Struct, frozen=True):
    """An import, followed only when its name is used."""

    importer: str
    dotted: str
    is_doubted: bool = False  # unknown code may have rebound the name since


class Namespace(Struct, frozen=True):
    """A module or package of the project."""

    path: str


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
