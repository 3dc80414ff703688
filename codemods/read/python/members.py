"""Reading what functions use of their own operator, and of a DAG that no context gave them."""

import ast

from codemods.airflow.watched import MEMBERS
from codemods.facts.runtime import Member
from codemods.read.python.module import Module, dotted_name


def read_members(module: Module) -> tuple[Member, ...]:
    found = []
    for scope in module.scopes.values():
        uses = scope.uses.get("dag" if scope is module.root else "self", ())
        for links in map(module.chain, uses):
            dotted = dotted_name(end := links[: 2 if scope is module.root else 3][-1]) or ""
            if dotted.startswith("dag.") or f"{dotted}.".startswith(MEMBERS):
                call = module.parents[end]
                arguments = len(call.args) + len(call.keywords) if type(call) is ast.Call else 0
                if key := module.scope_of(end).key:
                    found.append(Member(dotted, module.span(end), key, arguments))
    return tuple(found)
