"""Edits as plain data. Rules describe them; `render` carries them out."""

import json
from typing import Literal

from msgspec import Struct

from codemods.core.spans import Constant, Span


class _Plain(Struct, frozen=True, array_like=True, gc=False, tag=True):
    pass


class Use(_Plain, frozen=True):
    """The local name of something imported, by its canonical path. It is imported if need be."""

    dotted: str
    replacing: int | None = None  # the import that it takes over from, and whose place it takes


class Quote(_Plain, frozen=True):
    """The user's own code, with the edits inside it applied."""

    span: Span
    # The edits of exactly this span come in this order: items, transforms, a replacement, wraps.
    up_to: Literal["items", "transforms", "wraps"] = "wraps"


class Value(_Plain, frozen=True):
    """A JSON value, written as a Python literal with the file's quotes."""

    json: str
    quote: str = ""  # overrides the file's


Piece = str | Use | Quote | Value
Code = tuple[Piece, ...]


class Replace(_Plain, frozen=True):
    path: str
    span: Span
    code: Code
    breakable: bool = False  # Python that may be spread over lines if it is too long


class Amend(Replace, frozen=True):
    """Replace or insert text in a deployment file, as it is. A `Quote` copies text with its amendments."""

    order: tuple[str, ...] = ()  # among insertions at one place
    sets: tuple[str, ...] = ()  # the last keys of an entry that the result must have


class Wrap(_Plain, frozen=True):
    """Put code around an expression, after any other edit of it."""

    path: str
    span: Span
    before: Code
    after: Code
    order: int = 0  # the lowest goes innermost


class Transform(_Plain, frozen=True):
    """Run a libcst transformer on a statement, the header of a `def`, or an expression."""

    path: str
    span: Span
    transformer: str  # "module:Class", of a subclass of `rewrite.transformer.Transformer`
    arguments: tuple[tuple[str, Code], ...] = ()
    is_statement: bool = False
    order: int = 0  # the lowest goes first


class AddLines(_Plain, frozen=True):
    """Add lines before or after a statement or decorator, at its indentation."""

    path: str
    span: Span
    lines: tuple[Code, ...]
    after: bool = False
    order: int = 0


class Remove(_Plain, frozen=True):
    """Remove a statement or a comment. A comment beside the statement stays, unless it is for a linter."""

    path: str
    span: Span


class DropItem(_Plain, frozen=True):
    """Drop an argument of a call, an entry of a dict or a parameter of a function."""

    path: str
    holder: Span
    index: int
    value: Span | None


class NameItem(_Plain, frozen=True):
    """Give an argument or entry a new keyword."""

    path: str
    holder: Span
    index: int
    keyword: str


class AddItem(_Plain, frozen=True):
    """Add a keyword argument, entry or parameter, before any `**` that ends the list."""

    path: str
    holder: Span
    keyword: str
    code: Code
    ahead_of: tuple[str, ...] = ()  # also before the keywords of a call that end it and are among these


class Fit(_Plain, frozen=True):
    """Lay a call or dict out again if the edits inside it make a line too long."""

    path: str
    holder: Span


class MoveImport(_Plain, frozen=True):
    """Import a name from its new home. `dotted` is None to drop the import."""

    path: str
    index: int  # into the file's imports
    dotted: str | None
    local: str = ""


ItemEdit = DropItem | NameItem | AddItem | Fit
Edit = (
    Transform | Replace | Wrap | AddLines | Remove | DropItem | NameItem | AddItem | Fit | MoveImport | Amend
)


def literal(value: Constant | list[str] | dict[str, object], quote: str = "") -> Value:
    return Value(json.dumps(value), quote)


def listed(*items: Code) -> Code:
    return tuple(piece for item in items for piece in (", ", *item))[1:]


def call(callee: Piece, *arguments: Code) -> Code:
    return (callee, "(", *listed(*arguments), ")")
