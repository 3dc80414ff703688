"""One-line changes to a Python file, of the kinds that a slip in a migration makes."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

OPERATORS = {"==": "!=", "!=": "==", "<": ">=", ">": "<=", "+": "-", "-": "+", "*": "+", ">>": "<<"}
IN_TEXT = (
    (r"\bds\b", "data_interval_end | ds"),
    (r"\b(logical_date|data_interval_start)\b", "data_interval_end"),
    (r"^@daily$", "@weekly"),
    (r"^(\S+ \S+ \S+) \* (\S+)$", r"\1 1-11 \2"),
    (r"^(\S+ \S+ \S+ \S+) \*$", r"\1 1-6"),
    (r"^UTC$", "Europe/London"),
    (r"^(all_done|none_failed\w*|one_\w+)$", "all_success"),
    (r"[a-z]{2}(?=[^a-z]*$)", r"\g<0>x"),
)
# They are for the reader.
NO_BEHAVIOUR = ("doc_md", "description", "tooltip", "title", "tags", "help")


class Mutation(NamedTuple):
    kind: str
    line: int
    before: str
    after: str

    def applied_to(self, source: str) -> str:
        lines = source.split("\n")
        return "\n".join([*lines[: self.line - 1], self.after, *lines[self.line :]])


def mutations(source: str) -> Iterator[Mutation]:
    tree, lines = ast.parse(source), source.split("\n")
    functions = [node.name for node in tree.body if isinstance(node, ast.FunctionDef)]
    for node in _with_behaviour(tree):
        if isinstance(node, ast.expr | ast.stmt | ast.keyword) and node.lineno == node.end_lineno:
            line = lines[node.lineno - 1].encode()
            start, text, end = (
                each.decode()
                for each in (
                    line[: node.col_offset],
                    line[node.col_offset : node.end_col_offset],
                    line[node.end_col_offset :],
                )
            )
            for kind, new in _replacements(node, text, functions):
                rest = end.lstrip(", ") if kind == "argument dropped" else end
                yield Mutation(kind, node.lineno, line.decode(), start + new + rest)


def _with_behaviour(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Expr(value=ast.Constant()) | ast.Import() | ast.ImportFrom() | ast.arg():
            return
        case ast.keyword(arg=name) if name in NO_BEHAVIOUR:
            return
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__" | "TYPE_CHECKING"))):
            return
    yield node
    for child in ast.iter_child_nodes(node):
        if child is not getattr(node, "returns", None) and not isinstance(node, ast.JoinedStr):
            yield from _with_behaviour(child)


def _replacements(node: ast.AST, text: str, functions: list[str]) -> Iterator[tuple[str, str]]:
    match node:
        case ast.Constant(value=bool(value)):
            yield "truth", str(not value)
        case ast.Constant(value=int(value)):
            yield "number", str(value + 1)
        case ast.Constant(value=str(value)):
            changed = (re.sub(pattern, new, value, count=1) for pattern, new in IN_TEXT)
            if new := next((each for each in changed if each != value), None):
                yield "template" if "{{" in value else "text", repr(new)
        case ast.keyword():
            yield "argument dropped", ""
        case ast.Expr() | ast.Return() | ast.Raise() | ast.Assign(targets=[ast.Attribute()]):
            yield "statement dropped", "pass"
        case ast.BinOp() | ast.Compare():
            if match := re.search(r" (==|!=|>>|[<>+*-]) ", text):
                yield "operator", text[: match.start(1)] + OPERATORS[match[1]] + text[match.end(1) :]
        case ast.Name(id=name, ctx=ast.Load()) if name in functions and len(functions) > 1:
            yield "function", functions[functions.index(name) - 1]
