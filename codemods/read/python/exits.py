"""Reading the places where a function ends the process with success."""

import ast

from codemods.facts.runtime import Exit
from codemods.read.python.handlers import handler_for
from codemods.read.python.module import Module, dotted_name
from codemods.read.python.names import bound_path

_CATCHING = {"SystemExit", "BaseException"}


def read_exits(module: Module) -> tuple[Exit, ...]:
    uses = [use for name in ("exit", "quit", "SystemExit") for use in module.unbound.get(name, ())]
    for statement, scope in module.imports:
        for alias in (each for each in statement.names if bound_path(module, each) in ("sys", "sys.exit")):
            uses += scope.uses.get(alias.asname or alias.name, ())
    exits = (_exit(module, module.chain(use)[-1]) for use in uses)
    return tuple(sorted((each for each in exits if each and each.scope), key=lambda each: each.span))


def _exit(module: Module, callee: ast.expr) -> Exit | None:
    if "." in (name := dotted_name(callee) or "") and not name.endswith(".exit"):
        return None
    match module.statement(callee):
        case (
            ast.Expr(ast.Call(called, [] | [ast.Constant(0 | None)]))
            | ast.Raise(ast.Call(called, [] | [ast.Constant(0 | None)]) | (ast.Name() as called))
        ) as statement if called is callee:
            scope, handler = module.scope_of(statement), handler_for(module, statement, _CATCHING)
            is_caught = handler is not None and not any(type(each) is ast.Raise for each in ast.walk(handler))
            is_observed = handler is not None or _is_observed(module, statement, scope.node)
            return Exit(module.span(statement), scope.key, is_caught, is_observed)
    return None


def _is_observed(module: Module, statement: ast.stmt, function: ast.AST) -> bool:
    """A file closes the same either way. Any other manager is told of the exception, and may roll back."""
    for _, parent in module.ancestors(statement):
        if parent is function:
            break
        managers = (item.context_expr for item in getattr(parent, "items", ()) if type(item) is ast.withitem)
        if any(dotted_name(getattr(each, "func", parent)) != "open" for each in managers):
            return True
        if any("exc_info" in ast.unparse(each) for each in getattr(parent, "finalbody", ())):
            return True
    return type(function) is not ast.FunctionDef or any(
        isinstance(each, ast.Yield | ast.YieldFrom) for each in ast.walk(function)
    )
