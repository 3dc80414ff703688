"""The cluster policy of a throwaway site, which every process of that site loads as its local settings.

It writes down what the database does not keep: rendered fields, errors, and how callbacks ended.
"""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any

from . import project
from .stand_ins import StandIns
from .values import HOME, describe_error, plain_field

PLAN_FILE = Path(HOME, "site.json")
EVENTS_FILE = Path(HOME, "site-events.jsonl")
TASK_CALLBACKS = ("execute", "success", "failure", "retry", "skipped")

_plan: dict[str, Any] = {}


def install() -> None:
    _plan.update(json.loads(PLAN_FILE.read_text(encoding="utf-8")))
    project.enter(_plan["location"])
    StandIns(_plan["stand_ins"])


def might_contain_dag(file_path: str, zip_file: Any = None) -> bool:
    return str(getattr(zip_file, "filename", file_path)) in _plan["files"]


def dag_policy(dag: Any) -> None:
    from . import compat

    # A paused SubDAG would keep its parent waiting, and is never scheduled by itself.
    dag.is_paused_upon_creation = dag.dag_id not in _plan["dag_ids"] and not getattr(dag, "parent_dag", None)
    project.steady_start_dates(dag)
    for kind in ("success", "failure"):
        if callbacks := _as_list(getattr(dag, f"on_{kind}_callback")):
            setattr(dag, f"on_{kind}_callback", _watched(dag.dag_id, None, kind, callbacks))
    for task in dag.tasks:
        held = task.partial_kwargs if compat.is_mapped(task) else None
        changes: dict[str, Any] = {"retry_delay": timedelta(0)}
        for kind in TASK_CALLBACKS:
            name = f"on_{kind}_callback"
            callbacks = _as_list(getattr(task, name, None) if held is None else held.get(name))
            if callbacks or kind == "failure" or (kind == "execute" and task.template_fields):
                watched = _watched(dag.dag_id, task.task_id, kind, callbacks)
                changes[name] = [watched] if compat.AIRFLOW_3 else watched
        for name, value in changes.items():
            setattr(task, name, value) if held is None else held.update({name: value})


def _as_list(callbacks: Any) -> list[Any]:
    return list(callbacks) if isinstance(callbacks, (list, tuple)) else [callbacks] if callbacks else []


def _watched(dag_id: str, task_id: str | None, kind: str, callbacks: list[Any]) -> Callable[[Any], None]:
    from . import compat

    def watched(context: Any) -> None:
        place = {"dag_id": dag_id, "run_id": context["run_id"], "task_id": task_id, "pid": os.getpid()}
        if task_id:
            index = context["ti"].map_index
            place["map_index"] = -1 if index is None else index
        with contextlib.suppress(Exception):
            if task_id and kind == "execute":
                task = context["ti"].task if compat.AIRFLOW_3 else context["task"]
                _record(
                    place,
                    rendered={
                        name: plain_field(name, getattr(task, name, None)) for name in task.template_fields
                    },
                )
            elif task_id and isinstance(error := context.get("exception"), BaseException):
                _record(place, error=describe_error(error))
        if callbacks:
            _record(place, callback=f"on_{kind}_callback", ended="never returned")
            _record(place, callback=f"on_{kind}_callback", ended=_call_all(callbacks, context), is_over=True)

    return watched


def _call_all(callbacks: list[Any], context: Any) -> str:
    errors = []
    for callback in callbacks:
        try:
            callback(context)
        except Exception as error:
            errors.append(describe_error(error))
    return f"raised {errors[0]}" if errors else "returned"


def _record(place: dict[str, Any], **facts: Any) -> None:
    with EVENTS_FILE.open("ab", buffering=0) as file:
        file.write(json.dumps({**place, **facts}).encode() + b"\n")
