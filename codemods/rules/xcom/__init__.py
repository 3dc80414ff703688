"""Keep what `xcom_pull` returns.

Without `task_ids`, Airflow 3 looks only at the calling task, so the id is added where exactly one task can
push the key: a returned dict or a provider's operator may push any. `default=` is ignored unless
`map_indexes` is given, and `include_prior_dates` gives every earlier value, so `map_indexes=-1` is added
for a task that is not mapped. An operator's own
`self.xcom_pull(context, ...)` and `xcom_push` go through the task instance. Reported: pulls from several
tasks, which now hold None for each gap; from a mapped task, which give a bare value if it ran once; of a
branch's return value, which is no longer stored; `key=None` and `map_indexes=None`; and values that no
longer pass, such as NaN.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from codemods.airflow.providers import DATABASES
from codemods.core.edits import AddItem, Code, DropItem, Edit, Replace, literal
from codemods.core.findings import Finding, Severity, finding
from codemods.core.spans import Site
from codemods.facts.flows import IN_LIST
from codemods.facts.pipeline import is_known
from codemods.facts.syntax import Call, Expr
from codemods.model.context import Reading
from codemods.model.graph import DagNode, TaskNode
from codemods.model.project import Project
from codemods.model.things import NO_TEXT
from codemods.model.usage import Users
from codemods.rules.xcom import values

BEFORE = """
def weigh(ti):
    ti.xcom_push(key="grams", value=340)

def label(ti):
    print(ti.xcom_pull(key="grams"))
"""
AFTER = """
def weigh(ti):
    ti.xcom_push(key="grams", value=340)

def label(ti):
    print(ti.xcom_pull(key="grams", task_ids="weigh"))
