"""Describe the DAGs of one file in the terms of `codemods.verify.snapshots`."""

from __future__ import annotations

import inspect
import re
import sys
from datetime import datetime
from typing import Any

from . import compat, loading, project, reads
from .code import Code
from .origins import Origins
from .params import declared_params, has_default
from .rendering import render_task
from .schedule import Schedule
from .stand_ins import Plan, StandIns
from .values import JINJA, class_names, describe_error, parameters, plain, plain_field, portable_text

# Arguments that are compared by their effect, or that only say where the object belongs.
NOT_SETTINGS = {
    *("self", "kwargs", "dag", "dag_id", "task_id", "task_group", "default_args", "params", "trigger_rule"),
    *("schedule", "schedule_interval", "timetable", "catchup", "start_date", "end_date", "auto_register"),
    *("is_setup", "is_teardown", "kwargs_to_upstream", "provide_context", "default_view", "orientation"),
}
COMMON_BASES = ("BaseOperator", "BaseSensorOperator")
NAMES_ON_3 = {
    "fail_stop": "fail_fast",
    "concurrency": "max_active_tasks",
    "task_concurrency": "max_active_tis_per_dag",
}
WEIGHT_STRATEGY = re.compile(r"<_(\w+)PriorityWeightStrategy>")


def snapshot_file(
    location: project.Location, file: str, conf: dict[str, Any] | None, stand_ins: Plan
) -> dict[str, Any]:
    loading.enter(location)
    standing_in, origins = StandIns(stand_ins), Origins()
    with reads.recorded() as supplied:
        bag = loading.load_files(location, [file])
    used = sorted(standing_in.used)
    errors = [portable_text(text).strip() for text in bag.import_errors.values()]
    dags = {}
    for dag in bag.dags.values():
        try:
            schedule = Schedule(compat.as_the_scheduler_sees(dag), dag)
        except Exception as error:  # The DAG processor, too, reports this as an import error.
            errors.append(describe_error(error.__cause__ or error))
        else:
            dags[dag.dag_id] = _describe_dag(dag, schedule, conf, origins)
    warnings = {text for texts in getattr(bag, "captured_warnings", {}).values() for text in texts}
    imported = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    return {
        "dags": dags,
        "error": "\n".join(errors) or None,
        "deprecations": sorted(
            portable_text(text)
            for text in warnings
            if text.startswith(location["root"]) and ("deprecat" in text.lower() or "RemovedIn" in text)
        ),
        "sources": sorted(
            {project.relative(each) for each in (file, *imported) if each and project.holds(each)}
        ),
        "supplied": sorted(supplied),
        "stand_ins": used,
    }


def _describe_dag(
    dag: Any, schedule: Schedule, conf: dict[str, Any] | None, origins: Origins
) -> dict[str, Any]:
    params, code = _params(dag.params), Code()
    tasks = {task.task_id: _describe_task(task, params, code, origins) for task in dag.tasks}
    timing = schedule.describe()
    for settings in (task["settings"] for task in tasks.values()):  # The schedule has the DAG's own dates.
        for name, of_dag in (("runs_from", "start_date"), ("runs_until", "end_date")):
            settings[name] = None if settings[name] == timing[of_dag] else settings[name]
    arguments = {**_attributes(dag, type(dag)), "edge_labels": dag.edge_info}
    # Given two start dates, the releases take the zone from different ones. The runs then speak for it.
    if not (dag.start_date and "start_date" in dag.default_args):
        seasons = (datetime(2024, month, 1, tzinfo=dag.timezone) for month in (1, 7))
        arguments["time_zone"] = " ".join(each.strftime("%z") for each in seasons)
    described = {"settings": _settings(arguments), "code": code.reached_from(*arguments.values())}
    # Last, because rendering writes the conf into the params.
    run = schedule.sample(manual=bool(conf))
    for task in dag.tasks:
        tasks[task.task_id].update(render_task(task, run, conf or {}))
    return {
        **described,
        "schedule": timing,
        "params": params,
        "tasks": tasks,
        "pieces": code.pieces,
    }


