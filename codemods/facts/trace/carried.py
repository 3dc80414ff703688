"""The code and templates that a task gets hold of through its arguments."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from codemods.facts.syntax import Site
from codemods.facts.trace.decorators import Decorated
from codemods.facts.trace.values import (
    CONSTANTS,
    Bound,
    Class,
    Closure,
    Instance,
    TemplateMark,
    Wrapped,
    members,
)
from codemods.files.discover import TEMPLATE_SUFFIXES

_FILE_NAME = re.compile(r"[^\s{}]{1,300}")


class Carried(NamedTuple):
    code: tuple[str, ...]  # definitions, as "path:key"
    templates: tuple[Site, ...]
    files: tuple[str, ...]  # strings that look like the name of a template file


def symbol_of(definition: Closure | Class) -> str:
    module = definition.frame.module
    return f"{module.path}:{module.scopes[definition.node].key}"


def carried_by(values: Iterable[Any]) -> Carried:
    code, templates, files = set(), set(), set()
    pending, seen = list(values), {}
    while pending:
        value = pending.pop()
        kind = type(value)
        if isinstance(value, str) and value.endswith(TEMPLATE_SUFFIXES) and _FILE_NAME.fullmatch(value):
            files.add(str(value))
        if kind in CONSTANTS or id(value) in seen:
            continue
        seen[id(value)] = value
        if kind is TemplateMark:
            templates.add(Site(value.module.path, value.module.span(value.node)))
        elif kind is Closure or kind is Class:
            code.add(symbol_of(value))
        pending += _inside(value) if kind in _HOLDERS else members(value)
    return Carried(tuple(sorted(code)), tuple(sorted(templates)), tuple(sorted(files)))


_HOLDERS = {Closure, Bound, Wrapped, Instance, Decorated}


def _inside(value: Any) -> list[Any]:
    if isinstance(value, Closure):
        frame = value.frame
        captured = [frame.variables.get(name) for name in value.scope.loads] if frame.parent else []
        return [value.wraps, *value.defaults.values(), *captured]
    if isinstance(value, Bound):
        return [value.function, getattr(value.receiver, "of", None)]
    if isinstance(value, Wrapped):
        return [value.function, *value.arguments, value.keywords]
    if isinstance(value, Instance):
        return [value.of, value.unknown, *value.attributes.values()]
    return [value.function]
