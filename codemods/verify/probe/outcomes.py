# mypy: disable-error-code="import-not-found"
"""Read from the database how a run and its tasks ended."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from airflow.models import xcom as xcom_models
from airflow.utils.session import create_session

from . import compat
from .values import plain

# Airflow's own bookkeeping, which each release keeps its own way.
OWN_XCOMS = (
    "pipeline_inlets",
    "pipeline_outlets",
    "_",
    "skipmixin_key",
    "trigger_run_id",
    "trigger_execution_date_iso",
    "trigger_logical_date_iso",
)


def describe_run(run: Any, events: Sequence[dict[str, Any]] = ()) -> dict[str, Any]:
    """`events` are what `site_hooks` wrote down about it."""
    table = xcom_models.XComModel if compat.AIRFLOW_3 else xcom_models.BaseXCom
    with create_session() as session:
        run = session.merge(run)
        session.expire_all()
        tasks: dict[tuple[str, int], dict[str, Any]] = {
            (each.task_id, _map_index(each)): {"state": plain(each.state) or "none", "xcoms": {}}
            for each in run.get_task_instances(session=session)
        }
        rows = session.query(table.task_id, table.map_index, table.key, table.value)
        for row in rows.filter_by(dag_id=run.dag_id, run_id=run.run_id):
            if not row.key.startswith(OWN_XCOMS) and (row.task_id, row.map_index) in tasks:
                tasks[row.task_id, row.map_index]["xcoms"][row.key] = _value(row)
        interval = plain([run.data_interval_start, run.data_interval_end])
        date = plain(run.logical_date)
        outcome = {"state": plain(run.state), "run_id": run.run_id, "date": date, "interval": interval}
    for event in events:
        holder = tasks.get((event["task_id"], event["map_index"]), {}) if event["task_id"] else outcome
        if "callback" in event:
            holder.setdefault("callbacks", {})[event["callback"]] = event["ended"]
        holder.update({name: event[name] for name in ("rendered", "error") if name in event})
    described = [{"task_id": name, "map_index": index, **tasks[name, index]} for name, index in sorted(tasks)]
    return {**outcome, "tasks": described}


def _map_index(instance: Any) -> int:
    return int(instance.region_index if compat.RELEASE >= (3, 4) else instance.map_index)


def _value(row: Any) -> Any:
    try:
        if not compat.AIRFLOW_3:
            return plain(xcom_models.BaseXCom.deserialize_value(row))
        from airflow.utils.json import XComDecoder

        return plain(json.loads(json.dumps(row.value), cls=XComDecoder))
    except Exception:  # An object of a class that only its task may load.
        stored = row.value if compat.AIRFLOW_3 else json.loads(row.value)
        return plain(stored.get("__data__", stored) if isinstance(stored, dict) else stored)
