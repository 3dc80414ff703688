"""What tasks and callbacks asked of the database."""

from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.models import DagRun
from airflow.utils.state import DagRunState, State
from notes import note


def task_failed(context):
    ti = context["task_instance"]
    failed = [each.task_id for each in context["dag_run"].get_task_instances(state=State.FAILED)]
    note(f"task_failed-{context['ds']}", [failed, 0 <= ti.duration < 60, f"{ti.state}"])


def dag_failed(context):
    dag_run = context.get("dag_run")
    failed = dag_run.get_task_instances(state=["failed", "upstream_failed"])
    note(f"dag_failed-{context['ds']}", [len(failed), sorted(each.task_id for each in failed if each.task_id in each.log_url)])


with DAG(
    "alerts",
    schedule_interval="@daily",
    start_date=datetime(2024, 3, 1),
    end_date=datetime(2024, 3, 2),
    max_active_runs=1,
    on_failure_callback=dag_failed,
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
        states = sorted((each.task_id, each.state) for each in dag_run.get_task_instances())
        earlier = DagRun.get_previous_dagrun(dag_run, state=DagRunState.FAILED)
        failures = DagRun.find(dag_id="alerts", state=DagRunState.FAILED)
        values = [states, dag_run.get_task_instance("spill").current_state(), earlier and earlier.run_type == "scheduled"]
        note(f"look-{context['ds']}", [*values, len(failures), bool(failures), context["ti"].duration])

    weigh.expand(grams=[1, 2]) >> spill() >> never() >> look() >> spill.override(on_failure_callback=None)()
