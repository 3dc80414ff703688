"""List how a DAG differs between the two sides."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from codemods.verify.snapshots import Dag, Schedule, ScheduledRun, Task

_OfDag = Literal["import", "dag", "schedule", "setting", "param", "code"]
_OfTask = Literal["task", "operator", "edge", "trigger rule", "role", "rendered"]
Aspect = Literal[_OfDag, _OfTask, "run", "state", "value", "callback"]

ABSENT = "<absent>"
CLASS = "<class>"  # The key that marks a mapping as an object's attributes.
EMPTY: tuple[Any, ...] = (None, [], {}, "")
RUNS_SHOWN = 5
# Airflow 3 ignores these, whatever they hold. A note says so.
SLA_SETTINGS = ("sla", "sla_miss_callback")


class Difference(msgspec.Struct, frozen=True):
    aspect: Aspect
    before: Any
    after: Any
    task: str | None = None
    name: str | None = None  # The setting, param or field; for an edge, the upstream task.
    conf: dict[str, Any] | None = None  # Set where it was seen in a run.
    rule: str | None = None  # Set where a rule makes this change on purpose.
    run: str | None = None  # Which run, if it is not the one that was asked for.

    @property
    def subject(self) -> tuple[Aspect, str | None, str | None]:
        return self.aspect, self.task, self.name

    @property
    def field(self) -> str:
        """Its name, without the way to an item within."""
        return (self.name or "").partition(".")[0].partition("[")[0]


def compare_dags(before: Dag, after: Dag) -> Iterator[Difference]:
    yield from _compare_schedules(before.schedule, after.schedule)
    yield from _compare_shared_keys("setting", before.settings, after.settings)
    yield from _compare_shared_keys("code", before.code.constants, after.code.constants)
    for name in keys_of_either(before.params, after.params):
        yield from compare("param", before.params.get(name), after.params.get(name), name=name)
    told: set[tuple[str | None, bytes]] = set()
    for task_id in keys_of_either(before.tasks, after.tasks):
        old, new = before.tasks.get(task_id), after.tasks.get(task_id)
        if not old or not new:
            yield Difference("task", old and old.operator, new and new.operator, task_id)
            continue
        yield from _compare_tasks(task_id, old, new)
        for each in _compare_shared_keys("code", old.code.constants, new.code.constants, task_id):
            if (change := (each.name, _as_json([each.before, each.after]))) not in told:
                told.add(change)
                yield each
    old_edges, new_edges = before.edges, after.edges
    for edge in sorted(old_edges ^ new_edges):
        yield Difference("edge", edge in old_edges, edge in new_edges, task=edge[1], name=edge[0])


def _compare_schedules(before: Schedule, after: Schedule) -> Iterator[Difference]:
    for field in Schedule.__struct_fields__:
        old, new = getattr(before, field), getattr(after, field)
        if field == "runs":
            old, new = _from_first_change(old, new)
        if field != "catchup" or None not in (old, new):
            yield from compare("schedule", old, new, name=field)


def _from_first_change(*sides: list[ScheduledRun]) -> Iterator[list[ScheduledRun]]:
    alike = (old == new for old, new in zip(*sides, strict=False))
    first = next((index for index, is_alike in enumerate(alike) if not is_alike), min(map(len, sides)))
    return (runs[first : first + RUNS_SHOWN] for runs in sides)


def _compare_tasks(task_id: str, before: Task, after: Task) -> Iterator[Difference]:
    # A removed operator was a thin subclass of its successor.
    succeeded = after.operator in before.classes and before.skips_others == after.skips_others
    merged = after.deferrable and before.operator == f"{after.operator}Async"
    if not (succeeded or merged or (before.operator, after.operator) == ("DummyOperator", "EmptyOperator")):
        yield Difference("operator", before.operator, after.operator, task_id)
    yield from compare("trigger rule", before.trigger_rule, after.trigger_rule, task_id)
    yield from compare("role", before.role, after.role, task_id)
    if before.operator.endswith("Async") and before.operator != after.operator and not after.deferrable:
        yield Difference("setting", True, False, task_id, "deferrable")
    if succeeded or merged or before.operator in after.classes:
        yield from _compare_arguments(task_id, before, after, ignored={"deferrable"} if merged else set())
    else:
        shared = {name: value for name, value in before.settings.items() if name not in before.rendered}
        yield from _compare_shared_keys("setting", shared, after.settings, task_id)
    yield from compare_rendered(task_id, (before, after), before.rendered, after.rendered)
    for field in sorted(before.rendered.keys() & after.render_errors.keys()):
        error = f"<{after.render_errors[field]}>"
        yield Difference("rendered", before.rendered[field], error, task_id, field)
    for field in sorted(before.render_errors.keys() & after.rendered.keys()):
        error = f"<{before.render_errors[field]}>"
        yield Difference("rendered", error, after.rendered[field], task_id, field)
    # The two are alike in the sample, but not in a run that is started by hand for another date.
    for field in sorted(({*after.with_interval} & before.rendered.keys()) - {*before.with_interval}):
        yield Difference("setting", "the run's date", "its data interval", task_id, f"date in {field}")
    for field in sorted(before.lookups.keys() & after.lookups.keys()):
        old, new = before.lookups[field], after.lookups[field]
        yield from compare("setting", old, new, task_id, f"keys and variables in {field}")


def _compare_arguments(task_id: str, before: Task, after: Task, ignored: set[str]) -> Iterator[Difference]:
    """An argument is compared as it was given to both, else as both hold it, else with a renamed one."""
    ignored |= {
        *SLA_SETTINGS,
        *(before.rendered.keys() & after.rendered.keys()),
        *_left_to_default(before, after),
    }
    for name in {**before.settings, **before.given, **after.given}:
        old, new = before.given.get(name), after.given.get(name)
        if name in ignored:
            continue
        if name in before.assigned and name not in (*after.assigned, *after.settings):
            yield Difference("setting", old, ABSENT, task_id, name)
        elif name in before.given and name in after.given:
            yield from compare_values("setting", old, new, task_id, name)
        elif name in before.settings and name in after.settings:
            yield from compare_values("setting", before.settings[name], after.settings[name], task_id, name)
        elif name in (*before.as_default, *after.as_default):
            continue
        elif old not in EMPTY and not _is_renamed(old, before, after):
            yield Difference("setting", old, ABSENT, task_id, name)
        elif new not in EMPTY and not _is_renamed(new, after, before):
            yield Difference("setting", ABSENT, new, task_id, name)


def _is_renamed(value: Any, task: Task, other: Task) -> bool:
    """A deprecated argument may have been passed on under its new name, so that a task has both."""
    return any(
        each == value and (isinstance(value, str) or task.given.get(name) != value)
        for name, each in other.given.items()
    )


def _left_to_default(before: Task, after: Task) -> list[str]:
    return [name for name in before.own_settings if name not in before.given and name not in after.given]


def changed_defaults(before: Dag, after: Dag) -> list[str]:
    """Those of the operators' own arguments. Most only move the moment at which a default is filled in."""
    changes = (
        f"{new.operator}, {name}: {old.settings[name]} -> {new.settings[name]}"
        for task_id, old in before.tasks.items()
        if (new := after.tasks.get(task_id))
        for name in _left_to_default(old, new)
        if len({repr(task.settings.get(name)) for task in (old, new)}) == 2
        and all(isinstance(task.settings.get(name), str | int | float) for task in (old, new))
    )
    return list(dict.fromkeys(changes))