"""

_REMOVED_ARGUMENTS = ("session", "execution_date")
_PUSH_ONLY_THEIR_RESULT = (
    *("airflow.sdk.", "airflow.providers.standard.", "airflow.providers.common.sql."),
    *("airflow.providers.smtp.", "airflow.providers.slack."),
)


class _XComCall(NamedTuple):
    reading: Reading
    name: str
    call: Call
    on_operator: bool  # its first argument is the context
    users: Users

    def get(self, keyword: str, position: int | None = None) -> Expr | None:
        return self.call.get(keyword, None if position is None else position + self.on_operator)

    def text(self, project: Project, expr: Expr | None) -> str | None:
        return project.context.constants.of_expr(self.reading.path, self.reading.access.scope, expr)

    def finding(self, severity: Severity, message: str, *edits: Edit) -> Finding:
        site = Site(self.reading.path, self.call.span)
        return finding(site, severity, message, *edits, dags=self.users.dag_names)


class _Push(NamedTuple):
    key: str | None  # None if computed
    task: TaskNode | None  # None if the trace did not see it


_Pushes = Mapping[DagNode | None, list[_Push]]


def find(project: Project) -> Iterator[Finding]:
    calls = _calls(project)
    pushes: dict[DagNode | None, list[_Push]] = defaultdict(list)
    for push in (each for each in calls if each.name == "xcom_push"):
        key = push.text(project, push.get("key", 0))
        for task in (*push.users.tasks, *push.users.callback_tasks):
            pushes[task.dag].append(_Push(key, task))
        for dag in push.users.suspects:
            pushes[dag].append(_Push(key, None))
    for site in project.phrases("XCom.set"):
        for dag in [dag for dag in project.dags if dag.file == site.path] or project.dags:
            pushes[dag].append(_Push(None, None))
    for xcom in calls:
        if xcom.on_operator:
            yield _through_the_instance(xcom)
        for keyword in filter(xcom.get, _REMOVED_ARGUMENTS):
            yield xcom.finding("breaks", f"{xcom.name} no longer takes {keyword}. Drop it.")
        if xcom.name == "xcom_pull" and not xcom.call.unpacks:
            yield from _pull(project, xcom, pushes)
    yield from values.find(project)


def _calls(project: Project) -> list[_XComCall]:
    calls = {}
    for reading in project.context.readings:
        access, file = reading.access, project.files[reading.path]
        for method, step in pairwise(reading.rest):
            if method.name in ("xcom_pull", "xcom_push") and step.call and not file.is_test:
                on_operator = access.root == "self" and method is access.steps[0]
                is_own_method = (
                    on_operator and f"{access.owner.rpartition('.')[0]}.{method.name}" in file.definitions
                )
                if not is_own_method:
                    users = project.context.users(reading)
                    calls[reading.path, step.span] = _XComCall(
                        reading, method.name, step.call, on_operator, users
                    )
    return list(calls.values())


def _through_the_instance(xcom: _XComCall) -> Finding:
    path, call, access = xcom.reading.path, xcom.call, xcom.reading.access
    context, message = call.get("context", 0), f"Operators no longer have {xcom.name}."
    if not context or context.kind != "name":
        return xcom.finding("breaks", f'{message} Call it on context["ti"].')
    instance = Replace(path, access.span, (str(context.constant), "[", literal("ti", access.quote), "]"))
    return xcom.finding(
        "breaks", message, instance, DropItem(path, call.span, call.index("context") or 0, context.span)
    )


def _is_none(expr: Expr | None) -> bool:
    return expr is not None and expr.kind == "constant" and expr.constant is None


def _pull(project: Project, xcom: _XComCall, pushes: _Pushes) -> Iterator[Finding]:
    ids, key, other_dag = xcom.get("task_ids", 0), xcom.get("key", 2), xcom.get("dag_id", 1)
    if _is_none(key):
        yield xcom.finding("breaks", "xcom_pull no longer takes key=None. Name the key.")
        return
    name = xcom.text(project, key) if key else "return_value"
    is_elsewhere = (
        other_dag and not _is_none(other_dag) and (xcom.text(project, other_dag),) != xcom.users.dag_names
    )
    dags = [] if is_elsewhere else list(xcom.users.dags)
    if ids is None or _is_none(ids):
        sources = _only_pushers(name, dags, pushes) if xcom.users.complete else []
        is_sure = not any(each.dag and _has_unseen_pushers(project, xcom, each.dag, each) for each in sources)
        yield from _without_ids(xcom, sources, may_add=ids is None and is_sure)
    elif ids.kind == "list" or _is_collection(project, xcom, ids):
        only = _sources(project, xcom, ids.parts[0].value, dags) if len(ids.parts) == 1 else []
        if len(ids.parts) != 1 or (
            name == "return_value" and any(_may_return_nothing(project, each) for each in only)
        ):
            message = (
                "A pull from several tasks now holds None for each that has no value, where it left it out."
            )
            yield xcom.finding("changes", f"{message} Filter those out.")
    elif name == "trigger_logical_date_iso":
        message = "TriggerDagRunOperator no longer pushes trigger_logical_date_iso, so this is None."
        yield xcom.finding("changes", f"{message} Give it a logical_date, and use that.")
    elif not (indexes := xcom.get("map_indexes")):
        yield from _from_one_task(xcom, _sources(project, xcom, ids, dags), name)
    elif _is_none(indexes):
        sources = _sources(project, xcom, ids, dags)
        if not sources or any(task.is_expanded for task in sources):
            message = (
                "map_indexes=None now pulls as from a task that is not mapped, where it pulled every index."
            )
            yield xcom.finding("changes", f"{message} Pass the task's output as an argument instead.")


def _is_collection(project: Project, xcom: _XComCall, ids: Expr) -> bool:
    things = project.types.at(xcom.reading.path, ids.span)
    is_of_the_graph = ids.kind == "name" and str(ids.constant).endswith("stream_task_ids")
    return is_of_the_graph or any(each == NO_TEXT or each.around[:1] == (IN_LIST,) for each in things)


def _sources(project: Project, xcom: _XComCall, expr: Expr, dags: list[DagNode]) -> list[TaskNode]:
    """The tasks that an id names: as a string, or as the `task_id` of a variable."""
    tasks, task_id = [task for dag in dags for task in dag.tasks], xcom.text(project, expr)
    variable, _, attribute = str(expr.constant).partition(".")
    if expr.kind == "name" and attribute == "task_id" and not xcom.reading.template:
        file, scope = project.files[xcom.reading.path], xcom.reading.access.scope
        while scope and variable not in file.definitions[scope].names:
            scope = file.definitions[scope].parent
        held = (task for task in tasks if task.fact.site.path == file.path)
        return [
            task
            for task in held
            if (task.fact.placement.scope, task.fact.placement.variable) == (scope, variable)
        ]
    return [task for task in tasks if task.fact.task_id == task_id]


def _may_return_nothing(project: Project, task: TaskNode) -> bool:
    function = task.fact.function
    results = project.types.returned_by(function.symbol) if function else None
    return results is not None and (not results or any(each.name == "none" for each in results))


def _without_ids(xcom: _XComCall, sources: list[TaskNode], may_add: bool) -> Iterator[Finding]:
    if sources and set(sources) >= {*xcom.users.tasks, *xcom.users.callback_tasks}:
        if not xcom.get("map_indexes"):
            yield from _one_value(xcom, sources)
        return
    ids = {task.fact.task_id for task in sources}
    is_plain = len(ids) == 1 and all(map(is_known, ids)) and not any(task.is_expanded for task in sources)
    edits = []
    if is_plain and may_add:
        arguments: dict[str, Code] = {"task_ids": (literal(ids.pop(), xcom.reading.access.quote),)}
        if (_has_default(xcom) or _looks_back(xcom)) and not xcom.get("map_indexes"):
            arguments["map_indexes"] = ("-1",)
        edits = _adding(xcom, arguments)
    message = "Without task_ids, xcom_pull now looks only at the calling task, so it returns None."
    yield xcom.finding(
        "changes", message if edits else f"{message} Name the task that pushes the value.", *edits
    )


def _from_one_task(xcom: _XComCall, sources: list[TaskNode], key: str | None) -> Iterator[Finding]:
    if any(task.is_expanded for task in sources):
        message = "A pull from a mapped task that ran once now gives the bare value, not a sequence of one."
        if _has_default(xcom):
            message += " With no value it gives None, not its default."
        yield xcom.finding("changes", f"{message} Pass the task's output as an argument instead.")
    elif key == "return_value" and any(task.is_branch or task.is_short_circuit for task in sources):
        message = "A task that skips others no longer stores its return value, so this is None."
        yield xcom.finding("changes", f'{message} Pull key="skipmixin_key", or push the value yourself.')
    else:
        yield from _one_value(xcom, sources)


def _one_value(xcom: _XComCall, sources: list[TaskNode]) -> Iterator[Finding]:
    """Only a pull that names a map index still gives the default, or the latest of the earlier values."""
    if _looks_back(xcom):
        message = "With include_prior_dates, xcom_pull now returns every earlier value, not the latest."
    elif _has_default(xcom):
        message = "xcom_pull now returns None, not its default, when there is no value."
    else:
        return
    is_plain = sources and xcom.users.complete and not any(task.is_expanded for task in sources)
    edits = _adding(xcom, {"map_indexes": ("-1",)}) if is_plain else []
    advice = "" if edits else " Add map_indexes=-1 if the task is not mapped."
    yield xcom.finding("changes", message + advice, *edits)


def _looks_back(xcom: _XComCall) -> bool:
    given = xcom.get("include_prior_dates", 3)
    return given is not None and (given.kind != "constant" or bool(given.constant))


def _has_default(xcom: _XComCall) -> bool:
    default = xcom.get("default")
    return default is not None and not _is_none(default)


def _adding(xcom: _XComCall, arguments: Mapping[str, Code]) -> list[Edit]:
    reading, call = xcom.reading, xcom.call
    if not reading.access.editable:
        return []
    if not (reading.template or reading.access.quote):
        return [AddItem(reading.path, call.span, keyword, value) for keyword, value in arguments.items()]
    # Inside a string, where the call keeps its layout.
    added = (piece for keyword, value in arguments.items() for piece in (f", {keyword}=", *value))
    return [Replace(reading.path, call.arguments[-1].value.span.end, tuple(added))]


def _may_push_any_key(project: Project, task: TaskNode) -> bool:
    """By returning a dict whose keys are pushed, or through code that is not in the project."""
    callee = task.fact.function
    function = callee and project.symbols.definition(callee.symbol)
    is_inferred = task.is_taskflow and (not function or function.returns_mapping)
    if task.value("multiple_outputs", is_inferred) not in (False, None):
        return True
    if task.given("python_callable") and not (function or task.fact.code):
        return True
    return not task.fact.operator.startswith(_PUSH_ONLY_THEIR_RESULT) and task.fact.operator not in DATABASES


def _has_unseen_pushers(project: Project, xcom: _XComCall, dag: DagNode, source: TaskNode) -> bool:
    if dag.fact.escaped or not dag.trace.complete or any(task.fact.escaped for task in dag.tasks):
        return True
    pullers = () if xcom.users.callback_tasks else {task for task in xcom.users.tasks if task.dag is dag}
    others = (task for task in dag.tasks if task is not source and _may_push_any_key(project, task))
    # What a puller returns, and all that follows it, comes too late.
    earlier = (any(each is not other and each not in other.ancestors for each in pullers) for other in others)
    return any(is_in_time or not pullers for is_in_time in earlier)


def _only_pushers(key: str | None, dags: list[DagNode], pushes: _Pushes) -> list[TaskNode]:
    """The one task that is seen to push a key, in each DAG. Empty unless each has exactly one."""
    found = []
    for dag in dags if key not in (None, "return_value") else ():
        possible = {push for push in pushes.get(dag, ()) if push.key in (key, None)}
        tasks = {push.task for push in possible}
        if len(tasks) != 1 or (task := tasks.pop()) is None or _Push(key, task) not in possible:
            return []
        found.append(task)
    return found