def _describe_task(task: Any, dag_params: dict[str, Any], code: Code, origins: Origins) -> dict[str, Any]:
    mapped = compat.is_mapped(task)
    kind: type = task.operator_class if mapped else type(task)
    attributes = _attributes(task, kind)
    common = parameters(next(base for base in kind.__mro__ if base.__name__ in COMMON_BASES))
    if mapped:  # It spells out the defaults of BaseOperator, which each release has its own way.
        given = {name: value for name, value in task.partial_kwargs.items() if name not in common}
        attributes.update({name: value for name, value in task.partial_kwargs.items() if name in common})
        given["python_callable"] = getattr(task, "python_callable", given.get("python_callable"))
    else:
        given = {**getattr(task, "_BaseOperator__init_kwargs", {}), **origins.assigned(task)}
    attributes["task_display_name"] = attributes.get("task_display_name") or task.task_id
    if not task.depends_on_past:
        attributes.pop("ignore_first_depends_on_past", None)  # Its default changed, to no effect here.
    group = task.get_closest_mapped_task_group()
    expanded = [
        task._get_specified_expand_input().value if mapped else None,
        group and group._expand_input.value,
    ]
    own_params = {
        name: param for name, param in _params(task.params).items() if param != dag_params.get(name)
    }
    return {
        "classes": class_names(kind),
        "upstream": sorted(task.upstream_task_ids),
        "trigger_rule": plain(task.trigger_rule),
        "role": next((role for role in ("setup", "teardown") if getattr(task, f"is_{role}", False)), "work"),
        "deferrable": getattr(task, "deferrable", False) is True,
        "settings": {
            **_settings(attributes),
            "on_failure_fail_dagrun": getattr(task, "on_failure_fail_dagrun", False),
            "expanded_over": plain(expanded[0]),
            "group_expanded_over": plain(expanded[1]),
            "params": {name: param["default"] for name, param in own_params.items()} or None,
            "runs_from": plain(task.start_date),
            "runs_until": plain(task.end_date),
        },
        "own_settings": [
            name for name in attributes if name not in common and (name != "conn_id" or not attributes[name])
        ],
        "given": _settings(given),
        "as_default": [name for name, value in given.items() if value is parameters(kind).get(name, ...)],
        "assigned": list(origins.assigned(task)),
        "origin": origins.place(task),
        "code": code.reached_from(kind, *given.values(), *attributes.values(), *expanded),
    }


def _attributes(owner: Any, kind: type) -> dict[str, Any]:
    """What the object holds for each parameter of its class."""
    found = {}
    for name in parameters(kind):
        try:
            if (
                name not in NOT_SETTINGS
                and name[0] != "_"
                and (name == "fail_stop" or name not in NAMES_ON_3)
            ):
                found[name] = getattr(owner, name)
        except Exception:  # It is kept under another name, or is a property that needs a run.
            continue
    return found


def _settings(values: dict[str, Any]) -> dict[str, Any]:
    """With each release's spelling of a name or a value made one."""
    settings = {}
    for name, value in values.items():
        if (
            name in NOT_SETTINGS
            or name.startswith("_airflow")
            or (name in NAMES_ON_3 and name != "fail_stop")
        ):
            continue
        value = _without_jinja(plain_field(name, value))
        if name.endswith("_callback") and not isinstance(value, list):
            value = [value] if value else []
        elif name == "retry_exponential_backoff" and not isinstance(value, bool) and value in (0, 2):
            value = bool(value)  # From 3.2 it is the factor.
        elif name == "weight_rule" and (built_in := WEIGHT_STRATEGY.fullmatch(str(value))):
            value = built_in[1].lower()
        elif name == "doc_md" and isinstance(value, str):
            value = inspect.cleandoc(value).strip()  # As Airflow 3 does.
        elif name == "tags":
            value = sorted(set(value or ()))
        settings[NAMES_ON_3.get(name, name)] = value
    return settings


def _without_jinja(value: Any) -> Any:
    """Templates are compared by what they render to."""
    if isinstance(value, dict):
        return {key: _without_jinja(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_jinja, value))
    return JINJA.sub("{{ }}", value) if isinstance(value, str) and "{" in value else value


def _params(params: Any) -> dict[str, Any]:
    return {
        str(name): {
            "default": plain(each.value),
            "required": not has_default(each),
            "schema": plain(each.schema),
        }
        for name, each in declared_params(params)
    }
