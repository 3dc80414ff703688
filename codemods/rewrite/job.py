"""What it takes to rewrite one file, as plain data for a worker."""

from msgspec import Struct

from codemods.facts.syntax import Definition, Import
from codemods.rewrite.edits import Edit


class Job(Struct, frozen=True):
    path: str
    digest: str  # of the bytes that the edits were worked out for
    target: str
    imports: tuple[Import, ...]
    scopes: tuple[Definition, ...]  # outermost first
    exported: tuple[int, ...]  # imports that other files rely on
    edits: dict[str, list[Edit]]  # by rule


class Change(Struct, frozen=True):
    path: str
    before: bytes
    after: bytes
