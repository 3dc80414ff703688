"""Reading one use of a watched name, with the code around it."""

import ast
from collections.abc import Iterator
from functools import cache
from typing import Literal

from codemods.airflow.watched import BUILTINS
from codemods.facts.syntax import OuterCall, Reference
from codemods.read.python.enclosures import enclosures_in
from codemods.read.python.module import Module
from codemods.read.python.names import outside_name


class References:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._enclosures, self._outer_call = enclosures_in(module), cache(self._describe)

    def of_builtins(self) -> Iterator[Reference]:
        for name in BUILTINS:
            yield from (self.of(use, f"builtins.{name}", -1) for use in self._module.unbound.get(name, ()))

    def of(self, use: ast.Name, bound: str, imported: int) -> Reference:
        """`bound` is the path that the name stands for."""
        module = self._module
        links = module.chain(use)
        whole = last = links[-1]
        parent = module.parents[last]
        role: Literal["call", "decorator", "base", "annotation", "other"] = "other"
        call = None
        if type(parent) is ast.Call and parent.func is last:
            role, call, whole = "call", module.call(parent, depth=1), parent
        elif last in getattr(parent, "decorator_list", ()):
            role = "decorator"
        elif type(parent) is ast.ClassDef:
            role = "base"
        elif self._in_annotation(last):
            role = "annotation"
        statement = module.statement(use)
        is_statement = whole is getattr(statement, "value" if type(statement) is ast.Expr else "exc", None)
        return Reference(
            imported=imported,
            dotted=".".join([bound, *(link.attr for link in links if type(link) is ast.Attribute)]),
            spans=tuple(map(module.span, links)),
            scope=module.scope_of(use).key,
            role=role,
            call=call,
            statement=module.span(statement) if is_statement else None,
            enclosures=self._enclosures(use),
            outer_calls=tuple(self._calls_around(whole)),
            quote=module.quoting(last)[0],
        )

    def _calls_around(self, node: ast.expr) -> Iterator[OuterCall]:
        for _, parent in self._module.ancestors(node):
            if isinstance(parent, ast.Lambda | ast.stmt):
                return
            if type(parent) is ast.Call:
                yield self._outer_call(parent)

    def _describe(self, call: ast.Call) -> OuterCall:
        keywords = tuple(each.arg or "**" for each in call.keywords)
        return OuterCall(outside_name(self._module, call.func), keywords)

    def _in_annotation(self, node: ast.AST) -> bool:
        for child, parent in self._module.ancestors(node):
            if not isinstance(parent, ast.expr):
                return child in (getattr(parent, "annotation", None), getattr(parent, "returns", None))
        return False
