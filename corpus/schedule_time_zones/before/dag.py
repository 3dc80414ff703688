"""The timetable does not follow the DAG's zone by itself, and a naive start_date defers to default_args."""

from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pendulum
from airflow import DAG
from airflow.decorators import dag
from airflow.operators.empty import EmptyOperator

from settings import DEFAULTS, NIGHTLY

OSLO = pendulum.timezone("Europe/Oslo")

for name, start in {"aware": datetime(2024, 1, 1, tzinfo=OSLO), "shifted": pendulum.datetime(2024, 3, 1).in_timezone(OSLO).add(days=2)}.items():
    with DAG(f"schedule_{name}", start_date=start, schedule_interval="30 6 * * *"):
        EmptyOperator(task_id="only")

with DAG("schedule_from_defaults", start_date=datetime(2024, 1, 1), default_args=DEFAULTS, schedule=NIGHTLY):
    EmptyOperator(task_id="only")

with DAG("schedule_zoneinfo", start_date=datetime(2024, 1, 1, tzinfo=ZoneInfo("Asia/Tokyo")), schedule="@weekly", catchup=False):
    EmptyOperator(task_id="only")

with DAG("schedule_utc", start_date=datetime(2024, 1, 1, tzinfo=timezone.utc), schedule=2 * timedelta(hours=3)):
    EmptyOperator(task_id="only")


@dag(start_date=pendulum.parse("2024-01-01", tz="America/Lima"), schedule_interval="@hourly")
def schedule_decorated():
    EmptyOperator(task_id="only")


schedule_decorated()
