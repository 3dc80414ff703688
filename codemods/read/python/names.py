"""What the names in one file stand for."""

import ast

from codemods.airflow.moves import canonical, star_names
from codemods.read.python.module import Module, Scope, dotted_name, imported_path


def bound_path(module: Module, alias: ast.alias) -> str:
    """The dotted path that an import's local name stands for."""
    statement = module.parents[alias]
    assert isinstance(statement, ast.Import | ast.ImportFrom)
    if isinstance(statement, ast.Import) and not alias.asname:
        return alias.name.partition(".")[0]
    return imported_path(statement, alias)


def star_modules(module: Module) -> list[str]:
    return [bound_path(module, alias)[:-2] or "." for alias in _aliases(module.root, "*")]


def _aliases(scope: Scope, name: str) -> list[ast.alias]:
    return [binding for binding in scope.bindings.get(name, ()) if type(binding) is ast.alias]


def mentions_of(module: Module, scope: Scope, name: str) -> list[str]:
    """What `name` may mean in `scope`: keys of definitions in this file, or "@" and an imported path."""
    owner = scope.owner(name)
    if owner is None:
        if "*" not in module.root.bindings:
            return []
        stars = (
            each
            for each in star_modules(module)
            if not each.startswith("airflow") or name in star_names(each)
        )
        return [f"@{star}.{name}" if star.strip(".") else f"@{star}{name}" for star in stars]
    found = []
    for binding in owner.bindings[name]:
        if type(binding) is ast.alias:
            found.append("@" + bound_path(module, binding))
        elif binding in module.scopes:
            found.append(module.scopes[binding].key)
        elif owner is module.root:
            found.append(name)
        elif name in ("self", "cls") and (holder := class_around(owner)):
            found.append(holder.key)
    return found


def mention(module: Module, node: ast.expr) -> str:
    """What a dotted name means, if it has one meaning. A method of `self` is given as "Class.method"."""
    dotted = dotted_name(node)
    if dotted is None:
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Call):
            receiver = node.value.func
            owner = class_around(module.scope_of(node)) if dotted_name(receiver) == "super" else None
            if owner:
                return f"{owner.key}.super.{node.attr}"
            return f"{made}.{node.attr}" if (made := mention(module, receiver)) else ""
        return ""
    name, dot, rest = dotted.partition(".")
    scope = module.scope_of(node)
    if name in ("self", "cls") and (owner := class_around(scope)):
        return owner.key + dot + rest
    holder = scope.owner(name)
    if rest and holder and len(bindings := holder.bindings[name]) == 1:
        assignment = module.parents[bindings[0]]
        if type(assignment) is ast.Assign and type(assignment.value) is ast.Call:
            maker = assignment.value.func
            if (dotted_name(maker) or name).partition(".")[0] != name and (made := mention(module, maker)):
                return made + dot + rest
    meanings = set(mentions_of(module, scope, name))
    if len(meanings) > 1:
        meanings = {"@" + canonical(each[1:]) if each[0] == "@" else each for each in meanings}
    return meanings.pop() + dot + rest if len(meanings) == 1 else ""


def outside_name(module: Module, node: ast.expr) -> str:
    """The canonical path of an imported name, or ""."""
    found = mention(module, node)
    return canonical(found[1:]) if found.startswith("@") else ""


def class_around(scope: Scope) -> Scope | None:
    while scope.parent:
        scope = scope.parent
        if type(scope.node) is ast.ClassDef:
            return scope
    return None
