"""Parsing users' Python, which may be written for a later version than the one that runs us."""

import ast
import io
import symtable
import sys
import tokenize
import warnings
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from codemods.read.python.newer_syntax import Lowered

_MAY_OVERFLOW = 50_000  # characters


def parse(text: str) -> ast.Module:
    """The tree that the newest Python gives for a text with Unix newlines. Raises what `ast.parse` does."""
    found = _read(text)
    return found if isinstance(found, ast.Module) else found.tree()


def tokens(text: str) -> Iterator[tokenize.TokenInfo]:
    return tokenize.generate_tokens(io.StringIO(for_this_python(text)).readline)


def for_this_python(text: str) -> str:
    """A text for `compile`, `symtable` and `tokenize`, with the names and comments in the same places."""
    lowered = _if_newer(text)
    return lowered.text if lowered else text


def needed_python(text: str) -> tuple[int, int] | None:
    """The first version that parses the text, if that is later than ours."""
    lowered = _if_newer(text)
    return lowered.version if lowered else None


def unparse(node: ast.AST) -> str:
    """Like `ast.unparse`, which before 3.12 refuses some f-strings. Those are then written as calls."""
    try:
        return ast.unparse(node)
    except ValueError:
        return ast.unparse(_AsCalls().visit(deepcopy(node)))


class _AsCalls(ast.NodeTransformer):
    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.Call:
        return ast.Call(ast.Name("f"), list(map(self.visit, node.values)), [])

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.Call:
        parts = filter(None, (node.value, ast.Constant(node.conversion), node.format_spec))
        return ast.Call(ast.Name("format"), list(map(self.visit, parts)), [])


def _if_newer(text: str) -> "Lowered | None":
    try:
        found = _read(text)
    except SyntaxError:
        return None
    return None if isinstance(found, ast.Module) else found


def _read(text: str) -> "ast.Module | Lowered":
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            if sys.version_info < (3, 11) and len(text) > _MAY_OVERFLOW:
                with suppress(SyntaxError):
                    symtable.symtable(text, "", "exec")  # raises RecursionError where 3.10's `parse` crashes
            return ast.parse(text)
        except SyntaxError as error:
            if lowered := _lowered(text, error):
                return lowered
            raise


def _lowered(text: str, error: SyntaxError) -> "Lowered | None":
    if "too many" in error.msg:  # brackets or blocks, which would overflow libcst's stack
        return None
    from codemods.read.python.newer_syntax import lower  # libcst takes a while to import

    return lower(text)
