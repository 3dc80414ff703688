"""Turning an operator with a python_callable into the TaskFlow decorator that does the same."""

from collections.abc import Iterator, Mapping

from codemods.airflow.objects import PYTHON, TASK_TYPES
from codemods.core.edits import AddItem, Edit, Quote, Replace, Transform, Use, Wrap
from codemods.core.findings import Finding, finding
from codemods.core.grouping import grouped
from codemods.core.spans import Span
from codemods.facts.file import FileFacts
from codemods.facts.pipeline import Callee, options_of
from codemods.facts.syntax import Call, Definition, Expr
from codemods.model.graph import TaskNode
from codemods.model.project import Project
from codemods.rules.branch.binding import Declined, check_binding

_FOR_THE_CALL = ("python_callable", "op_args", "op_kwargs")
NOT_OPTIONS = (*_FOR_THE_CALL, "provide_context")
_TRANSFORMER = "codemods.rules.branch.transformer"


def convert(project: Project, decorators: Mapping[str, str]) -> Iterator[Finding]:
    """`decorators` maps an operator's class name to what follows `task`, such as ".branch"."""
    wanted = (task for task in project.tasks if task.fact.operator.removeprefix(PYTHON) in decorators)
    for site, tasks in grouped(wanted, lambda task: task.fact.site).items():
        kind = tasks[0].kind
        decorator = f"@task{decorators[kind]}"
        dags = tuple(sorted({name for task in tasks for name in task.dag_names}))
        try:
            edits = _edits(project, tasks, decorators[kind])
        except Declined as reason:
            yield finding(site, "modernize", f"This {kind} does not become {decorator}: {reason}", dags=dags)
        else:
            yield finding(site, "modernize", f"This {kind} can be {decorator}.", *edits, dags=dags)


def _edits(project: Project, tasks: list[TaskNode], suffix: str) -> list[Edit]:
    """For the tasks that one call makes."""
    first, path = tasks[0], tasks[0].fact.site.path
    edits: list[Edit] = []
    functions: list[tuple[Callee, Definition]] = []
    for task in tasks:
        call = _plain_call(project, task)
        functions.append(_function(project, task))
        edits += check_binding(project, task, *functions[-1])

    given = {each.keyword: each.value for each in call.arguments if each.keyword in NOT_OPTIONS}
    # The decorator infers this from the return annotation, which it cannot even read on some wrappers.
    may_infer = any(callee.wrapped or function.returns_mapping for callee, function in functions)
    if may_infer and not any(task.given("multiple_outputs") for task in tasks):
        edits.append(AddItem(path, call.span, "multiple_outputs", ("False",)))
    edits.append(Replace(path, call.callee, (Use("airflow.sdk.task"), suffix)))
    edits += _guards_against_none(tasks, given)

    callee, function = functions[0]
    flags = ["operator"] * any(_must_stay_an_operator(project, task) for task in tasks)
    is_sole = all(each is function for _, each in functions)
    if is_sole and function.signature and _can_decorate(project, first, callee, function, call):
        flags.append("decorated")
        operator = ("operator", (Quote(call.span, up_to="items"),))
        edits.append(
            Transform(path, function.signature, f"{_TRANSFORMER}:Decorate", (operator,), is_statement=True)
        )
    return [
        *edits,
        Transform(path, call.span, f"{_TRANSFORMER}:Invoke", tuple((flag, ()) for flag in flags), order=-1),
    ]


def _plain_call(project: Project, task: TaskNode) -> Call:
    """The call of the operator, if the decorator takes its options as they are."""
    fact, call = task.fact, task.fact.call
    if fact.subclass:
        raise Declined("it is a subclass, whose own code the decorator would not run. Keep it.")
    if fact.mapped:
        raise Declined("it is mapped. Decorate its function, and map that with .expand_kwargs().")
    is_inspected = task.dag in project.inspectors(TASK_TYPES)
    if is_inspected or not TASK_TYPES.union(["__class__"]).isdisjoint(fact.read_attributes):
        raise Declined("other code looks at the task's type, which the decorator would change. Keep it.")
    if fact.arguments.open or not call or not task.given("task_id"):
        raise Declined("its arguments cannot all be resolved. Write them out in the call.")
    if not any(reference.span == call.callee for reference in project.files[fact.site.path].references):
        raise Declined("its class is chosen elsewhere. Call the operator by its own name.")
    if unwritten := [name for name in _FOR_THE_CALL if task.given(name) and not call.get(name)]:
        raise Declined(f"its {unwritten[0]} is not written in the call itself. Write it out there.")
    retries, written = task.given("retries"), call.get("retries")
    is_converted = written and (written.kind, written.constant) == ("call", "int")
    if retries and not is_converted and not all(isinstance(n, int | None) for n in options_of(retries.value)):
        raise Declined("the decorator rejects a retries that is no int. Put int() around it.")
    return call


