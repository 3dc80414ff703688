"""Defining a small function below a file's imports."""

from typing import NamedTuple

from codemods.core.edits import AddLines, Code, Edit, Use, call
from codemods.core.spans import Span
from codemods.facts.pipeline import Room
from codemods.model.project import Project

ANY = Use("typing.Any")
_AHEAD_OF_COMMENTS = -20  # in the order of added lines
_BLANK: Code = ("",)


class Helper(NamedTuple):
    name: str
    parameters: dict[str, Code]  # each with its annotation
    body: tuple[tuple[int, Code], ...]  # each line with its depth
    turn: int  # from 1, among those that one file gains


def provide(project: Project, path: str, room: Room, helper: Helper) -> tuple[str, list[Edit]]:
    """The helper's name in a file, and the edits that define it unless an earlier run has."""
    definitions, name = project.files[path].definitions, helper.name
    while any(name in each.names for each in definitions.values()):
        own = definitions[name].parameters if name in definitions else ()
        if [each.name for each in own if each.annotation] == [each.lstrip("*") for each in helper.parameters]:
            return name, []
        name += "_"
    parameters = ((f"{each}: ", *annotation) for each, annotation in helper.parameters.items())
    header = ("def ", *call(name, *parameters), " -> ", ANY, ":")
    lines = (header, *((room.indent * depth, *code) for depth, code in helper.body), _BLANK, _BLANK)
    at, gap = Span(room.line, 0, room.line, 0), (_BLANK,) * (2 - room.blank_lines)
    definition = AddLines(path, at, lines, order=_AHEAD_OF_COMMENTS + helper.turn)
    return name, [definition, *([AddLines(path, at, gap, order=_AHEAD_OF_COMMENTS)] if gap else [])]
