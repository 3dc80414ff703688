"""Reading the syntax of Python 3.11 to 3.14 on an earlier version.

libcst finds the new constructs. Each is overwritten with old syntax of the same extent, so that `ast` gives
every other node its true place, and then the node of the newer Python is grafted in:

    f"a {row["id"]!r} b"        def first[T: Base](items):        type Rows = list[Row]
    {0  [row["id"]]    }        def first(         items):        _[0     ] = list[Row]
"""

import ast
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from codemods.core.positions import Positions
from codemods.core.spans import Span

_Interpolated = cst.FormattedString | cst.TemplatedString
_Field = cst.FormattedStringExpression | cst.TemplatedStringExpression
_Graft = Callable[[Any], ast.AST]  # from the node that stands in, to the real one
_LACKS_STARS = sys.version_info < (3, 11)


def _kind(name: str, base: type, fields: str) -> Any:
    """A class of `ast`, or its like where this Python has none."""
    return getattr(ast, name, None) or type(name, (base,), {"_fields": tuple(fields.split())})


_TryStar = _kind("TryStar", ast.stmt, "body handlers orelse finalbody")
_TypeAlias = _kind("TypeAlias", ast.stmt, "name type_params value")
_TemplateStr = _kind("TemplateStr", ast.expr, "values")
_Interpolation = _kind("Interpolation", ast.expr, "value str conversion format_spec")
_TYPE_PARAMETERS = {
    cst.TypeVar: _kind("TypeVar", ast.AST, "name bound default_value"),
    cst.ParamSpec: _kind("ParamSpec", ast.AST, "name default_value"),
    cst.TypeVarTuple: _kind("TypeVarTuple", ast.AST, "name default_value"),
}


@lru_cache(maxsize=4)
def lower(text: str) -> "Lowered | None":
    """None if no version of Python parses the text."""
    try:
        lowered = Lowered(text)
        lowered.tree()
    except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError, SyntaxError):
        return None
    return lowered


