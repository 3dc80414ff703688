"""Keep what `xcom_pull` returns.

Without `task_ids`, Airflow 3 looks only at the calling task, so the id is added where exactly one task
pushes the key. `default=` is ignored unless `map_indexes` is given, so `map_indexes=-1` is added for a
task that is not mapped. An operator's own `self.xcom_pull(context, ...)` and `xcom_push` go through the
task instance. Reported: pulls from several tasks, which now hold None for each gap; from a mapped task,
which give a bare value if it ran once; of a branch's return value, which is no longer stored; and `key=None`.
"""

from collections.abc import Iterator
from typing import NamedTuple

from codemods.facts.pipeline import is_known
from codemods.facts.syntax import Call, Expr, Site
from codemods.findings import Finding, finding
from codemods.model.context import Reading
from codemods.model.graph import TaskNode
from codemods.model.project import Project, grouped
from codemods.model.usage import Users
from codemods.rewrite.edits import AddItem, Code, DropItem, Edit, Replace, literal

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


class _XComCall(NamedTuple):
    reading: Reading
    name: str
    call: Call
    on_operator: bool  # its first argument is the context

    def get(self, keyword: str, position: int | None = None) -> Expr | None:
        return self.call.get(keyword, None if position is None else position + self.on_operator)


def find(project: Project) -> Iterator[Finding]:
    calls = {}
    for reading in project.context.readings:
        for method, step in zip(reading.rest, reading.rest[1:], strict=False):
            if (
                method.name in ("xcom_pull", "xcom_push")
                and step.call
                and not project.files[reading.path].is_test
            ):
                on_operator = reading.access.root == "self" and method is reading.access.steps[0]
                calls[reading.path, step.span] = _XComCall(reading, method.name, step.call, on_operator)
    pushes = [
        (each, project.context.users(each.reading)) for each in calls.values() if each.name == "xcom_push"
    ]
    pushers = grouped(
        ((each, task) for each, users in pushes for task in (*users.tasks, *users.callback_tasks)),
        lambda pair: pair[1].dag,
    )
    for each in calls.values():
        if each.on_operator:
            yield from _through_the_instance(each)
        if each.name == "xcom_pull" and not each.call.unpacks:
            yield from _pull(each, project.context.users(each.reading), pushers)  # type: ignore[arg-type]


def _through_the_instance(xcom: _XComCall) -> Iterator[Finding]:
    path, call, access = xcom.reading.path, xcom.call, xcom.reading.access
    context = call.get("context", 0)
    if context and context.kind == "name":
        index = call.index("context") or 0
        instance = Replace(path, access.span, (str(context.constant), "[", literal("ti", access.quote), "]"))
        message = f"Operators no longer have {xcom.name}."
        yield finding(
            Site(path, call.span), "breaks", message, instance, DropItem(path, call.span, index, context.span)
        )


def _adding(xcom: _XComCall, keyword: str, value: Code) -> list[Edit]:
    reading, call = xcom.reading, xcom.call
    if not reading.access.editable:
        return []
    if reading.template or reading.access.quote:
        return [Replace(reading.path, call.arguments[-1].value.span.end, (f", {keyword}=", *value))]
    return [AddItem(reading.path, call.span, keyword, value)]


def _is_none(expr: Expr | None) -> bool:
    return expr is not None and expr.kind == "constant" and expr.constant is None


def _pull(
    xcom: _XComCall, users: Users, pushers: dict[object, list[tuple[_XComCall, TaskNode]]]
) -> Iterator[Finding]:
    site, dags = Site(xcom.reading.path, xcom.call.span), users.dag_names
    ids, key, default = xcom.get("task_ids", 0), xcom.get("key", 2), xcom.get("default")
    if _is_none(key):
        yield finding(site, "breaks", "xcom_pull no longer takes key=None. Name the key.", dags=dags)
        return
    is_elsewhere = (
        (other := xcom.get("dag_id", 1)) is not None
        and other.kind == "constant"
        and other.constant not in (None, *dags)
    )
    if ids is None or _is_none(ids):
        sources = [] if is_elsewhere or not users.complete else _sources(key, users, pushers)
        if sources is None:
            return
        message = "Without task_ids, xcom_pull now looks only at the calling task, so it returns None."
        edits = (
            _adding(xcom, "task_ids", (literal(sources[0].fact.task_id, xcom.reading.access.quote),))
            if sources and not ids
            else []
        )
        yield finding(
            site,
            "changes",
            message if edits else f"{message} Name the task that pushes the value.",
            *edits,
            dags=dags,
        )
        if not edits:
            return
    elif ids.kind == "list":
        if len(ids.parts) > 1:
            message = "A pull from several tasks now holds None for each that has no value, where it left it out. Filter those out."
            yield finding(site, "changes", message, dags=dags)
        return
    else:
        sources = [
            t
            for dag in users.dags
            for t in dag.tasks
            if ids.kind == "constant" and t.fact.task_id == ids.constant and not is_elsewhere
        ]
    if xcom.get("map_indexes"):
        return
    if any(source.fact.mapped for source in sources):
        message = "A pull from a mapped task that ran once now gives the bare value, not a sequence of one. Pass the task's output as an argument instead."
        yield finding(site, "changes", message, dags=dags)
    elif (key is None or key.constant == "return_value") and any(
        s.is_branch or s.is_short_circuit for s in sources
    ):
        message = 'A task that skips others no longer stores its return value, so this is None. Pull key="skipmixin_key", or push the value yourself.'
        yield finding(site, "changes", message, dags=dags)
    elif default and not _is_none(default):
        message = "xcom_pull now returns None, not its default, when there is no value."
        edits = _adding(xcom, "map_indexes", ("-1",)) if sources and users.complete else []
        yield finding(
            site,
            "changes",
            message if edits else f"{message} Add map_indexes=-1 if the task is not mapped.",
            *edits,
            dags=dags,
        )


def _sources(
    key: Expr | None, users: Users, pushers: dict[object, list[tuple[_XComCall, TaskNode]]]
) -> list[TaskNode] | None:
    """The one task that pushes a key, in each DAG. Empty if there is no such task; None if it is the puller."""
    found = []
    for dag in users.dags if key and key.kind == "constant" and key.constant != "return_value" else ():
        pushed = [(each.get("key", 0), task) for each, task in pushers.get(dag, ())]
        tasks = {
            task
            for name, task in pushed
            if not name or name.kind != "constant" or (key and name.constant == key.constant)
        }
        sure = all(name and name.kind == "constant" for name, task in pushed if task in tasks)
        if len(tasks) != 1 or not sure:
            return []
        found.append(tasks.pop())
    if found and set(found) >= {*users.tasks, *users.callback_tasks}:
        return None
    is_plain = all(is_known(task.fact.task_id) and not task.fact.mapped for task in found)
    return found if is_plain and len({task.fact.task_id for task in found}) == 1 else []
