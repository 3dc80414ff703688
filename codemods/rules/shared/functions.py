"""Defining a small function below a file's imports."""

from collections.abc import Iterable

from codemods.core.edits import AddLines, Code, Edit
from codemods.core.spans import Span
from codemods.facts.pipeline import Room

_AHEAD_OF_COMMENTS = -20  # in the order of added lines
_BLANK: Code = ("",)


def defining(path: str, room: Room, header: Code, body: Iterable[tuple[int, Code]], turn: int) -> list[Edit]:
    """`body` has each line with its depth. `turn`, from 1, orders the functions that one file gains."""
    lines = (header, *((room.indent * depth, *code) for depth, code in body), _BLANK, _BLANK)
    at, gap = Span(room.line, 0, room.line, 0), (_BLANK,) * (2 - room.blank_lines)
    definition = AddLines(path, at, lines, order=_AHEAD_OF_COMMENTS + turn)
    return [definition, *([AddLines(path, at, gap, order=_AHEAD_OF_COMMENTS)] if gap else [])]