class Lowered(cst.CSTVisitor):
    def __init__(self, text: str) -> None:
        self._file = Positions(text)
        self._characters = list(text)
        self._grafts: dict[tuple[type, int, int], _Graft] = {}
        self.version = (3, sys.version_info.minor + 1)
        module = cst.parse_module(text)
        self._ranges = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
        module.visit(self)
        self.text = "".join(self._characters)

    def tree(self) -> ast.Module:
        # `ast` counts columns in bytes.
        pairs = zip(self._file.text, self._characters, strict=True)
        tree = ast.parse("".join(new if new == old else new.ljust(len(old.encode())) for old, new in pairs))
        pending = dict(self._grafts)

        def grafted(node: Any) -> Any:
            graft = pending.pop(
                (type(node), getattr(node, "lineno", 0), getattr(node, "col_offset", 0)), None
            )
            return graft(node) if graft else node

        for parent in reversed(list(ast.walk(tree))):  # the innermost first
            for name, child in ast.iter_fields(parent):
                setattr(parent, name, list(map(grafted, child)) if type(child) is list else grafted(child))
        if pending:
            raise SyntaxError("libcst and ast disagree about a place")
        return tree

    def _offsets(self, node: cst.CSTNode) -> tuple[int, int]:
        start, end = self._ranges[node].start, self._ranges[node].end
        return self._file.offsets(Span(start.line, start.column, end.line, end.column))

    def _place(self, start: int, end: int) -> dict[str, Any]:
        span, lines = self._file.span_between(start, end), self._file.lines
        return {
            "lineno": span.line,
            "col_offset": len(lines[span.line - 1][: span.column].encode()),
            "end_lineno": span.end_line,
            "end_col_offset": len(lines[span.end_line - 1][: span.end_column].encode()),
        }

    def _graft(self, kind: type, start: int, graft: _Graft) -> None:
        place = self._place(start, start)
        self._grafts[kind, place["lineno"], place["col_offset"]] = graft

    def _overwrite(self, start: int, end: int, opening: str = "", closing: str = "") -> None:
        self._characters[start:end] = ("\n" if each == "\n" else " " for each in self._file.text[start:end])
        self._characters[start : start + len(opening)] = opening
        self._characters[end - len(closing) : end] = closing

    def _needs(self, minor: int) -> None:
        self.version = max(self.version, (3, minor))

    def _expressions(self, start: int, end: int) -> list[ast.expr]:
        """Those between two offsets, parsed on their own."""
        place = self._place(start, end)
        listed: Any = ast.parse(f"[\n{' ' * place['col_offset']}{self._file.text[start:end]}]", mode="eval")
        return list(ast.increment_lineno(listed, place["lineno"] - 2).body.elts)

    def visit_ConcatenatedString(self, node: cst.ConcatenatedString) -> bool:
        pieces: list[Any] = [node]
        while isinstance(last := pieces[-1], cst.ConcatenatedString):
            pieces[-1:] = last.left, last.right
        if any(isinstance(each, _Interpolated) for each in pieces):
            self._string(pieces)
        return False

    def visit_FormattedString(self, node: _Interpolated) -> bool:
        self._string([node])
        return False

    visit_TemplatedString = visit_FormattedString

    def _string(self, pieces: Sequence[Any]) -> None:
        """Adjacent literals become `{0[a][b]}`, where `a` and `b` are the expressions of their fields."""
        start, end = self._offsets(pieces[0])[0], self._offsets(pieces[-1])[1]
        is_template = isinstance(pieces[0], cst.TemplatedString)
        try:
            self._expressions(start, end)
        except SyntaxError:
            self._needs(14 if is_template else 12)
        for piece in pieces:
            self._overwrite(*self._offsets(piece))
        self._characters[start : start + 2], self._characters[end - 1] = "{0", "}"
        for field in (each for piece in pieces for each in _fields(getattr(piece, "parts", ()))):
            first, last = self._expression_of(field)
            self._characters[first - 1 : last + 1] = f"[{self._file.text[first:last]}]"
            field.expression.visit(self)

        def graft(stand_in: ast.Set) -> Any:
            link, expressions = stand_in.elts[0], []
            while isinstance(link, ast.Subscript):
                expressions.append(link.slice)
                link = link.value
            values = (
                value
                for piece in pieces
                for value in self._values(getattr(piece, "parts", [piece]), piece, expressions, is_template)
            )
            return (_TemplateStr if is_template else ast.JoinedStr)(
                _merged(values), **self._place(start, end)
            )

        self._graft(ast.Set, start, graft)

    def _expression_of(self, field: _Field) -> tuple[int, int]:
        after = field.equal.whitespace_before if field.equal else field.whitespace_after_expression
        return self._offsets(field)[0] + 1, self._offsets(after)[1]

    def _values(
        self, parts: Sequence[Any], literal: Any, expressions: list[ast.expr], is_template: bool = False
    ) -> Iterator[ast.expr]:
        """`expressions` are those of the fields that are still to come, the last first."""
        for part in parts:
            start, end = self._offsets(part)
            if not isinstance(part, _Field):
                yield ast.Constant(_value_of(part, literal), **self._place(start, end))
                continue
            value, (first, last), spec = expressions.pop(), self._expression_of(part), None
            if part.equal:
                shown = self._offsets(part.whitespace_after_expression)[1]
                yield ast.Constant(self._file.text[first:shown], **self._place(first, shown))
            if part.format_spec is not None:
                colon = (self._offsets(part.format_spec[0])[0] if part.format_spec else end - 1) - 1
                inner = _merged(self._values(part.format_spec, literal, expressions))
                spec = ast.JoinedStr(inner, **self._place(colon, end - 1))
            conversion = (
                ord(part.conversion) if part.conversion else ord("r") if part.equal and not spec else -1
            )
            if is_template:
                code = self._file.text[first:last].rstrip()
                yield _Interpolation(value, code, conversion, spec, **self._place(start, end))
            else:
                yield ast.FormattedValue(value, conversion, spec, **self._place(start, end))

    def visit_TypeParameters(self, node: cst.TypeParameters) -> bool:
        return False

    def _type_parameters(self, node: cst.TypeParameters | None) -> list[ast.AST]:
        self._needs(12)
        found = []
        for each in node.params if node else ():
            start, end = self._offsets(each.param)
            parameter = _TYPE_PARAMETERS[type(each.param)](each.param.name.value)
            bound, default = getattr(each.param, "bound", None), each.default
            if isinstance(each.param, cst.TypeVar):
                colon = each.param.colon
                after_colon = self._offsets(colon)[1] if isinstance(colon, cst.Colon) else end
                parameter.bound = self._expressions(after_colon, end)[0] if bound else None
            parameter.default_value = None
            if default and isinstance(each.equal, cst.AssignEqual):
                self._needs(13)
                end = self._offsets(default.rpar[-1] if default.rpar else default)[1]
                parameter.default_value = self._expressions(self._offsets(each.equal)[1], end)[0]
            vars(parameter).update(self._place(start, end))
            found.append(parameter)
        return found

    def visit_ClassDef(self, node: cst.ClassDef | cst.FunctionDef) -> None:
        if not node.type_parameters:
            return
        start, end = self._offsets(node.type_parameters)
        following = self._offsets(node.whitespace_after_type_parameters)[1]
        if self._file.text[following] == "(":
            self._overwrite(start, following + 1, "(")
        else:
            self._overwrite(start, end, "(", ")")

        def graft(definition: Any) -> Any:
            definition.type_params = self._type_parameters(node.type_parameters)
            return definition

        is_class = isinstance(node, cst.ClassDef)
        function = ast.AsyncFunctionDef if getattr(node, "asynchronous", None) else ast.FunctionDef
        self._graft(ast.ClassDef if is_class else function, self._offsets(node)[0], graft)

    visit_FunctionDef = visit_ClassDef

    def visit_TypeAlias(self, node: cst.TypeAlias) -> None:
        start, name = self._offsets(node)[0], self._offsets(node.name)
        self._overwrite(start, self._offsets(node.type_parameters or node.name)[1], "_[0", "]")

        def graft(stand_in: ast.Assign) -> Any:
            target = ast.Name(node.name.value, ast.Store(), **self._place(*name))
            alias = _TypeAlias(target, self._type_parameters(node.type_parameters), stand_in.value)
            return ast.copy_location(alias, stand_in)

        self._graft(ast.Assign, start, graft)

    def visit_ExceptHandler(self, node: cst.ExceptHandler | cst.ExceptStarHandler) -> None:
        """`except A, B:` becomes `except A| B:`."""
        caught = node.type
        if not isinstance(caught, cst.Tuple) or caught.lpar:
            return
        self._needs(14)
        for each in caught.elements:
            if isinstance(each.comma, cst.Comma):
                self._overwrite(*self._offsets(each.comma), "" if each is caught.elements[-1] else "|")
        start, end = self._offsets(caught)

        def graft(handler: ast.ExceptHandler) -> ast.AST:
            handler.type = ast.Tuple(self._expressions(start, end), ast.Load(), **self._place(start, end))
            return handler

        self._graft(ast.ExceptHandler, self._offsets(node)[0], graft)

    visit_ExceptStarHandler = visit_ExceptHandler

    def visit_TryStar(self, node: cst.TryStar) -> None:
        def graft(plain: ast.Try) -> Any:
            return ast.copy_location(
                _TryStar(plain.body, plain.handlers, plain.orelse, plain.finalbody), plain
            )

        for handler in node.handlers:
            self._drop_star(handler)
        self._graft(ast.Try, self._offsets(node)[0], graft)

    def visit_Index(self, node: cst.Index) -> None:
        """On 3.10, `tuple[*Shape]` and `*rest: *Shape` are read without their stars."""
        if node.star and _LACKS_STARS:
            self._drop_star(node)

    def visit_Annotation(self, node: cst.Annotation) -> None:
        if isinstance(node.annotation, cst.StarredElement) and _LACKS_STARS:
            self._drop_star(node.annotation)

    def _drop_star(self, node: cst.CSTNode) -> None:
        self._characters[self._file.text.index("*", self._offsets(node)[0])] = " "


def _fields(parts: Sequence[Any]) -> Iterator[_Field]:
    for part in parts:
        if isinstance(part, _Field):
            yield part
            yield from _fields(part.format_spec or ())


def _value_of(part: Any, literal: Any) -> str:
    if part is literal:
        return str(part.evaluated_value)
    # The space keeps a last backslash or quote off the closing one.
    text = part.value.replace("{{", "{").replace("}}", "}") + " "
    return str(ast.literal_eval("r" * ("r" in literal.prefix) + literal.quote + text + literal.quote))[:-1]


def _merged(values: Iterator[ast.expr]) -> list[ast.expr]:
    found: list[Any] = []
    for value in values:
        if isinstance(value, ast.Constant) and found and isinstance(last := found[-1], ast.Constant):
            last.value = f"{last.value!s}{value.value!s}"
            last.end_lineno, last.end_col_offset = value.end_lineno, value.end_col_offset
        else:
            found.append(value)
    return [each for each in found if not isinstance(each, ast.Constant) or each.value]
