"""What the `try` and `with` statements around a node do with its errors."""

import ast
from collections.abc import Iterator, Set

from codemods.read.python.module import Module, dotted_name


def handler_for(module: Module, node: ast.AST, errors: Set[str]) -> ast.ExceptHandler | None:
    """The first handler around `node` that is bare, or names one of `errors`."""
    handlers = _handlers_around(module, node)
    return next((each for each in handlers if not each.type or _caught_by(each).keys() & errors), None)


def _handlers_around(module: Module, node: ast.AST) -> Iterator[ast.ExceptHandler]:
    """The handlers in the same function that see what `node` raises, innermost first."""
    for child, parent in module.ancestors(node):
        if isinstance(parent, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            return
        if isinstance(parent, ast.Try) and child in parent.body:
            yield from parent.handlers


def managers_around(module: Module, node: ast.AST) -> Iterator[ast.expr]:
    """What each `with` around `node` enters, innermost statement first."""
    for _, parent in module.ancestors(node):
        if isinstance(parent, ast.With):
            yield from (item.context_expr for item in parent.items)


def _caught_by(handler: ast.ExceptHandler) -> dict[str, ast.expr]:
    types = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    return {(dotted_name(each) or "").rpartition(".")[2]: each for each in types if each}


def key_error_handlers(module: Module, node: ast.AST) -> list[ast.expr]:
    """The exception list that catches a KeyError from `node` but would miss Airflow 3's error."""
    for handler in _handlers_around(module, node):
        caught = _caught_by(handler)
        if not caught or caught.keys() & {"Exception", "BaseException", "AirflowRuntimeError"}:
            break
        if caught.keys() & {"KeyError", "LookupError"} and handler.type:
            return [handler.type]
    suppressed = (
        manager.args[0]
        for manager in managers_around(module, node)
        if isinstance(manager, ast.Call)
        and (dotted_name(manager.func) or "").endswith("suppress")
        and len(manager.args) == 1
        and module.scope_of(manager) is module.scope_of(node)
    )
    return [error for error in suppressed if dotted_name(error) in ("KeyError", "LookupError")]
