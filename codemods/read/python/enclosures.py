"""The `with` and `try` statements that get to see what some code raises."""

import ast
from collections.abc import Callable, Iterator
from functools import cache

from codemods.facts.syntax import Enclosure, GuardedCall
from codemods.read.python.locate import OUTSIDE
from codemods.read.python.module import FUNCTIONS, Module, dotted_name
from codemods.read.python.names import mention


def enclosures_in(module: Module) -> Callable[[ast.AST], tuple[Enclosure, ...]]:
    """A function that gives those around a node and within its function, innermost first."""
    described = cache(lambda statement, in_body: tuple(_described(module, statement, in_body)))

    def around(node: ast.AST) -> tuple[Enclosure, ...]:
        found: tuple[Enclosure, ...] = ()
        for child, parent in module.ancestors(node):
            if isinstance(parent, FUNCTIONS):
                break
            if isinstance(parent, ast.With | ast.AsyncWith | ast.Try):
                found += described(parent, type(parent) is ast.Try and child in parent.body)
        return found

    return around


def read_guarded_calls(module: Module) -> tuple[GuardedCall, ...]:
    if "except" not in module.text and "suppress" not in module.text:
        return ()
    kinds = (ast.Try, ast.With) if "suppress" in module.text else (ast.Try,)
    blocks = (each for each in module.parents if isinstance(each, kinds))
    lines = {line for each in blocks for line in range(each.lineno, (each.body[-1].end_lineno or 0) + 1)}
    around, found = enclosures_in(module), []
    for call in (each for each in module.calls if each.lineno in lines):
        callee = mention(module, call.func)
        is_outside = callee.startswith("@") and callee[1:].partition(".")[0] in OUTSIDE
        if callee and not is_outside and (enclosures := around(call)):
            found.append(GuardedCall(module.scope_of(call).key, callee, enclosures))
    return tuple(dict.fromkeys(found))


def _described(
    module: Module, statement: ast.With | ast.AsyncWith | ast.Try, in_body: bool
) -> Iterator[Enclosure]:
    if not isinstance(statement, ast.Try):
        for manager in (item.context_expr for item in statement.items):
            arguments = getattr(manager, "args", [])
            callee = dotted_name(getattr(manager, "func", statement)) or ""
            span = module.span(arguments[0]) if arguments else None
            yield Enclosure(
                "with",
                tuple(map(_last_name, arguments)),
                span,
                callee,
                spans=tuple(map(module.span, arguments)),
            )
        return
    for handler in statement.handlers if in_body else ():
        types = getattr(handler.type, "elts", [handler.type] if handler.type else [])
        span = module.span(handler.type) if handler.type else None
        raised = [each.exc for each in ast.walk(handler) if type(each) is ast.Raise]
        reraises = any(each is None or getattr(each, "id", "") == handler.name for each in raised)
        yield Enclosure(
            "except",
            tuple(map(_last_name, types)),
            span,
            "",
            bool(raised),
            tuple(map(module.span, types)),
            reraises,
        )
    if statement.finalbody:
        nodes = (node for each in statement.finalbody for node in ast.walk(each))
        yield Enclosure("finally", tuple(_last_name(node.func) for node in nodes if type(node) is ast.Call))


def _last_name(node: ast.AST) -> str:
    return (dotted_name(node) or "").rpartition(".")[2]
