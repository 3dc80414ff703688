"""Reading a file's functions, classes and variables, and what each one mentions."""

import ast
import re
import sys
from bisect import bisect_right
from typing import Any

from msgspec.structs import replace

from codemods.airflow.context_keys import WATCHED_KEYS
from codemods.core.spans import Span
from codemods.facts.syntax import Definition, Parameter, ParameterKind
from codemods.read.python.locate import OUTSIDE
from codemods.read.python.module import (
    COMPREHENSIONS,
    Function,
    Module,
    Scope,
    defaults_of,
    dotted_name,
    parameters_of,
    string_of,
)
from codemods.read.python.names import mention, mentions_of

_REST_OF_SIGNATURE = re.compile(r"(?:[\s,/)]|#.*)*?\)(?=\s*(?::|->))")
_USES_KEPT = WATCHED_KEYS | {"result"}  # of post_execute
_NOT_MAPPINGS = {"str", "bool", "int", "float", "list", "List", "tuple", "Tuple", "set", "Set"}
_NOT_MAPPINGS |= {"Optional", "Union", "Sequence", "Iterable", "Literal", "Any"}
_EMPTY: dict[str, Any] = {}  # one for all, since a project has a great many


def read_definitions(module: Module) -> dict[str, Definition]:
    variables = _Variables(module)
    mentions: dict[str, set[str]] = {}
    calls: dict[str, set[str]] = {}
    keys: dict[str, dict[str, set[str | None]]] = {}
    for scope in module.scopes.values():
        for name, loads in scope.loads.items():
            for meaning in mentions_of(module, scope, name):
                if meaning[0] == "@" and meaning[1:].partition(".")[0] in OUTSIDE:
                    continue
                for load in loads:
                    owner, last = scope.key or variables.around(load), module.chain(load)[-1]
                    path = sys.intern(
                        meaning if last is load else meaning + (dotted_name(last) or "")[len(name) :]
                    )
                    mentions.setdefault(owner, set()).add(path)
                    if getattr(module.parents[last], "func", None) is last:
                        calls.setdefault(owner, set()).add(path)
                    if scope.key:
                        keys.setdefault(owner, {}).setdefault(path, set()).add(_key_read(module, last))
    local_names: dict[str, set[str]] = {"": set(module.unbound)}
    for scope in module.scopes.values():
        local_names.setdefault(scope.key, set()).update(scope.bindings)
    found = [
        Definition(name, "variable", module.span(statement), mentioned=len(module.root.bindings[name]) - 1)
        for name, statement in variables.statements.items()
    ]
    found += (
        _definition(module, s) for node, s in module.scopes.items() if not isinstance(node, COMPREHENSIONS)
    )
    return {
        each.key: replace(
            each,
            names=tuple(sorted(local_names.get(each.key, ()))),
            mentions=tuple(sorted(mentions.get(each.key, ()))),
            calls=tuple(sorted(calls.get(each.key, ()))),
            keyed={
                path: tuple(sorted(filter(None, read)))
                for path, read in keys.get(each.key, {}).items()
                if all(read)
            }
            or _EMPTY,
            attributes=each.attributes or _EMPTY,
        )
        for each in found
    }


def _key_read(module: Module, node: ast.expr) -> str | None:
    """The key in `node["key"]`, or in `node("key")` if it ends in `.get`."""
    parent = module.parents[node]
    if type(parent) is ast.Call and parent.args and getattr(node, "attr", "") == "get":
        return string_of(parent.args[0])
    return string_of(parent.slice) if type(parent) is ast.Subscript else None


class _Variables:
    """Module-level assignments, which own the names that their values mention."""

    def __init__(self, module: Module) -> None:
        self.statements: dict[str, ast.stmt] = {}
        self._lines: list[int] = []
        self._names: list[str] = []
        for statement in module.tree.body:
            name = ""
            match statement:
                case ast.Assign([ast.Name(name), *_]) | ast.AnnAssign(ast.Name(name)):
                    self.statements.setdefault(name, statement)
            self._lines.append(statement.lineno)
            self._names.append(name)

    def around(self, node: ast.expr) -> str:
        index = bisect_right(self._lines, node.lineno) - 1
        name = self._names[index] if index >= 0 else ""
        return name if name and node.lineno <= (self.statements[name].end_lineno or 0) else ""


