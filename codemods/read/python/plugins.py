"""Reading what a file's plugin classes register."""

import ast

from codemods.core.spans import Span
from codemods.read.python.module import Module
from codemods.read.python.names import outside_name

_PLUGIN = "airflow.plugins_manager.AirflowPlugin"


def read_plugin_attributes(module: Module) -> tuple[tuple[str, Span], ...]:
    """Each attribute that a plugin sets, the empty lists of boilerplate aside."""
    if "AirflowPlugin" not in module.text:
        return ()
    found = []
    for node, scope in module.scopes.items():
        if isinstance(node, ast.ClassDef) and any(outside_name(module, b) == _PLUGIN for b in node.bases):
            for name, bindings in scope.bindings.items():
                statement = module.statement(bindings[-1])
                if not _sets_nothing(statement):
                    found.append((name, module.span(statement)))
    return tuple(found)


def _sets_nothing(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return False
    value = statement.value
    return value is None or (isinstance(value, ast.List | ast.Tuple) and not value.elts)
