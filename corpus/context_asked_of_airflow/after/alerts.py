"""What tasks and callbacks asked of the database."""

from datetime import datetime
from types import SimpleNamespace
from typing import Any

from airflow.sdk import DAG, CronDataIntervalTimetable, task
from airflow.utils.state import DagRunState, State
from notes import note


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


def task_failed(context):
    ti = context["task_instance"]
    failed = [each.task_id for each in tasks_of_run(context["ti"], state=State.FAILED)]
    note(f"task_failed-{context['ds']}", [failed, 0 <= (
        (ti.end_date - ti.start_date).total_seconds()
        if ti.end_date
        else None
    ) < 60, f"{ti.state.value}"])


def dag_failed(context):
    failed = tasks_of_run(context["ti"], state=["failed", "upstream_failed"])
    note(f"dag_failed-{context['ds']}", [len(failed), sorted(each.task_id for each in failed if each.task_id in each.log_url)])


with DAG(
    "alerts",
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    start_date=datetime(2024, 3, 1),
    end_date=datetime(2024, 3, 2),
    max_active_runs=1,
    on_failure_callback=dag_failed,
    catchup=True,
):

    @task
    def weigh(grams):
        return grams

    @task(on_failure_callback=task_failed)
    def spill():
        raise ValueError("on purpose")

    @task
    def never():
        pass

    @task(trigger_rule="all_done")
    def look(**context):
        dag_run = context["dag_run"]
        states = sorted((each.task_id, each.state) for each in tasks_of_run(context["ti"]))
        earlier = context["ti"].get_previous_dagrun(state=DagRunState.FAILED)
        failures = context["ti"].get_dr_count(dag_id="alerts", states=[DagRunState.FAILED])
        values = [states, tasks_of_run(context["ti"], task_id="spill")[0].state, earlier and earlier.run_type == "scheduled"]
        note(f"look-{context['ds']}", [*values, failures, bool(failures), (
            (context["ti"].end_date - context["ti"].start_date).total_seconds()
            if context["ti"].end_date
            else None
        )])

    weigh.expand(grams=[1, 2]) >> spill() >> never() >> look() >> spill.override(on_failure_callback=None)()
