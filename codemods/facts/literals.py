"""The text of a string expression, with the place in the file of each character."""

import ast
import re

from codemods.facts.conf import HOLE
from codemods.facts.module import Module, string_of

_OPENING = re.compile(r"""(?:\s|\\\n|#.*)*([A-Za-z]{0,2})('''|\"""|'|")""")
_ESCAPE = re.compile(r"\\(?:N\{[^}]*\}|x..|u....|U.{8}|[0-7]{1,3}|.)", re.DOTALL)
_PERCENT = re.compile(r"%(?:\(\w+\))?[-+0# ]*\d*(?:\.\d+)?[sdrifg]")


class Text:
    """Characters with their offsets in the file. What Python fills in later reads as `HOLE`."""

    def __init__(self) -> None:
        self.characters: list[str] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.quotes: list[tuple[int, str]] = []  # where each literal starts, and a quote usable in it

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


def read_string(module: Module, node: ast.expr) -> Text:
    text, parent = Text(), module.parents[node]
    percent = type(parent) is ast.BinOp and type(parent.op) is ast.Mod and parent.left is node
    formatted = type(parent) is ast.Attribute and parent.attr in ("format", "format_map")
    pending = [node]
    while pending:
        part = pending.pop()
        if type(part) is ast.BinOp and type(part.op) is ast.Add:
            pending += (part.right, part.left)
            continue
        start, end = module.offsets(module.span(part))
        value = string_of(part)
        if value is None and type(part) is not ast.JoinedStr:
            text.add(HOLE, start, end)
            continue
        while start < end and (opening := _OPENING.match(module.text, start)):
            # Doubled Jinja braces show that a constant is formatted somewhere else.
            start = _read_literal(module.text, opening, text, formatted or "{{{{" in (value or ""), percent)
    return text


def _read_literal(source: str, opening: re.Match[str], text: Text, formatted: bool, percent: bool) -> int:
    prefix, delimiter = opening[1].lower(), opening[2]
    formatted |= "f" in prefix
    text.quotes.append((opening.start(1), '"' if delimiter[0] == "'" else "'"))
    at = opening.end()
    while at < len(source) and not source.startswith(delimiter, at):
        character, end = source[at], at + 1
        if character == "\\" and source[end] not in "{}" and (escape := _ESCAPE.match(source, at)):
            if "r" in prefix:
                text.add(character, at, end)
                at, character, end = end, source[end], end + 1
            else:
                character, end = _unescape(escape[0]), escape.end()
        elif (formatted and character in "{}") or (percent and character == "%"):
            if source[end] == character:
                end += 1
            elif character == "{":
                character, end = HOLE, _end_of_field(source, at)
            elif field := _PERCENT.match(source, at):
                character, end = HOLE, field.end()
        text.add(character, at, end)
        at = end
    return at + len(delimiter)


def _unescape(escape: str) -> str:
    return {"n": "\n", "t": "\t", "\n": "", "'": "'", '"': '"', "\\": "\\"}.get(escape[1], HOLE)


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
