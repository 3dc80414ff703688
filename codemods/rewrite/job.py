"""What it takes to rewrite one file, and what comes of it, as plain data for a worker."""

from msgspec import Struct

from codemods.core.edits import Edit
from codemods.core.spans import Fact, Span
from codemods.facts.syntax import Import


class ScopeNames(Fact, frozen=True):
    key: str
    span: Span
    names: tuple[str, ...]
    is_class: bool


class Job(Struct, frozen=True):
    path: str
    digest: str  # of the bytes that the edits were worked out for
    target: str
    imports: tuple[Import, ...]
    scopes: tuple[ScopeNames, ...]  # outermost first
    exported: tuple[int, ...]  # imports that other files rely on
    edits: dict[str, list[Edit]]  # by rule
    may_hold_dags: bool