def _function(project: Project, task: TaskNode) -> tuple[Callee, Definition]:
    callee = task.fact.function
    function = callee and project.symbols.definition(callee.symbol)
    if not (callee and function):
        raise Declined(
            "its callable cannot be resolved to one function of the project, so its signature is unknown. "
            "Check that the arguments fit it, then put the decorator around it."
        )
    if callee.partial:
        raise Declined("the decorator rejects functools.partial. Pass the partial's arguments in op_kwargs.")
    return callee, function


def _must_stay_an_operator(project: Project, task: TaskNode) -> bool:
    """Whether the code may want more of the task than an XComArg offers."""
    fact, placement = task.fact, task.fact.placement
    is_global = placement.variable and not placement.scope
    if is_global and project.symbols.is_exported(fact.site.path, placement.variable):
        return True
    may_be_a_cleanup = bool(fact.spots) and task.trigger_rule == "all_done"
    return not placement.wiring_only or fact.handled or fact.escaped or may_be_a_cleanup


def _guards_against_none(tasks: list[TaskNode], given: dict[str, Expr]) -> Iterator[Edit]:
    """The operator takes None for no arguments, but None cannot be unpacked."""
    for name, empty in (("op_args", "[]"), ("op_kwargs", "{}")):
        expr = given.get(name)
        values = (value for task in tasks for value in options_of(task.value(name)))
        if expr and expr.kind != "constant" and any(value is None for value in values):
            opening, closing = ("(", ")") if expr.kind in ("choice", "loose") else ("", "")
            yield Wrap(tasks[0].fact.site.path, expr.span, (f"({opening}",), (f"{closing} or {empty})",))


def _can_decorate(project: Project, task: TaskNode, callee: Callee, function: Definition, call: Call) -> bool:
    """Whether this call is the function's only use, and its options mean the same at the `def`."""
    path, placement, callable_ = task.fact.site.path, task.fact.placement, call.get("python_callable")
    is_named_here = callee.path == path and callable_ and callable_.constant == function.name
    is_plain = function.kind == "function" and not (function.decorators or callee.bound or task.is_isolated)
    is_shared = function.mentioned > 1 or (
        not function.parent and project.symbols.is_exported(path, function.name)
    )
    is_above = function.parent in ("", placement.scope) and function.span < call.span
    if not (is_named_here and is_plain and is_above) or is_shared or placement.looped:
        return False
    options = (each.value for each in call.arguments if each.keyword not in NOT_OPTIONS)
    return all(_is_the_same_at(project.files[path], function, placement.scope, each) for each in options)


def _is_the_same_at(file: FileFacts, function: Definition, scope: str, expr: Expr) -> bool:
    """Whether an expression written in `scope` has the same value just before the function's `def`."""
    if expr.kind == "constant":
        return True
    if expr.kind not in ("name", "call", "list", "dict") or (expr.kind == "call" and not expr.constant):
        return False
    if expr.kind in ("name", "call"):
        name = str(expr.constant).partition(".")[0]
        binding = _sole_binding(file, scope, name, imported_only=expr.kind == "call")
        if not (binding and binding < function.span):
            return False
    is_read_in_full = expr.kind == "name" or bool(expr.parts)
    return is_read_in_full and all(
        part.keyword != "?" and _is_the_same_at(file, function, scope, part.value) for part in expr.parts
    )


def _sole_binding(file: FileFacts, scope: str, name: str, imported_only: bool) -> Span | None:
    """The one module-level statement that gives a name its meaning in `scope`."""
    while scope:
        if name in file.definitions[scope].names:
            return None
        scope = file.definitions[scope].parent
    for each in file.imports:
        if (each.scope, each.local) == ("", name) and each.sole:
            return each.statement
    variable = None if imported_only else file.definitions.get(name)
    return variable.span if variable and not variable.mentioned else None
