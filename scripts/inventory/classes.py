"""Read a class's bases, constructor and deprecation notice from its source."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class ClassSource:
    bases: tuple[str, ...]  # as spelled in the module
    keywords: frozenset[str]  # that its own constructor takes
    passes_keywords_on: bool  # to the constructors of its bases
    adds_nothing: bool  # to its one base, a warning aside


def read_class(node: ast.ClassDef) -> tuple[ClassSource, list[ast.stmt]]:
    """The class, and the statements of its constructor."""
    bases = tuple(ast.unparse(base).partition("[")[0] for base in node.bases)
    members = [member for member in node.body if not _is_filler(member)]
    constructors = [m for m in members if isinstance(m, ast.FunctionDef) and m.name == "__init__"]
    if not constructors:
        return ClassSource(bases, frozenset(), True, len(bases) == 1 and not members), []
    constructor = constructors[-1]
    adds_nothing = len(bases) == 1 and len(members) == 1 and _only_forwards(constructor)
    source = ClassSource(bases, _keywords(constructor), constructor.args.kwarg is not None, adds_nothing)
    return source, constructor.body


def deprecation_notice(nodes: Iterable[ast.AST], docstring: str | None = None) -> str | None:
    """The text of an unconditional `warnings.warn(...)` or `@deprecated(...)` among `nodes`."""
    for node in nodes:
        call = node.value if isinstance(node, ast.Expr) else node
        if _is_warning(call):
            texts = [part.value for part in ast.walk(call) if isinstance(part, ast.Constant)]
            return " ".join(text for text in texts if isinstance(text, str)) or "deprecated"
    if docstring and re.match(r"(this \w+ is )?deprecated", docstring, re.IGNORECASE):
        return docstring
    return None


def _is_warning(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) in ("warnings.warn", "warn", "deprecated")


def _is_filler(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Constant) or _is_warning(statement.value)
    return isinstance(statement, ast.Pass)


def _only_forwards(constructor: ast.FunctionDef) -> bool:
    arguments = constructor.args
    forwarded = [
        stars + argument.arg
        for stars, argument in (("*", arguments.vararg), ("**", arguments.kwarg))
        if argument
    ]
    body = [ast.unparse(statement) for statement in constructor.body if not _is_filler(statement)]
    names_none = len(arguments.args) == 1 and not arguments.kwonlyargs
    return names_none and body == [f"super().__init__({', '.join(forwarded)})"]


def _keywords(constructor: ast.FunctionDef) -> frozenset[str]:
    arguments = constructor.args
    names = {argument.arg for argument in [*arguments.args[1:], *arguments.kwonlyargs]}
    for node in ast.walk(constructor):
        match node:
            case ast.Call(
                func=ast.Attribute(value=ast.Name(id="kwargs"), attr="pop"),
                args=[ast.Constant(value=str(name)), *_],
            ):
                names.add(name)
    return frozenset(names)
