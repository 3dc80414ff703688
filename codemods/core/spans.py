"""Places in files, and the base of all plain data."""

from typing import NamedTuple

from msgspec import Struct

Constant = str | int | float | bool | None


class Fact(Struct, frozen=True, array_like=True, gc=False):
    """Plain data that holds no tree nodes, so that it can cross processes and be cached."""


class Span(Fact, frozen=True, order=True):
    """Lines count from 1; columns count characters from 0."""

    line: int
    column: int
    end_line: int
    end_column: int

    def holds(self, other: "Span") -> bool:
        return (self.line, self.column) <= (other.line, other.column) and (
            (other.end_line, other.end_column) <= (self.end_line, self.end_column)
        )

    @property
    def start(self) -> "Span":
        return Span(self.line, self.column, self.line, self.column)

    @property
    def end(self) -> "Span":
        return Span(self.end_line, self.end_column, self.end_line, self.end_column)

    def through(self, last: "Span") -> "Span":
        return Span(self.line, self.column, last.end_line, last.end_column)


class Site(Fact, frozen=True, order=True):
    path: str
    span: Span


class Symbol(NamedTuple):
    """A function, class or module-level variable."""

    path: str
    key: str  # as in `Definition.key`: "" for the module's own code
