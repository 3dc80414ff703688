# mypy: disable-error-code="import-not-found"
"""Run one DAG with `dag.test()` and report how each task ended."""

from __future__ import annotations

import json
import os
import sys
import tempfile
import time
from datetime import timedelta
from typing import Any

import pendulum
from airflow import settings
from airflow.models import DagRun
from airflow.models import xcom as xcom_models
from sqlalchemy import event

from . import compat, database
from .loading import Location, load_files
from .schedule import SampleRun, Schedule
from .values import describe_error, plain

IDLE_SECONDS = 0.01


def run_dag(
    location: Location,
    files: list[str],
    dag_id: str,
    conf: dict[str, Any],
    manual: bool,
    failing_task: str | None,
) -> dict[str, Any]:
    """`files` holds the DAG's own file, and those of the DAGs that it triggers."""
    bag = load_files(location, files)
    dag = bag.dags[dag_id]
    run = Schedule(dag).sample(manual)
    if run.logical_date > pendulum.now():
        raise ValueError("its first run lies in the future")
    for task in dag.tasks:
        _set(task, "retry_delay", timedelta(0))
    _store_without_later_parsing(bag)
    if failing_task:
        _inject_failure(dag.task_dict[failing_task])
    _shape_next_run(dag_id, run)
    _shorten_idle_waits(dag)

    # The same date for both gives the run one id on both sides.
    names = ("logical_date", "run_after") if compat.AIRFLOW_3 else ("execution_date",)
    try:
        dag_run = dag.test(run_conf=conf, **dict.fromkeys(names, run.logical_date))
    except ValueError as error:
        if type(error).__name__ != "ParamValidationError":
            raise
        return {"state": "refused", "reason": describe_error(error)}
    return _outcome(dag_run)


def _set(task: Any, name: str, value: Any) -> None:
    if compat.is_mapped(task):
        task.partial_kwargs[name] = value
    else:
        setattr(task, name, value)


def _store_without_later_parsing(bag: Any) -> None:
    """`dag.test()` parses every bundle again, so give it an empty one and store the DAGs here."""
    path, kind = tempfile.mkdtemp(dir=os.environ["AIRFLOW_HOME"]), "airflow.dag_processing.bundles.local"
    bundle = {"name": database.BUNDLE, "classpath": f"{kind}.LocalDagBundle", "kwargs": {"path": path}}
    os.environ["AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST"] = json.dumps([bundle])
    database.store(bag)


def _inject_failure(task: Any) -> None:
    def fail(context: Any) -> None:
        raise RuntimeError("failure injected by the test")

    _set(task, "pre_execute" if compat.is_mapped(task) else "_pre_execute_hook", fail)


def _shape_next_run(dag_id: str, run: SampleRun) -> None:
    """`dag.test()` always makes a manual run. Store it as the scheduler or a trigger would have."""

    def shape(_mapper: Any, _connection: Any, row: Any) -> None:
        if row.dag_id == dag_id and not shaped:
            shaped.append(row)
            row.run_type = run.run_type
            row.data_interval_start, row.data_interval_end = run.interval
            if compat.AIRFLOW_3:
                row.run_after = run.run_after
            else:
                row.external_trigger = run.run_type == "manual"

    shaped: list[Any] = []
    event.listen(DagRun, "before_insert", shape)


def _shorten_idle_waits(dag: Any) -> None:
    """The loop in `dag.test()` sleeps a second whenever a skip or a failure moves down one level."""
    sleep = time.sleep

    def impatient_sleep(seconds: float) -> None:
        caller = sys._getframe(1)
        idle = caller.f_code.co_name == "test" and caller.f_locals.get("self") is dag
        sleep(IDLE_SECONDS if idle else seconds)

    time.sleep = impatient_sleep  # type: ignore[assignment]


def _outcome(dag_run: Any) -> dict[str, Any]:
    session = settings.Session()
    dag_run = session.merge(dag_run)
    session.expire_all()
    table = xcom_models.XComModel if compat.AIRFLOW_3 else xcom_models.BaseXCom
    returned = session.query(table.task_id, table.map_index, table.value).filter_by(
        dag_id=dag_run.dag_id, run_id=dag_run.run_id, key="return_value"
    )
    values = {(row.task_id, row.map_index): _returned_value(row) for row in returned}
    instances = sorted(dag_run.get_task_instances(session=session), key=lambda ti: (ti.task_id, ti.map_index))
    tasks = [
        {
            "task_id": instance.task_id,
            "map_index": instance.map_index,
            "state": plain(instance.state) or "none",
            "value": values.get((instance.task_id, instance.map_index)),
        }
        for instance in instances
    ]
    return {"state": plain(dag_run.state), "tasks": tasks}


def _returned_value(row: Any) -> Any:
    if not compat.AIRFLOW_3:
        return plain(xcom_models.BaseXCom.deserialize_value(row))
    from airflow.utils.json import XComDecoder

    return plain(json.loads(json.dumps(row.value), cls=XComDecoder))
