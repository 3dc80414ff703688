"""Reading the places where a function ends the process with success."""

import ast

from codemods.facts.handlers import is_handled
from codemods.facts.module import Module, dotted_name
from codemods.facts.names import bound_path
from codemods.facts.runtime import Exit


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
            is_caught = is_handled(module, statement, {"SystemExit", "BaseException"})
            return Exit(module.span(statement), module.scope_of(statement).key, is_caught)
    return None
