"""List how a DAG, or a run of it, differs between the two sides."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

import msgspec

from codemods.verify.snapshots import Dag, RunOutcome, Schedule, Task

_OfDag = Literal["import", "dag", "schedule", "setting", "param"]
_OfTask = Literal["task", "operator", "edge", "trigger rule", "role", "rendered"]
Aspect = Literal[_OfDag, _OfTask, "run", "state", "value"]


class Difference(msgspec.Struct, frozen=True):
    aspect: Aspect
    before: Any
    after: Any
    task: str | None = None
    name: str | None = None  # The setting, param or field; for an edge, the upstream task.
    conf: dict[str, Any] | None = None  # Set where it was seen in a run.
    rule: str | None = None  # Set where a rule makes this change on purpose.

    @property
    def subject(self) -> tuple[Aspect, str | None, str | None]:
        return self.aspect, self.task, self.name


def compare_dags(before: Dag, after: Dag) -> Iterator[Difference]:
    yield from _compare_schedules(before.schedule, after.schedule)
    yield from _compare_shared_keys("setting", before.settings, after.settings)
    for name in _keys_of_either(before.params, after.params):
        yield from _compare("param", before.params.get(name), after.params.get(name), name=name)
    for task_id in _keys_of_either(before.tasks, after.tasks):
        old, new = before.tasks.get(task_id), after.tasks.get(task_id)
        if old and new:
            yield from _compare_tasks(task_id, old, new)
        else:
            yield Difference("task", old and old.operator, new and new.operator, task_id)
    old_edges, new_edges = before.edges, after.edges
    for edge in sorted(old_edges ^ new_edges):
        yield Difference("edge", edge in old_edges, edge in new_edges, task=edge[1], name=edge[0])


def compare_runs(dag: Dag, before: RunOutcome, after: RunOutcome) -> Iterator[Difference]:
    """`dag` is the DAG before migration."""
    if before.state != after.state:
        yield Difference("run", _run_state(before), _run_state(after))
    if not (before.tasks and after.tasks):
        return
    old_tasks, new_tasks = ({(t.task_id, t.map_index): t for t in run.tasks} for run in (before, after))
    for key in _keys_of_either(old_tasks, new_tasks):
        task_id, map_index = key
        if task_id not in dag.tasks:
            continue  # Already listed as an added task.
        name = None if map_index < 0 else f"[{map_index}]"
        old, new = old_tasks.get(key), new_tasks.get(key)
        if not old or not new or old.state != new.state:
            yield Difference("state", old and old.state, new and new.state, task_id, name)
        elif new.value is not None or not dag.tasks[task_id].skips_others:
            # Airflow 3 stores no value for a task that skips others. A task that reads it shows that.
            yield from _compare("value", old.value, new.value, task_id, name)


def _run_state(run: RunOutcome) -> str:
    return f"{run.state} ({run.reason})" if run.reason else run.state


def _compare_schedules(before: Schedule, after: Schedule) -> Iterator[Difference]:
    for field in Schedule.__struct_fields__:
        old, new = getattr(before, field), getattr(after, field)
        if field != "catchup" or None not in (old, new):
            yield from _compare("schedule", old, new, name=field)


def _compare_tasks(task_id: str, before: Task, after: Task) -> Iterator[Difference]:
    # A removed operator was a thin subclass of its successor.
    succeeded = after.operator in before.classes and before.skips_others == after.skips_others
    merged = after.deferrable and before.operator == f"{after.operator}Async"
    if not (succeeded or merged):
        yield Difference("operator", before.operator, after.operator, task_id)
    yield from _compare("trigger rule", before.trigger_rule, after.trigger_rule, task_id)
    yield from _compare("role", before.role, after.role, task_id)
    settings = {name: value for name, value in before.settings.items() if name not in before.rendered}
    if settings.get("conn_id") is None:  # A default that the operator now spells out.
        settings.pop("conn_id", None)
    yield from _compare_shared_keys("setting", settings, after.settings, task_id)
    for field in sorted(before.rendered.keys() & after.rendered.keys()):
        old, new = before.rendered[field], after.rendered[field]
        # One release of a provider fills a default in at once, and another as the task runs.
        if not (field in before.defaulted and field in after.defaulted and None in (old, new)):
            yield from _compare_rendered(task_id, field, old, new)
    for field in sorted(before.rendered.keys() & after.render_errors.keys()):
        yield Difference(
            "rendered", before.rendered[field], f"<{after.render_errors[field]}>", task_id, field
        )
    for field in sorted(before.render_errors.keys() & after.rendered.keys()):
        yield Difference(
            "rendered", f"<{before.render_errors[field]}>", after.rendered[field], task_id, field
        )


def _compare_rendered(task_id: str, field: str, before: Any, after: Any) -> Iterator[Difference]:
    """Descends into containers, so that one unsteady or changed item does not hide the others."""
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            old, new = (side.get(key, "<absent>") for side in (before, after))
            yield from _compare_rendered(task_id, f"{field}.{key}", old, new)
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for index, (old, new) in enumerate(zip(before, after, strict=True)):
            yield from _compare_rendered(task_id, f"{field}[{index}]", old, new)
    else:
        nested = "." in field or "[" in field
        # Operators differ between releases in how they store an argument that was not given.
        if nested or not (before in (None, [], {}) and after in (None, [], {})):
            yield from _compare("rendered", before, after, task_id, field)


def _compare_shared_keys(
    aspect: Aspect, before: Mapping[str, Any], after: Mapping[str, Any], task_id: str | None = None
) -> Iterator[Difference]:
    for name in before:
        if name in after:
            yield from _compare(aspect, before[name], after[name], task_id, name)


def _compare(
    aspect: Aspect, before: Any, after: Any, task_id: str | None = None, name: str | None = None
) -> Iterator[Difference]:
    # Python holds 1, 1.0 and True to be equal. For a setting they are, but not for a value.
    same = before == after and (aspect == "setting" or _as_json(before) == _as_json(after))
    if not same:
        yield Difference(aspect, before, after, task_id, name)


def _as_json(value: Any) -> bytes:
    return msgspec.json.encode(value, order="sorted")


def _keys_of_either(before: Mapping[Any, Any], after: Mapping[Any, Any]) -> list[Any]:
    return sorted({*before, *after})
