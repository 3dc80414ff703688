"""A function of the project as a list of statements, without what has no effect on a task."""

import ast
import copy
from collections.abc import Iterator
from functools import lru_cache
from importlib.util import decode_source
from pathlib import Path
from typing import Any, NamedTuple

from codemods.read.python.parsing import parse, unparse
from codemods.verify.snapshots import Piece

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
# What these do is seen in the task.
AIRFLOW_DECORATORS = ("task", "setup", "teardown", "apply_defaults")


class Statement(NamedTuple):
    text: str  # Indented by its depth. Of a compound statement, the first line.
    lines: range


@lru_cache(maxsize=256)
def _module(file: Path) -> ast.Module:
    try:
        return parse(decode_source(file.read_bytes()))
    except OSError:  # Within a zip file.
        return ast.Module([], [])
    except (SyntaxError, ValueError):  # Its lines stand for statements.
        lines = file.read_text(errors="replace").splitlines()
        return ast.Module(
            [ast.Expr(ast.Name(each), lineno=n, end_lineno=n) for n, each in enumerate(lines, 1)], []
        )


@lru_cache(maxsize=256)
def _functions(file: Path) -> list[Function]:
    return [node for node in ast.walk(_module(file)) if isinstance(node, Function)]


def namesakes(root: Path, piece: Piece) -> list[ast.AST]:
    """The functions of the piece's name in its file, or else the whole file."""
    name = piece.name.rpartition(".")[2]
    functions = _functions(root / piece.path) if piece.line else []
    found: list[ast.AST] = [node for node in functions if getattr(node, "name", "<lambda>") == name]
    return found if functions else [_module(root / piece.path)]


def nodes_of(root: Path, piece: Piece) -> list[ast.AST]:
    """More than one only where lambdas share a line."""
    return [node for node in namesakes(root, piece) if _first_line(node) in (0, piece.line)]


def _first_line(node: ast.AST) -> int:
    return min(getattr(each, "lineno", 0) for each in (node, *getattr(node, "decorator_list", ())))


def statements(node: ast.AST, depth: int = 0) -> Iterator[Statement]:
    if isinstance(node, ast.Module):
        for each in node.body:
            yield from statements(each)
        return
    if _has_no_effect(node):
        return
    blocks = {name: block for name in BLOCKS if isinstance(block := getattr(node, name, None), list)}
    head = copy.copy(node)
    for name in blocks:
        setattr(head, name, [])
    if isinstance(head, ast.FunctionDef | ast.AsyncFunctionDef):
        head.decorator_list = [each for each in head.decorator_list if not _is_airflows(each)]
        head.returns, head.args = None, copy.deepcopy(head.args)
        for argument in ast.walk(head.args):
            if isinstance(argument, ast.arg):
                argument.annotation = None
        _drop_idle_parameters(head.args, node)
    elif isinstance(head, ast.AnnAssign) and head.value:
        head = ast.copy_location(ast.Assign([head.target], head.value), head)
    located: Any = getattr(node, "pattern", node)
    inner = (
        _first_line(each.pattern if isinstance(each, ast.match_case) else each)
        for block in blocks.values()
        for each in block[:1]
    )
    last = min(inner, default=(located.end_lineno or 0) + 1)
    text = " ".join(unparse(head).strip().splitlines())
    yield Statement("  " * depth + text, range(located.lineno, max(last, located.lineno + 1)))
    for name, block in blocks.items():
        if block and name in ("orelse", "finalbody"):
            yield Statement("  " * depth + ("else:" if name == "orelse" else "finally:"), range(0))
        for each in block:
            yield from statements(each, depth + 1)


def _drop_idle_parameters(arguments: ast.arguments, function: ast.AST) -> None:
    """Those that default to None and are never read, as a context key is once nothing uses it."""
    read = {each.id for each in ast.walk(function) if isinstance(each, ast.Name)}
    for index in range(-min(len(arguments.defaults), len(arguments.args)), 0):
        if arguments.args[index].arg not in read and unparse(arguments.defaults[index]) == "None":
            del arguments.args[index], arguments.defaults[index]


def _has_no_effect(node: ast.AST) -> bool:
    match node:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
        case ast.ImportFrom(module=str(module)):
            return module.partition(".")[0] == "airflow"
    return False


def _is_airflows(decorator: ast.expr) -> bool:
    return unparse(decorator).partition("(")[0].partition(".")[0] in AIRFLOW_DECORATORS
