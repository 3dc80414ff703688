"""What the conditions around some code say whenever it runs."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from codemods.read.python.module import COMPREHENSIONS, FUNCTIONS, Module

Condition = tuple[ast.expr, bool]  # an expression, and whether it is true
_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_MAY_NOT_RUN = (
    *(ast.If, ast.IfExp, ast.While, ast.For, ast.AsyncFor, ast.BoolOp, ast.Try, ast.Match),
    *COMPREHENSIONS,
)


def conditions(module: Module, node: ast.AST) -> Iterator[Condition]:
    for child, parent in module.ancestors(node):
        if isinstance(parent, ast.If | ast.IfExp) and child is not parent.test:
            body = parent.body if isinstance(parent.body, list) else [parent.body]
            yield from conjuncts(parent.test, child in body)
        elif type(parent) is ast.BoolOp and isinstance(child, ast.expr):
            for earlier in parent.values[: parent.values.index(child)]:
                yield from conjuncts(earlier, type(parent.op) is ast.And)
        if isinstance(child, ast.stmt) and (place := module.once(_places_in, parent).get(child)):
            for way_out in place.ways_out:
                yield from conjuncts(way_out.test, False)


def conjuncts(node: ast.expr, holds: bool) -> Iterator[Condition]:
    """Everything that follows from a condition."""
    if type(node) is ast.UnaryOp and type(node.op) is ast.Not:
        yield from conjuncts(node.operand, not holds)
    elif type(node) is ast.BoolOp and type(node.op) is (ast.And if holds else ast.Or):
        for value in node.values:
            yield from conjuncts(value, holds)
    else:
        yield node, holds


def is_unconditional(module: Module, node: ast.expr, outside_functions: bool = False) -> bool:
    """Whether each call of its function gets to it."""
    for child, parent in module.ancestors(node):
        if isinstance(parent, FUNCTIONS):
            return module.scopes[parent].first_exit >= node.lineno
        if isinstance(parent, _MAY_NOT_RUN) and child is not getattr(parent, "test", None):
            return False
    return outside_functions


def may_fall_through(block: list[ast.stmt]) -> bool:
    """Whether a function with this body may end without a result."""
    return not all(
        isinstance(end, ast.Raise)
        or (isinstance(end, ast.Return) and end.value)
        or (isinstance(end, ast.While) and getattr(end.test, "value", None) is True)
        for end in _ends(block)
    )


def _ends(block: list[ast.stmt]) -> list[ast.stmt | None]:
    """The last statement of each way through it."""
    match block[-1:]:
        case [ast.If(_, body, otherwise)]:
            return _ends(body) + _ends(otherwise)
        case [ast.With(_, body)]:
            return _ends(body)
        case [ast.Try(body, handlers, otherwise)]:
            return [
                end for way in (otherwise or body, *(each.body for each in handlers)) for end in _ends(way)
            ]
    return [block[-1] if block else None]


def block_of(module: Module, statement: ast.stmt) -> list[ast.stmt]:
    place = module.once(_places_in, module.parents[statement]).get(statement)
    return place.block if place else [statement]


class _Place(NamedTuple):
    block: list[ast.stmt]
    ways_out: tuple[ast.If, ...]  # earlier in the block


def _places_in(parent: ast.AST) -> dict[ast.stmt, _Place]:
    found = {}
    for block in (getattr(parent, field, ()) for field in ("body", "orelse", "finalbody")):
        if isinstance(block, list):
            place = _Place(block, ())
            for statement in block:
                found[statement] = place
                if type(statement) is ast.If and all(
                    isinstance(end, _EXITS) for end in _ends(statement.body)
                ):
                    place = _Place(block, (*place.ways_out, statement))
    return found
