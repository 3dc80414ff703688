"""The old site had catchup off, so catchup=True would start years of runs."""

from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, CronDataIntervalTimetable

with DAG(
    "schedule_site_settings",
    start_date=datetime(2020, 1, 1),
    schedule=CronDataIntervalTimetable("0 3 * * *", timezone="UTC"),
    catchup=False,
):
    EmptyOperator(task_id="only")
