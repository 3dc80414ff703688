"""Keep a task that ends in `sys.exit(0)` from failing.

Airflow 2 took an exit code of 0 for success, and Airflow 3 fails the task whatever the code. In a function
that only serves as a plain Python task, the exit becomes `return`. It is reported in a helper, a branch or a
sensor, and where a `with` or a handler could tell the two apart: a transaction rolls back on an exit, and
commits on a return. So is a computed code that may be 0.
"""

from collections.abc import Iterator

from codemods.core.edits import Replace
from codemods.core.findings import Finding, Severity, finding
from codemods.core.spans import Site, Symbol
from codemods.facts.syntax import Enclosure, Reference
from codemods.model.graph import TaskNode
from codemods.model.project import Project
from codemods.model.things import NONE, UNKNOWN, ZERO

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
_EXITS = ("sys.exit", "builtins.exit", "builtins.quit", "builtins.SystemExit")
_CATCHING = {"SystemExit", "BaseException"}


def find(project: Project) -> Iterator[Finding]:
    for file, reference, dotted in project.references(*_EXITS):
        if not (reference.statement and reference.scope) or file.is_test:
            continue
        symbol, site = Symbol(file.path, reference.scope), Site(file.path, reference.statement)
        users = project.usage.of_code(symbol)
        handler = next((each for each in reference.enclosures if each.catches(_CATCHING)), None)
        if (handler and not handler.raises) or all(task.is_isolated for task in users.tasks):
            continue
        if not _is_success(reference, dotted):
            yield from _computed(project, site, reference, users.dag_names)
            continue
        own, function = project.context.tasks_by_function.get(symbol, []), file.definitions[symbol.key]
        is_only_a_task = {*own} == {*users.tasks} and _has_no_other_use(project, symbol, own)
        is_plain = function.kind == "function" and not function.suspends
        if handler or not is_plain or any(map(_can_tell, reference.enclosures)):
            way_out = "A `with` or a handler here sees the exit: do what it does for one, then return."
            yield finding(site, "changes", f"{_MESSAGE} {way_out}", dags=users.dag_names)
        elif is_only_a_task and users.complete and all(map(_ignores_none, own)):
            yield finding(
                site, "changes", _MESSAGE, Replace(site.path, site.span, ("return",)), dags=users.dag_names
            )
        else:
            yield finding(site, "changes", f"{_MESSAGE} Return from the task instead.", dags=users.dag_names)


def _computed(project: Project, site: Site, reference: Reference, dags: tuple[str, ...]) -> Iterator[Finding]:
    for argument in reference.call.arguments[:1] if reference.call else ():
        codes = project.types.at(site.path, argument.value.span)
        if {ZERO, NONE} & codes or UNKNOWN in codes:
            severity: Severity = "changes" if {ZERO, NONE} & codes else "modernize"
            way_out = "Where this code is 0 or None, return from the task instead."
            yield finding(site, severity, f"{_MESSAGE} {way_out}", dags=dags)


def _is_success(reference: Reference, dotted: str) -> bool:
    if not reference.call:
        return dotted == "builtins.SystemExit"
    codes = [each.value for each in reference.call.arguments]
    return dotted in _EXITS and all(each.kind == "constant" and each.constant in (0, None) for each in codes)


def _can_tell(enclosure: Enclosure) -> bool:
    """A file closes the same either way. Any other manager is told of the exception, and may roll back."""
    return enclosure.manager != "open" if enclosure.kind == "with" else "exc_info" in enclosure.names


def _has_no_other_use(project: Project, symbol: Symbol, tasks: list[TaskNode]) -> bool:
    """The call of a `@task` function is what makes its task."""
    is_called = not all(task.is_taskflow for task in tasks) and any(project.symbols.callers(symbol))
    return not (is_called or project.usage.is_callback(symbol) or project.symbols.is_tested(symbol))


def _ignores_none(task: TaskNode) -> bool:
    """Whether nothing acts on the function's return, as a branch or a decorator would."""
    function = task.fact.function
    is_plain = task.kind in ("PythonOperator", "task", "python") and not task.fact.subclass
    return is_plain and function is not None and not function.wrapped
