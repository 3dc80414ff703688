"""Describe the DAGs of one file in the terms of `codemods.verify.snapshots`."""

from __future__ import annotations

from typing import Any

from . import compat
from .loading import Location, load_files
from .params import declared_params, has_default
from .rendering import render_task
from .schedule import Schedule
from .values import describe_error, plain, portable_text

DAG_SETTINGS = [
    "max_active_runs",
    "max_active_tasks",
    "max_consecutive_failed_dag_runs",
    "dagrun_timeout",
    "fail_fast",
    "is_paused_upon_creation",
    "render_template_as_native_obj",
    "on_success_callback",
    "on_failure_callback",
]
TASK_SETTINGS = [
    "retries",
    "retry_delay",
    "retry_exponential_backoff",
    "max_retry_delay",
    "pool",
    "pool_slots",
    "queue",
    "priority_weight",
    "max_active_tis_per_dag",
    "max_active_tis_per_dagrun",
    "execution_timeout",
    "depends_on_past",
    "wait_for_downstream",
    "on_failure_fail_dagrun",
    "do_xcom_push",
    "multiple_outputs",
    "email",
    "inlets",
    "outlets",
    "on_success_callback",
    "on_failure_callback",
    "on_retry_callback",
    "conn_id",
    # Sensors.
    "timeout",
    "poke_interval",
    "mode",
    "soft_fail",
    "execution_delta",
]
AIRFLOW_2_NAMES = {"fail_fast": "fail_stop"}


def snapshot_file(location: Location, file: str, conf: dict[str, Any] | None) -> dict[str, Any]:
    bag = load_files(location, [file])
    errors = [portable_text(text).strip() for text in bag.import_errors.values()]
    dags = {}
    for dag in bag.dags.values():
        try:
            schedule = Schedule(dag)
        except Exception as error:  # The DAG processor, too, reports this as an import error.
            errors.append(describe_error(error))
        else:
            dags[dag.dag_id] = _describe_dag(dag, schedule, conf)
    warnings = {text for texts in getattr(bag, "captured_warnings", {}).values() for text in texts}
    return {
        "dags": dags,
        "error": "\n".join(errors) or None,
        "deprecations": sorted(
            portable_text(text)
            for text in warnings
            if text.startswith(location["root"]) and ("deprecat" in text.lower() or "RemovedIn" in text)
        ),
    }


def _describe_dag(dag: Any, schedule: Schedule, conf: dict[str, Any] | None) -> dict[str, Any]:
    params = _params(dag.params)
    tasks = {task.task_id: _describe_task(task, params) for task in dag.tasks}
    # Last, because rendering writes the conf into the params.
    run = schedule.sample_for_templates(manual=bool(conf))
    for task in dag.tasks:
        tasks[task.task_id].update(render_task(task, run, conf or {}))
    settings = _settings(dag, DAG_SETTINGS)
    return {"schedule": schedule.describe(), "settings": settings, "params": params, "tasks": tasks}


def _describe_task(task: Any, dag_params: dict[str, Any]) -> dict[str, Any]:
    mapped = compat.is_mapped(task)
    settings = _settings(task, TASK_SETTINGS)
    settings["expanded_over"] = _expanded_over(task) if mapped else None
    own_params = {
        name: param for name, param in _params(task.params).items() if param != dag_params.get(name)
    }
    settings["params"] = {name: param["default"] for name, param in own_params.items()} or None
    return {
        "classes": compat.class_names(task.operator_class if mapped else task),
        "upstream": sorted(task.upstream_task_ids),
        "trigger_rule": plain(task.trigger_rule),
        "role": next((role for role in ("setup", "teardown") if getattr(task, f"is_{role}", False)), "work"),
        "deferrable": getattr(task, "deferrable", False) is True,
        "settings": settings,
    }


def _expanded_over(task: Any) -> Any:
    return plain(task._get_specified_expand_input().value)


def _settings(owner: Any, names: list[str]) -> dict[str, Any]:
    """The settings that this DAG or task has, with each release's spelling of a value made one."""
    given = getattr(owner, "partial_kwargs", {})
    settings = {}
    for name in names:
        attribute = name if compat.AIRFLOW_3 else AIRFLOW_2_NAMES.get(name, name)
        if attribute not in given and not hasattr(owner, attribute):
            continue
        value = plain(given[attribute] if attribute in given else getattr(owner, attribute))
        if name.endswith("_callback") and not isinstance(value, list):
            value = [value] if value else []
        elif name == "retry_exponential_backoff" and not isinstance(value, bool) and value in (0, 2):
            value = bool(value)  # From 3.2 it is the factor.
        settings[name] = value
    return settings


def _params(params: Any) -> dict[str, Any]:
    return {
        str(name): {
            "default": plain(each.value),
            "required": not has_default(each),
            "schema": plain(each.schema),
        }
        for name, each in declared_params(params)
    }
