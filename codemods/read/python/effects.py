"""What a function may do besides returning, as far as its text shows."""

import ast
from collections.abc import Collection, Iterator

from codemods.facts.syntax import MUTATORS
from codemods.read.python.module import Module, Scope, local_name

_READERS = {"len", "str", "list", "dict", "set", "tuple", "sorted", "bool", "print", "join", "dumps", "info"}


def is_changed(module: Module, node: ast.AST) -> bool:
    """Whether the code around `node` changes its value, or a part of it, in place."""
    for child, parent in module.ancestors(node):
        if isinstance(parent, ast.Attribute | ast.Subscript) and parent.value is child:
            if type(parent.ctx) is not ast.Load or getattr(parent, "attr", "") in MUTATORS:
                return True
        elif type(parent) is not ast.Call:
            return type(parent) is ast.AugAssign and parent.target is child
        elif parent.func is not child:
            return getattr(parent.func, "id", "") in ("setattr", "delattr") and child in parent.args[:1]
    return False


def may_be_changed(module: Module, node: ast.AST, followed: frozenset[str] = frozenset()) -> bool:
    """False only if all that the function does with a value is to look at it, or to return it."""
    parent = module.parents[node]
    if is_changed(module, node):
        return True
    if isinstance(parent, ast.BoolOp | ast.IfExp | ast.List | ast.Tuple | ast.Dict):
        return may_be_changed(module, parent, followed)
    match parent:
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            uses = () if name in followed else module.scope_of(parent).uses.get(name, ())
            return any(may_be_changed(module, use, followed | {name}) for use in uses)
        case ast.Call(callee):
            return (getattr(callee, "attr", None) or getattr(callee, "id", "")) not in _READERS
    return isinstance(parent, ast.keyword | ast.Assign | ast.NamedExpr | ast.Yield)


def changed_variables(module: Module, scope: Scope) -> set[tuple[Scope, str]]:
    """The variables that running `scope` may rebind from afar or change in place, each with its owner.

    The functions of the same file that it mentions count too.
    """
    if scope.changes is None:
        scope.changes = found = set()
        pending = [scope]
        for each in pending:
            for owner, name, is_change in _names(module, each):
                if is_change and (each is scope or owner is not each):
                    found.add((owner, name))
                defined = (module.scopes[node] for node in owner.bindings[name] if node in module.scopes)
                pending += [other for other in defined if other not in pending]
    return scope.changes


def acts_on(module: Module, imports: Collection[ast.alias]) -> bool:
    """Whether importing a module may change what these imports of its own stand for."""
    root = module.root
    names = {local_name(alias) for alias in imports}
    if any(owner is root and name in names for owner, name in changed_variables(module, root)):
        return True
    # A call whose result is dropped is made for its effect.
    uses = (use for name in names for use in root.loads.get(name, ()))
    return any(type(module.statement(use)) is ast.Expr for use in uses)


def _names(module: Module, scope: Scope) -> Iterator[tuple[Scope, str, bool]]:
    for name in (*scope.loads, *scope.outer_names):
        if owner := scope.owner(name):
            uses = scope.loads.get(name, ())
            yield owner, name, name in scope.outer_names or any(is_changed(module, use) for use in uses)
