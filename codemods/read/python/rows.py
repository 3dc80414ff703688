"""Which attributes code reads off a query's result, if it does nothing else with it."""

import ast
from typing import cast

from codemods.facts.flows import COUNTED, LENGTH, WALKED, Field
from codemods.read.python.guards import callee_of
from codemods.read.python.module import Module
from codemods.read.python.variables import ends_of


def fields_read(module: Module, node: ast.expr) -> tuple[Field, ...] | None:
    """None if the result, or an item of it, goes anywhere else."""
    found: set[Field] = set()
    return tuple(sorted(found)) if _gather(module, node, found, set()) else None


def _gather(module: Module, node: ast.expr, found: set[Field], seen: set[ast.AST]) -> bool:
    for end, _ in ends_of(module, node):
        parent, span = module.parents[end], module.span(end)
        if end in seen:
            continue
        seen.add(end)
        if type(parent) is ast.Attribute and type(parent.ctx) is ast.Load:
            whole = outer if getattr(outer := module.parents[parent], "func", None) is parent else parent
            found.add(Field(parent.attr, span, module.span(cast(ast.expr, whole))))
        elif type(parent) is ast.Call and callee_of(parent) == "len":
            found.add(Field(LENGTH, span, module.span(parent)))
        elif _is_counted(module, end):
            found.add(Field(COUNTED, span, span))
        elif getattr(parent, "elt", None) is end and isinstance(parent, ast.ListComp | ast.GeneratorExp):
            if not _gather(module, parent, found, seen):
                return False
        elif (items := _items(module, end)) is None or not all(
            _gather(module, each, found, seen) for each in items
        ):
            return False
        else:
            found.add(Field(WALKED, span, span))
    return True


def _is_counted(module: Module, node: ast.expr) -> bool:
    parent = module.parents[node]
    if type(parent) is ast.BoolOp:
        return _is_counted(module, parent)
    is_negated = type(getattr(parent, "op", None)) is ast.Not
    return is_negated or callee_of(parent) == "bool" or getattr(parent, "test", None) is node


def _items(module: Module, node: ast.expr) -> list[ast.Name] | None:
    """The uses of the variable of a loop over it."""
    parent = module.parents[node]
    loop = getattr(parent, "generators", [parent])[0]
    if not isinstance(loop, ast.For | ast.comprehension) or loop.iter is not node:
        return None
    if type(loop.target) is not ast.Name:
        return None
    scope, name = module.scope_of(loop.target), loop.target.id
    uses = scope.uses.get(name, [])
    if len(scope.bindings.get(name, ())) == 1:
        return uses
    # The name serves something else too, as `ti` often does, so only what follows the loop's start counts.
    return [use for use in uses if use.lineno >= loop.target.lineno]