def _definition(module: Module, scope: Scope) -> Definition:
    node = scope.node
    if scope.parent is None or not isinstance(node, Function | ast.ClassDef):
        return Definition("", "module", Span(1, 0, module.text.count("\n") + 2, 0))
    key, span, parent = scope.key, module.span(node), scope.parent.key
    if isinstance(node, ast.Lambda):
        return Definition(
            key, "lambda", span, parent, parameters=_parameters(module, scope, node), signature=span
        )
    decorators = tuple(map(module.span, node.decorator_list))
    if isinstance(node, ast.ClassDef):
        bases = tuple(
            mention(module, base.value if type(base) is ast.Subscript else base) for base in node.bases
        )
        return Definition(
            key,
            "class",
            span,
            parent,
            decorators=decorators,
            bases=bases,
            attributes=_attributes(node, module),
        )
    owner = scope.parent.owner(node.name) or scope.parent
    takes_keys = not WATCHED_KEYS.isdisjoint(scope.bindings)
    has_docstring = takes_keys and ast.get_docstring(node, clean=False) is not None
    return Definition(
        key=key,
        kind="function",
        span=span,
        parent=parent,
        parameters=_parameters(module, scope, node),
        decorators=decorators,
        mentioned=len(owner.uses.get(node.name, ())) + len(owner.bindings[node.name]) - 1,
        suspends=scope.yields or isinstance(node, ast.AsyncFunctionDef),
        returns_mapping=_may_be_mapping(node.returns),
        body=module.span(node.body[min(has_docstring, len(node.body) - 1)]) if takes_keys else None,
        signature=signature_of(module, node),
    )


def _attributes(node: ast.ClassDef, module: Module) -> dict[str, Span]:
    found = {}
    for name, bindings in module.scopes[node].bindings.items():
        statement = module.statement(bindings[-1])
        if (value := getattr(statement, "value", None)) and getattr(value, "elts", None) != []:
            found[name] = module.span(statement)
    return found


def signature_of(module: Module, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Span | None:
    """From `def` to the bracket that ends the parameters."""
    ends = [*map(module.span, parameters_of(node)), *map(module.span, defaults_of(node).values())]
    start = module.offsets(module.span(node))[0]
    last = (
        module.offsets(max(ends, key=lambda span: span.end))[1] if ends else module.text.index("(", start) + 1
    )
    closing = _REST_OF_SIGNATURE.match(module.text, last)
    return closing and module.span_between(start, closing.end())


def _may_be_mapping(annotation: ast.expr | None) -> bool:
    if isinstance(annotation, ast.Subscript):
        annotation = annotation.value
    if annotation is None or isinstance(annotation, ast.BinOp):
        return False
    name = annotation.value if isinstance(annotation, ast.Constant) else dotted_name(annotation)
    return name is not None and str(name).rpartition(".")[2] not in _NOT_MAPPINGS


def _kind(parameter: ast.arg, args: ast.arguments) -> ParameterKind:
    if parameter in args.args:
        return "positional"
    if parameter in args.kwonlyargs:
        return "keyword"
    return "**" if parameter is args.kwarg else "*" if parameter is args.vararg else "positional only"


def _parameters(module: Module, scope: Scope, node: Function) -> tuple[Parameter, ...]:
    defaults, parameters = defaults_of(node), []
    for parameter in parameters_of(node):
        name, default, whole = parameter.arg, defaults.get(parameter.arg), module.span(parameter)
        is_none = type(default) is ast.Constant and default.value is None
        parameters.append(
            Parameter(
                name=name,
                kind=_kind(parameter, node.args),
                span=Span(whole.line, whole.column, whole.line, whole.column + len(name)),
                default="None" if is_none else "other" if default else "",
                uses=tuple(map(module.span, scope.uses.get(name, ()))) if name in _USES_KEPT else (),
                rebound=len(scope.bindings[name]) > 1,
                annotation=module.span(parameter.annotation) if parameter.annotation else None,
            )
        )
    return tuple(parameters)
