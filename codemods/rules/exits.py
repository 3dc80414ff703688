"""Keep a task that ends in `sys.exit(0)` from failing.

Airflow 2 took an exit code of 0 for success, and Airflow 3 fails the task whatever the code. In a function
that only serves as a plain Python task, the exit becomes `return`. It is reported in a helper, a branch or a
sensor, and where a `with` or a handler could tell the two apart: a transaction rolls back on an exit, and
commits on a return.
"""

from collections.abc import Iterator

from codemods.core.edits import Replace
from codemods.core.findings import Finding, finding
from codemods.core.spans import Site
from codemods.model.graph import TaskNode
from codemods.model.project import Project

BEFORE = """
@task
def load(rows):
    if not rows:
        sys.exit(0)
"""
AFTER = """
@task
def load(rows):
    if not rows:
        return
"""

_MESSAGE = "Exiting now fails the task, even with the code 0."


def find(project: Project) -> Iterator[Finding]:
    for path, file in project.files.items():
        for each in () if file.is_test else file.exits:
            symbol, site = f"{path}:{each.scope}", Site(path, each.span)
            users = project.usage.of_code(symbol)
            if each.is_caught or all(task.is_isolated for task in users.tasks):
                continue
            own = project.context.tasks_by_function.get(symbol, [])
            is_only_a_task = {*own} == {*users.tasks} and _has_no_other_use(project, symbol, own)
            if each.is_observed:
                way_out = "A `with` or a handler here sees the exit: do what it does for one, then return."
                yield finding(site, "changes", f"{_MESSAGE} {way_out}", dags=users.dag_names)
            elif is_only_a_task and users.complete and all(map(_ignores_none, own)):
                yield finding(
                    site, "changes", _MESSAGE, Replace(path, each.span, ("return",)), dags=users.dag_names
                )
            else:
                yield finding(
                    site, "changes", f"{_MESSAGE} Return from the task instead.", dags=users.dag_names
                )


def _has_no_other_use(project: Project, symbol: str, tasks: list[TaskNode]) -> bool:
    """The call of a `@task` function is what makes its task."""
    is_called = not all(task.is_taskflow for task in tasks) and any(project.symbols.callers(symbol))
    return not (is_called or project.usage.is_callback(symbol) or project.symbols.is_tested(symbol))


def _ignores_none(task: TaskNode) -> bool:
    """Whether nothing acts on the function's return, as a branch or a decorator would."""
    function = task.fact.function
    is_plain = task.kind in ("PythonOperator", "task", "python") and not task.fact.subclass
    return is_plain and function is not None and not function.wrapped
