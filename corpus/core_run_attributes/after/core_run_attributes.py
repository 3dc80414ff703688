"""run_type renders differently, and dag_run loses its database methods."""

from datetime import datetime
from types import SimpleNamespace
from typing import Any

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, get_current_context, task


def tasks_of_run(ti: Any, state: Any = None, task_id: Any = None) -> Any:
    """Each task of this run, with the little that Airflow 3 tells of it."""
    states = ti.get_task_states(dag_id=ti.dag_id, run_ids=[ti.run_id])
    wanted = [state] if isinstance(state, str) else state
    page = (ti.log_url or "").partition("/tasks/")[0] + "/tasks/"
    tasks = []
    for key, found in states[ti.run_id].items():
        # A mapped task is listed once for each index.
        name = key if ti.task.dag.has_task(key) else key.rpartition("_")[0]
        if (not wanted or found in wanted) and task_id in (None, key):
            each = SimpleNamespace(task_id=name, state=found, log_url=page + name)
            each.dag_id, each.run_id = ti.dag_id, ti.run_id
            tasks.append(each)
    return tasks


with DAG("core_run_attributes", start_date=datetime(2024, 1, 1), schedule=None):
    kind = BashOperator(task_id="kind", bash_command="echo {{ dag_run.run_type.value }}")

    @task
    def siblings(dag_run=None):
        return sorted(ti.task_id for ti in tasks_of_run(get_current_context()["ti"]))

    kind >> siblings()
