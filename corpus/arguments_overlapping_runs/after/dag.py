"""The limit now holds for each run. Once DAG has moved, only a TODO shows that this one is Airflow 2's."""

from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, CronDataIntervalTimetable

# TODO(airflow3): arguments: max_active_tasks now limits each run; check it, then delete this.
with DAG(
    "arguments_overlapping_runs",
    start_date=datetime(2024, 1, 1),
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    max_active_tasks=2,
    catchup=True,
):
    EmptyOperator(task_id="only")
