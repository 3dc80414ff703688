"""A job for the probe: run one DAG with `dag.test()`, for the cases that no real site would tell apart."""

from __future__ import annotations

import json
import os
import sys
import tempfile
import time
from datetime import timedelta
from typing import Any

import pendulum
from _verify_probe import compat, loading, outcomes, supervisor
from _verify_probe.project import Location
from _verify_probe.schedule import SampleRun, Schedule
from _verify_probe.values import describe_error
from airflow.models import DagRun
from sqlalchemy import event

BUNDLE = "dags-folder"
IDLE_SECONDS = 0.01

supervisor.prepare_api()  # Once, since this is imported before the probe forks.


def run_dag(
    location: Location,
    files: list[str],
    dag_id: str,
    conf: dict[str, Any],
    manual: bool,
    failing_task: str | None,
) -> dict[str, Any]:
    """`files` holds the DAG's own file, and those of the DAGs that it triggers."""
    loading.enter(location)
    bag = loading.load_files(location, files)
    dag = bag.dags[dag_id]
    run = Schedule(compat.as_the_scheduler_sees(dag), dag)._dated_sample(manual)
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
    return outcomes.describe_run(dag_run)


def _set(task: Any, name: str, value: Any) -> None:
    if compat.is_mapped(task):
        task.partial_kwargs[name] = value
    else:
        setattr(task, name, value)


def _store_without_later_parsing(bag: Any) -> None:
    """`dag.test()` parses every bundle again, so give it an empty one and store the DAGs here."""
    path, kind = tempfile.mkdtemp(dir=os.environ["AIRFLOW_HOME"]), "airflow.dag_processing.bundles.local"
    bundle = {"name": BUNDLE, "classpath": f"{kind}.LocalDagBundle", "kwargs": {"path": path}}
    os.environ["AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST"] = json.dumps([bundle])
    _store(bag)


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


def _store(bag: Any) -> None:
    """Record the bag's DAGs, as the DAG processor would."""
    if not compat.AIRFLOW_3:
        bag.sync_to_db()
        return
    from airflow.dag_processing.bundles.manager import DagBundlesManager

    DagBundlesManager().sync_bundles_to_db()
    if compat.RELEASE == (3, 0):
        bag.sync_to_db(BUNDLE, None)
    else:
        compat.dagbag.sync_bag_to_db(bag, BUNDLE, None)
