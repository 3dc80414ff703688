"""The text of a string expression, with the place in the file of each character."""

import ast
import re
from typing import NamedTuple

from codemods.facts.runtime import HOLE, hole_for
from codemods.read.python.module import Module, string_of

_OPENING = re.compile(r"""(?:\s|\\\n|#.*)*([A-Za-z]{0,2})('''|\"""|'|")""")
_ESCAPE = re.compile(r"\\(?:N\{[^}]*\}|x..|u....|U.{8}|[0-7]{1,3}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "\n": "", "'": "'", '"': '"', "\\": "\\"}
_PERCENT = re.compile(r"%(?:\(\w+\))?[-+0# ]*\d*(?:\.\d+)?[sdrifg]")


class Literal(NamedTuple):
    start: int
    prefix: str  # in lower case
    delimiter: str


class Text:
    """Characters with their offsets in the file. What Python fills in later reads as a hole."""

    def __init__(self) -> None:
        self.characters: list[str] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.literals: list[Literal] = []
        self.has_brackets = False  # between the terms of a sum

    @classmethod
    def of_file(cls, source: str) -> "Text":
        text = cls()
        text.characters = list(source)
        text.starts, text.ends = list(range(len(source))), list(range(1, len(source) + 1))
        return text

    def add(self, characters: str, start: int, end: int) -> None:
        self.characters += characters
        self.starts += [start] * len(characters)
        self.ends += [end] * len(characters)


def whole_string(module: Module, node: ast.expr) -> ast.expr:
    """The f-string or sum that a string constant is part of."""
    while True:
        parent = module.parents[node]
        if not (type(parent) is ast.JoinedStr or (type(parent) is ast.BinOp and type(parent.op) is ast.Add)):
            return node
        node = parent


def read_string(module: Module, node: ast.expr, formatted: bool, percent: bool) -> Text:
    """The text after `str.format` if `formatted`, and after the `%` operator if `percent`."""
    text, pending = Text(), [node]
    previous_end = module.offsets(module.span(node))[0]
    while pending:
        part = pending.pop()
        if type(part) is ast.BinOp and type(part.op) is ast.Add:
            pending += (part.right, part.left)
            continue
        start, end = module.offsets(module.span(part))
        text.has_brackets |= not {"(", ")"}.isdisjoint(module.text[previous_end:start])
        previous_end, value = end, string_of(part)
        if value is None and type(part) is not ast.JoinedStr:
            text.add(hole_for(part.id if type(part) is ast.Name else str(start)), start, end)
            continue
        # Doubled Jinja braces show that a constant is formatted somewhere else.
        has_fields = formatted or "{{{{" in (value or "")
        while start < end and (opening := _OPENING.match(module.text, start)):
            start = _read_literal(module.text, opening, text, has_fields, percent)
    return text


def _read_literal(source: str, opening: re.Match[str], text: Text, formatted: bool, percent: bool) -> int:
    """Add the literal that starts at `opening` to `text`, and give the offset after it."""
    prefix, delimiter = opening[1].lower(), opening[2]
    text.literals.append(Literal(opening.start(1), prefix, delimiter))
    is_doubled = ("{}" if formatted or "f" in prefix else "") + ("%" if percent else "")
    at = opening.end()
    while at < len(source) and not source.startswith(delimiter, at):
        character, end = source[at], at + 1
        if character == "\\" and source[end] not in "{}" and (escape := _ESCAPE.match(source, at)):
            if "r" in prefix:
                text.add(character, at, end)
                at, character, end = end, source[end], end + 1
            else:
                character, end = _ESCAPED.get(escape[0][1], HOLE), escape.end()
        elif character in is_doubled:
            if source[end] == character:
                end += 1
            elif character == "{":
                end = _end_of_field(source, at)
                field = source[at + 1 : end - 1]
                character = hole_for(field if "f" in prefix and field.isidentifier() else str(at))
            elif conversion := _PERCENT.match(source, at):
                character, end = hole_for(str(at)), conversion.end()
        text.add(character, at, end)
        at = end
    return at + len(delimiter)


def _end_of_field(source: str, at: int) -> int:
    depth, quote = 0, ""
    for end in range(at, len(source)):
        character = source[end]
        if quote:
            quote = "" if character == quote else quote
        elif character in "'\"":
            quote = character
        elif character in "{}":
            depth += 1 if character == "{" else -1
            if not depth:
                return end + 1
    return at + 1
