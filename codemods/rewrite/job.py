"""What it takes to rewrite one file, and what comes of it, as plain data for a worker."""

from msgspec import Struct

from codemods.facts.syntax import Fact, Import, Span
from codemods.rewrite.edits import Edit


class Scope(Fact, frozen=True):
    key: str
    span: Span
    names: tuple[str, ...]
    is_class: bool


class Job(Struct, frozen=True):
    path: str
    digest: str  # of the bytes that the edits were worked out for
    target: str
    imports: tuple[Import, ...]
    scopes: tuple[Scope, ...]  # outermost first
    exported: tuple[int, ...]  # imports that other files rely on
    edits: dict[str, list[Edit]]  # by rule
    may_hold_dags: bool


class Change(Struct, frozen=True):
    path: str
    before: bytes
    after: bytes
    # For each stretch that was replaced: its first and last line, and how many lines it gained.
    stretches: tuple[tuple[int, int, int], ...] = ()
