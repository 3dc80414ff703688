"""What the conditions around some code say whenever it runs."""

import ast
from collections.abc import Iterator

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
        for statement in block_of(module, child) if isinstance(child, ast.stmt) else ():
            if statement is child:
                break
            if type(statement) is ast.If and statement.body and isinstance(statement.body[-1], _EXITS):
                yield from conjuncts(statement.test, False)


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
    match block[-1:]:
        case [ast.Return(value)]:
            return value is None
        case [ast.Raise() | ast.While(ast.Constant(True))]:
            return False
        case [ast.If(_, body, otherwise)]:
            return may_fall_through(body) or may_fall_through(otherwise)
        case [ast.With(_, body)]:
            return may_fall_through(body)
        case [ast.Try(body, handlers, otherwise)]:
            return any(map(may_fall_through, (otherwise or body, *(each.body for each in handlers))))
    return True


def block_of(module: Module, statement: ast.stmt) -> list[ast.stmt]:
    blocks = (getattr(module.parents[statement], field, ()) for field in ("body", "orelse", "finalbody"))
    return next((block for block in blocks if isinstance(block, list) and statement in block), [statement])
