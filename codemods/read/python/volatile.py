"""Reading the arguments of DAGs and tasks that differ from one parse to the next."""

import ast

from codemods.core.spans import Span
from codemods.read.python.module import Module
from codemods.read.python.names import outside_name

_VOLATILE = {"now", "utcnow", "today", "yesterday", "tomorrow", "uuid1", "uuid4", "random", "randint"}
_LIBRARIES = ("datetime.", "pendulum.", "uuid.", "random.", "airflow.")
_BUILDERS = ("airflow.sdk.DAG", "airflow.sdk.dag", "airflow.sdk.task")


def read_volatile_arguments(module: Module) -> tuple[tuple[str, Span], ...]:
    """The function's name and the call, for each clock or random value written inside such an argument."""
    found = []
    for call in module.calls:
        name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
        is_volatile = name in _VOLATILE and outside_name(module, call.func).startswith(_LIBRARIES)
        if is_volatile and _is_in_an_argument(module, call):
            found.append((name, module.span(call)))
    return tuple(found)


def _is_in_an_argument(module: Module, node: ast.expr) -> bool:
    for _, parent in module.ancestors(node):
        if isinstance(parent, ast.Lambda | ast.stmt):
            break
        if isinstance(parent, ast.Call):
            has_id = any(keyword.arg in ("task_id", "dag_id") for keyword in parent.keywords)
            if has_id or outside_name(module, parent.func) in _BUILDERS:
                return True
    return False
