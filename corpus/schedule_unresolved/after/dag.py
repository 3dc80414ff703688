"""A value that cannot be resolved is renamed and reported, as is the sensor that waits for its DAG."""

import os
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.sensors.external_task import ExternalTaskSensor
from airflow.sdk import DAG, CronDataIntervalTimetable

# TODO(airflow3): schedule: settle dates and catchup as `airflow-codemods check` says, then delete this.
with DAG(
    "schedule_unresolved",
    start_date=datetime(2024, 1, 1),
    schedule=os.getenv("CASE_UNSET"),
    catchup=False,
):
    EmptyOperator(task_id="only")

with DAG(
    "schedule_waiting",
    start_date=datetime(2024, 1, 1),
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    catchup=False,
):
    ExternalTaskSensor(task_id="wait", external_dag_id="schedule_unresolved")
