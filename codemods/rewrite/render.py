"""Applying one file's edits, innermost first. Only the fragments that change are parsed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import cast

import libcst as cst
from msgspec.structs import replace

from codemods.core.edits import (
    AddLines,
    Code,
    DropItem,
    Edit,
    ItemEdit,
    MoveImport,
    Quote,
    Remove,
    Replace,
    Transform,
    Use,
    Value,
    Wrap,
)
from codemods.core.positions import Positions
from codemods.core.spans import Span
from codemods.read.python.module import Module
from codemods.rewrite.guard import is_only_pragmas
from codemods.rewrite.import_block import Splice
from codemods.rewrite.imports import ImportPlan
from codemods.rewrite.items import edit_items, parse_expression
from codemods.rewrite.layout import fit, joined
from codemods.rewrite.rows import Holder, code_of, reindent
from codemods.rewrite.shared_lines import shared_line
from codemods.rewrite.style import Style, indentation
from codemods.rewrite.transformer import Setting, transform_statement, transformer_named

_ANOTHER_STATEMENT = re.compile(r"\s*;\s*[^\s#]")
_LAST = 100  # in the order of added lines
_DEFINITION = re.compile(r"(async\s+)?def\s")


class Conflict(Exception):
    """The edits cannot be applied together, or not to code laid out like this."""


class _Stretch:
    """The edits of one span: its items are edited, then it is transformed, replaced and wrapped."""

    def __init__(self, start: int, end: int, span: Span) -> None:
        self.start, self.end, self.span = start, end, span
        self.items: list[ItemEdit] = []
        self.transforms: list[Transform] = []
        self.replacement: Replace | None = None
        self.wraps: list[Wrap] = []
        self.lines: list[AddLines] = []


class Renderer:
    def __init__(self, file: Positions, style: Style, imports: ImportPlan, edits: Iterable[Edit]) -> None:
        self._file, self._style, self._imports = file, style, imports
        self._by_offsets: dict[tuple[int, int], _Stretch] = {}
        self._blanked: set[tuple[int, int]] = set()  # values of dropped items, unless they are quoted
        self._indents: dict[Span, str] = {}  # of statements that are given a line of their own
        self._copied: list[tuple[int, int]] = []
        self._breaking = True  # false while an enclosing holder is yet to be laid out
        for edit in edits:
            self._add(edit)
        self._stretches = sorted(self._by_offsets.values(), key=lambda s: (s.start, s.start != s.end, -s.end))
        self._starts = [stretch.start for stretch in self._stretches]

    def _stretch(self, start: int, end: int, span: Span) -> _Stretch:
        return self._by_offsets.setdefault((start, end), _Stretch(start, end, span))

    def _add(self, edit: Edit) -> None:
        file = self._file
        if isinstance(edit, MoveImport):
            return
        span = edit.holder if isinstance(edit, ItemEdit) else edit.span
        start, end = file.offsets(span)
        if isinstance(edit, AddLines | Remove):
            lead = file.lines[span.line - 1][: span.column]
            rest = file.lines[span.end_line - 1][span.end_column :]
            is_comment = file.text[start] == "#"
            if (lead.strip(" \t\f@") and not is_comment) or _ANOTHER_STATEMENT.match(rest):
                self._add_on_shared_line(edit, rest)
                return
            if isinstance(edit, AddLines):
                at = end + len(rest) if edit.after else start - len(lead)
                self._stretch(at, at, span).lines.append(edit)
                return
            if rest.strip() and not is_only_pragmas(rest):
                start -= lead.endswith("@")
                end += len(rest) - len(rest.lstrip())
            elif is_comment and lead.strip():
                start -= len(lead) - len(lead.rstrip())
            else:
                start, end = start - len(lead), min(end + len(rest) + 1, len(file.text))
            edit = Replace(edit.path, span, ())
        stretch = self._stretch(start, end, span)
        if isinstance(edit, Transform):
            stretch.transforms.append(edit)
        elif isinstance(edit, Wrap):
            stretch.wraps.append(edit)
        elif isinstance(edit, Replace):
            if stretch.replacement and not (
                _only_follows_a_move(edit) or _only_follows_a_move(stretch.replacement)
            ):
                raise Conflict(f"two rewrites replace the same code on line {span.line}")
            if not (stretch.replacement and _only_follows_a_move(edit)):
                stretch.replacement = edit
        else:
            stretch.items.append(edit)
            if isinstance(edit, DropItem) and edit.value:
                self._blanked.add(file.offsets(edit.value))
                self._stretch(*file.offsets(edit.value), edit.value)

    def _add_on_shared_line(self, edit: AddLines | Remove, rest: str) -> None:
        span, file = edit.span, self._file
        indent, gaps = shared_line(self._module, span, self._style.unit)
        self._indents[span] = indent
        for gap in gaps:
            self._stretch(*file.offsets(gap), gap).replacement = Replace(edit.path, gap, (f"\n{indent}",))
        start, end = file.offsets(span)
        if isinstance(edit, Remove):
            self._add(Replace(edit.path, span, ("pass",)))
        elif edit.after:
            at = end if _ANOTHER_STATEMENT.match(rest) else end + len(rest)
            self._stretch(at, at, span).lines.append(edit)
        elif gap_before := next((gap for gap in gaps if gap.end == span.start), None):
            at = file.offsets(gap_before)[0]
            self._stretch(at, at, span).lines.append(replace(edit, after=True, order=edit.order + _LAST))
        else:
            self._stretch(start - len(indent), start - len(indent), span).lines.append(edit)

    @cached_property
    def _module(self) -> Module:
        return Module.parse("", self._file.text)

    def splices(self) -> list[Splice]:
        found: list[Splice] = []
        at, line = 0, ""
        for stretch in self._stretches:
            if stretch.start >= at:
                line = _last_line(line + self._copy(at, stretch.start))
                found.append(Splice(stretch.start, stretch.end, self._render(stretch, line)))
                at, line = stretch.end, _last_line(line + found[-1].text)
            elif stretch.end > at:
                raise Conflict(f"two rewrites overlap on line {stretch.span.line}")
        self._copy(at, len(self._file.text))
        return found

    def survivors(self, spans: Iterable[Span]) -> set[Span]:
        """Those of `spans` whose start is still in the new text."""
        copied = sorted(self._copied)
        starts = [start for start, _ in copied]
        reach = [0, *accumulate((end for _, end in copied), max)]
        offsets = {span: self._file.offsets(span)[0] for span in spans}
        return {span for span, offset in offsets.items() if offset < reach[bisect_right(starts, offset)]}

    def _copy(self, start: int, end: int) -> str:
        if start < end:
            self._copied.append((start, end))
        return self._file.text[start:end]

    def _inside(self, start: int, end: int, line: str) -> str:
        """The text between two offsets, with the edits strictly inside it applied."""
        text, at = "", start
        for stretch in self._stretches[bisect_left(self._starts, start) : bisect_left(self._starts, end)]:
            is_whole = (stretch.start, stretch.end) == (start, end)
            if at <= stretch.start and start < stretch.end <= end and not is_whole:
                text += self._copy(at, stretch.start)
                is_blank = (stretch.start, stretch.end) in self._blanked
                text += "_" if is_blank else self._render(stretch, _last_line(line + text))
                at = stretch.end
        return text + self._copy(at, end)

    def _rest_of_line(self, stretch: _Stretch) -> str:
        return self._file.lines[stretch.span.end_line - 1][stretch.span.end_column :]

    def _render(self, stretch: _Stretch, line: str) -> str:
        if stretch.lines:
            return self._added_lines(stretch)
        replacement = stretch.replacement
        if replacement:
            text = self._code(replacement.code, stretch.span, line)
        else:
            text = self._transformed(stretch, self._edited(stretch, line), line)
        for wrap in sorted(stretch.wraps, key=lambda wrap: wrap.order):
            text = self._code(wrap.before, stretch.span, line) + text
            text += self._code(wrap.after, stretch.span, _last_line(line + text))
        is_transformed = any(not each.is_statement for each in stretch.transforms)
        is_reshaped = replacement.breakable if replacement else is_transformed
        if self._breaking and (stretch.wraps or is_reshaped):
            return self._fitted(text, line, self._rest_of_line(stretch))
        return text

    def _transformed(self, stretch: _Stretch, text: str, line: str) -> str:
        def write(code: Code, before: str) -> str:
            return self._code(code, stretch.span.start, before)

        setting = Setting(line, self._rest_of_line(stretch), self._style, write, self._breaking)
        for edit in sorted(stretch.transforms, key=lambda each: each.order):
            transformer = transformer_named(edit.transformer)(setting, dict(edit.arguments))
            if edit.is_statement:
                text = transform_statement(
                    transformer, text, is_header=setting.after.lstrip().startswith((":", "->"))
                )
            else:
                text = code_of(cast(cst.CSTNode, parse_expression(text).visit(transformer)))
        return text

    def _fitted(self, code: str, line: str, rest: str) -> str:
        style = self._style
        if not any(map(style.too_long, (line + code + rest).split("\n"))):
            return code
        return code_of(fit(parse_expression(code), line, rest, style, hug=True))

    def _edited(self, stretch: _Stretch, line: str) -> str:
        """The span's own text after the edits of its items and of everything inside it."""
        if not (stretch.items or stretch.transforms):
            return self._inside(stretch.start, stretch.end, line)
        style, breaking, self._breaking = self._style, self._breaking, False
        is_definition = _DEFINITION.match(self._file.text, stretch.start)
        holder: Holder
        try:
            if not stretch.items:
                return self._inside(stretch.start, stretch.end, line)
            if is_definition:
                return self._edited_signature(stretch, line)
            node = parse_expression(self._inside(stretch.start, stretch.end, line))
            holder = (
                node if isinstance(node, cst.Call | cst.Dict | cst.Lambda) else cst.Call(node)
            )  # a bare decorator
            holder = edit_items(
                holder, stretch.items, lambda code: self._code(code, stretch.span, line), style
            )
        finally:
            self._breaking = breaking
        if isinstance(holder, cst.Call) and not holder.args and line.strip() == "@":
            return code_of(holder) if "#" in code_of(holder) else code_of(holder.func)
        if breaking:
            rest = "" if stretch.replacement else self._rest_of_line(stretch)
            holder = fit(holder, line, rest, style)
        return code_of(holder)

    def _edited_signature(self, stretch: _Stretch, line: str) -> str:
        """The span of a definition's holder is its header, up to the bracket that ends the parameters."""
        style, body = self._style, ": ..."
        function = cst.ensure_type(
            cst.parse_statement(self._inside(stretch.start, stretch.end, line) + body), cst.FunctionDef
        )
        edited = edit_items(function, stretch.items, lambda code: self._code(code, stretch.span, line), style)
        return code_of(fit(edited, line, "", style)).rstrip("\n").removesuffix(body)

    def _added_lines(self, stretch: _Stretch) -> str:
        text = ""
        for edit in sorted(stretch.lines, key=lambda edit: edit.order):
            indent = self._indents.get(edit.span, indentation(self._file.lines[edit.span.line - 1]))
            for code in edit.lines:
                first = code[0] if isinstance(code[0], str) and code[0].endswith(("@", " = ")) else ""
                body = self._code(code[1:] if first else code, edit.span.start, indent + first)
                if not body.startswith("#"):
                    body = self._fitted(body, indent + first, "")
                text += f"\n{indent}{first}{body}" if edit.after else f"{indent}{first}{body}\n"
        return text

    def _code(self, code: Code, at: Span, line: str) -> str:
        text = ""
        for piece in code:
            if isinstance(piece, Use):
                text += self._imports.name_for(piece, at.start)
            elif isinstance(piece, Value):
                text += self._style.literal(piece.json, piece.quote)
            elif isinstance(piece, Quote):
                text += self._quoted(piece, _last_line(line + text))
            else:
                text += piece
        return text

    def _quoted(self, quote: Quote, line: str) -> str:
        start, end = self._file.offsets(quote.span)
        old, new = indentation(self._file.lines[quote.span.line - 1]), indentation(line)
        stretch = self._by_offsets.get((start, end)) or _Stretch(start, end, quote.span)
        as_it_was = old + line[len(new) :]
        text = (
            self._render(stretch, as_it_was) if quote.up_to == "wraps" else self._edited(stretch, as_it_was)
        )
        if "\n" in text and (old != new or stretch.items):
            node = reindent(parse_expression(text), old, new)
            if quote.up_to == "transforms" and stretch.items:
                node = joined(node, line, self._style)  # it may have lost arguments
            text = code_of(node)
        return self._transformed(stretch, text, line) if quote.up_to == "transforms" else text


def _only_follows_a_move(edit: Replace) -> bool:
    """Such an edit gives way to a rule that replaces the name altogether."""
    return len(edit.code) == 1 and isinstance(edit.code[0], Use) and edit.code[0].replacing is not None


def _last_line(text: str) -> str:
    return text[text.rfind("\n") + 1 :]
