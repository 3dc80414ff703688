"""Reading a file's imports and its uses of the watched names."""

import ast
import re
from collections.abc import Iterator
from typing import Literal

from codemods.airflow.moves import star_names
from codemods.airflow.watched import PACKAGES
from codemods.core.spans import Span
from codemods.facts.syntax import Import, Patch, Reference
from codemods.read.python.module import Module, Scope, dotted_name, imported_path, local_name, string_of
from codemods.read.python.references import References

_PATCHERS = {"patch", "setattr", "delattr", "import_string", "import_module", "importorskip"}
_DOTTED = re.compile(r"\w+(\.\w+)+")
_HAS_QUOTE = re.compile("['\"]")
_WORD = re.compile(r"(?<![\w.])\w+")


def read_imports(module: Module) -> tuple[tuple[Import, ...], tuple[Reference, ...]]:
    imports: list[Import] = []
    reader = References(module)
    references = list(reader.of_builtins())
    quoted = _quoted_names(module)
    run = 0
    previous: ast.stmt | None = None
    for statement, scope in sorted(module.imports, key=lambda pair: (pair[0].lineno, pair[0].col_offset)):
        if previous is None or not _adjacent(module, previous, statement):
            run = statement.lineno
        previous = statement
        span, guard = module.span(statement), _guard(module, statement)
        for index, alias in enumerate(statement.names):
            for local, target, form in _bound_names(module, statement, alias):
                owner = scope.owner(local)
                uses = (owner.uses if owner else module.unbound).get(local, [])
                bindings = owner.bindings[local] if owner else []
                others = [] if bindings == [alias] else [each for each in bindings if each is not alias]
                if owner and others:
                    uses = _uses_of_alias(module, owner, statement, alias, uses, others)
                spans, is_sole = tuple(map(module.span, uses)), not others
                fact = Import(
                    span, index, local, target, form, scope.key, run, guard, is_sole, spans, local in quoted
                )
                if target.partition(".")[0] in PACKAGES:
                    references += (reader.of(use, fact.bound, len(imports)) for use in uses)
                imports.append(fact)
    return tuple(imports), tuple(references)


def _bound_names(
    module: Module, statement: ast.Import | ast.ImportFrom, alias: ast.alias
) -> Iterator[tuple[str, str, Literal["from", "module", "aliased module", "star"]]]:
    target = imported_path(statement, alias)
    if isinstance(statement, ast.Import):
        yield local_name(alias), target, "aliased module" if alias.asname else "module"
    elif alias.name != "*":
        yield local_name(alias), target, "from"
    else:
        yield "*", target, "star"
        for name in star_names(target[:-2]):
            if name in module.unbound:
                yield name, target[:-1] + name, "star"


def _uses_of_alias(
    module: Module,
    owner: Scope,
    statement: ast.stmt,
    alias: ast.alias,
    uses: list[ast.Name],
    others: list[ast.AST],
) -> list[ast.Name]:
    """The uses that may mean this import, when the name is bound more than once."""
    if isinstance(statement, ast.Import) and not alias.asname:
        # Of `import a.b` and `import a.c`, a use belongs to the longest path that it starts with.
        paths = [each.name for each in (alias, *others) if type(each) is ast.alias]

        def best(use: ast.Name) -> str | None:
            spelled = f"{dotted_name(module.chain(use)[-1])}."
            return max((path for path in paths if spelled.startswith(path + ".")), key=len, default=None)

        return [use for use in uses if best(use) in (alias.name, None)]
    # After `DAG = DAG(...)` in the same block, the name no longer means the import.
    for other in others:
        later = module.statement(other)
        rebinds = type(other) is not ast.alias and isinstance(later, ast.Assign | ast.AnnAssign | ast.With)
        if rebinds and module.parents[later] is owner.node and later.lineno > statement.lineno:
            last = later.items[-1].context_expr if isinstance(later, ast.With) else later
            uses = [use for use in uses if use.lineno <= (last.end_lineno or 0)]
    return uses


def _adjacent(module: Module, previous: ast.stmt, statement: ast.stmt) -> bool:
    parent = module.parents[statement]
    if parent is not module.parents[previous]:
        return False
    for field in ("body", "orelse", "finalbody"):
        block = getattr(parent, field, ())
        if statement in block:
            return (index := block.index(statement)) > 0 and block[index - 1] is previous
    return False


def _guard(module: Module, statement: ast.stmt) -> Literal["", "try", "except", "if", "typing"]:
    for node, parent in module.ancestors(statement):
        if parent in module.scopes:
            break
        if isinstance(parent, ast.ExceptHandler):
            return "except"
        if isinstance(parent, ast.Try) and node in parent.body:
            return "try"
        if isinstance(parent, ast.If):
            typing = (dotted_name(parent.test) or "").endswith("TYPE_CHECKING") and node in parent.body
            return "typing" if typing else "if"
    return ""


def _quoted_names(module: Module) -> set[str]:
    """Names in string annotations and in `__all__`."""
    holders: list[ast.AST] = [module.statement(each) for each in module.root.bindings.get("__all__", ())]
    holders += (each for each in module.annotations if _HAS_QUOTE.search(module.source(module.span(each))))
    nodes = (node for holder in holders for node in ast.walk(holder))
    return {name for node in nodes for name in _WORD.findall(string_of(node) or "")}


def read_patches(module: Module) -> tuple[Patch, ...]:
    patches = []
    for call in module.calls:
        function = call.func
        name = function.attr if type(function) is ast.Attribute else getattr(function, "id", "")
        if name in _PATCHERS and call.args and _DOTTED.fullmatch(dotted := string_of(call.args[0]) or ""):
            span = module.span(call.args[0])
            inside = Span(span.line, span.column + 1, span.end_line, span.end_column - 1)
            patches.append(Patch(inside if module.source(inside) == dotted else span.start, dotted))
    return tuple(patches)
