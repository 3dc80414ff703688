"""A value that cannot be resolved keeps its intervals at run time, so the sensor still finds its runs."""

import os
from datetime import datetime, timedelta
from typing import Any

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.sensors.external_task import ExternalTaskSensor
from airflow.sdk import DAG, CronDataIntervalTimetable, DeltaDataIntervalTimetable
from dateutil.relativedelta import relativedelta


def with_intervals(schedule: Any, timezone: Any) -> Any:
    """Give a schedule the data intervals that it had on Airflow 2."""
    if isinstance(schedule, str) and schedule not in ("@once", "@continuous"):
        return CronDataIntervalTimetable(schedule, timezone=timezone)
    if isinstance(schedule, (timedelta, relativedelta)):
        return DeltaDataIntervalTimetable(schedule)
    return schedule


with DAG(
    "schedule_unresolved",
    start_date=datetime(2024, 1, 1),
    schedule=with_intervals(os.getenv("CASE_UNSET"), timezone="UTC"),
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
