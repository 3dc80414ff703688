"""How the code around a call that makes a task treats the result."""

import ast

from codemods.facts.pipeline import Placement
from codemods.read.python.module import COMPREHENSIONS, Module, dotted_name

_WIRING_CALLS = {"chain", "chain_linear", "cross_downstream", "set_upstream", "set_downstream"}
_MAY_NOT_RUN_ONCE = (*COMPREHENSIONS, ast.Lambda, ast.IfExp, ast.BoolOp)
_BRANCHES = (ast.If, ast.For, ast.While, ast.Try, ast.ExceptHandler, ast.match_case)
_BODIES = ("body", "orelse", "finalbody")
_LOOPS = (*COMPREHENSIONS, ast.For, ast.While)


def placement_of(module: Module, call: ast.expr) -> Placement:
    statement, scope = module.statement(call), module.scope_of(call)
    uses, variable = [call], ""
    if type(statement) is ast.Assign and statement.value is call and len(statement.targets) == 1:
        variable = getattr(statement.targets[0], "id", "")
        if owner := scope.owner(variable):
            # Within the call, the name still has its old value, except in a lambda, which runs later.
            whole = module.span(call)
            uses = [
                use
                for use in owner.uses.get(variable, ())
                if not whole.holds(module.span(use)) or module.scope_of(use).key != scope.key
            ]
    hoistable, looped, in_statement = isinstance(statement, ast.Expr | ast.Assign), False, True
    block = None
    for child, parent in module.ancestors(call):
        in_statement &= child is not statement
        hoistable &= not (in_statement and isinstance(parent, _MAY_NOT_RUN_ONCE))
        looped |= isinstance(parent, _LOOPS)
        if block is None and isinstance(child, ast.stmt) and isinstance(parent, _BRANCHES):
            body = next(each for each in (getattr(parent, name, []) for name in _BODIES) if child in each)
            block = module.span(body[0]).through(module.span(body[-1]))
        if parent is scope.node:
            break
    wiring_only = all(_is_wiring(module, use) for use in uses)
    return Placement(module.span(statement), variable, wiring_only, scope.key, hoistable, looped, block)


def _is_wiring(module: Module, node: ast.AST) -> bool:
    """Whether the value of `node` is used for edges and nothing else."""
    for child, parent in module.ancestors(node):
        if type(parent) is ast.BinOp and isinstance(parent.op, ast.RShift | ast.LShift):
            if parent.left is child:
                return True
        elif type(parent) is ast.Attribute:
            return parent.attr in _WIRING_CALLS
        elif type(parent) is ast.Call:
            name = getattr(parent.func, "attr", None) or dotted_name(parent.func)
            return name in _WIRING_CALLS
        elif not isinstance(parent, ast.List | ast.Tuple):
            return type(parent) is ast.Expr
    return False