def compare_rendered(
    task_id: str, tasks: tuple[Task, Task], before: Mapping[str, Any], after: Mapping[str, Any]
) -> Iterator[Difference]:
    for field in sorted(before.keys() & after.keys()):
        old, new = before[field], after[field]
        # One release of a provider fills a default in at once, and another as the task runs.
        if not (all(field in task.defaulted for task in tasks) and None in (old, new)):
            yield from compare_values("rendered", old, new, task_id, field)


def compare_values(
    aspect: Aspect, before: Any, after: Any, task_id: str | None, name: str
) -> Iterator[Difference]:
    # Operators differ between releases in how they store an argument that was not given.
    if not (before in EMPTY and after in EMPTY):
        yield from _descend(Difference(aspect, before, after, task_id, name))


def _descend(whole: Difference) -> Iterator[Difference]:
    """Into containers, so that one unsteady or changed item does not hide the others."""
    before, after = whole.before, whole.after
    if isinstance(before, dict) and isinstance(after, dict):
        is_object = CLASS in before and CLASS in after  # It gains attributes with each release.
        for key in before | after:
            old, new = (side.get(key, ABSENT) for side in (before, after))
            if not is_object or not (ABSENT in (old, new) or (old in EMPTY and new in EMPTY)):
                yield from _descend(replace(whole, before=old, after=new, name=f"{whole.name}.{key}"))
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for index, (old, new) in enumerate(zip(before, after, strict=True)):
            yield from _descend(replace(whole, before=old, after=new, name=f"{whole.name}[{index}]"))
    else:
        yield from compare(whole.aspect, before, after, whole.task, whole.name)


def _compare_shared_keys(
    aspect: Aspect, before: Mapping[str, Any], after: Mapping[str, Any], task_id: str | None = None
) -> Iterator[Difference]:
    for name in before:
        if name in after and name not in SLA_SETTINGS and before[name] is not after[name]:
            yield from compare_values(aspect, before[name], after[name], task_id, name)


def compare(
    aspect: Aspect, before: Any, after: Any, task_id: str | None = None, name: str | None = None
) -> Iterator[Difference]:
    # Python holds 1, 1.0 and True to be equal. For a setting they are, but not for a value.
    same = before == after and (aspect == "setting" or _as_json(before) == _as_json(after))
    if not same:
        yield Difference(aspect, before, after, task_id, name)


def _as_json(value: Any) -> bytes:
    return msgspec.json.encode(value, order="sorted")


def keys_of_either(before: Mapping[Any, Any], after: Mapping[Any, Any]) -> list[Any]:
    return sorted({*before, *after})
