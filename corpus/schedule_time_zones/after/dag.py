"""The timetable does not follow the DAG's zone by itself, and a naive start_date defers to default_args."""

from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pendulum
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, CronDataIntervalTimetable, DeltaDataIntervalTimetable, dag

from settings import DEFAULTS, NIGHTLY

OSLO = pendulum.timezone("Europe/Oslo")

for name, start in {"aware": datetime(2024, 1, 1, tzinfo=OSLO), "shifted": pendulum.datetime(2024, 3, 1).in_timezone(OSLO).add(days=2)}.items():
    with DAG(
        f"schedule_{name}",
        start_date=start,
        schedule=CronDataIntervalTimetable("30 6 * * *", timezone="Europe/Oslo"),
        catchup=True,
    ):
        EmptyOperator(task_id="only")

with DAG(
    "schedule_from_defaults",
    start_date=datetime(2024, 1, 1),
    default_args=DEFAULTS,
    schedule=CronDataIntervalTimetable(NIGHTLY, timezone="America/New_York"),
    catchup=True,
):
    EmptyOperator(task_id="only")

with DAG(
    "schedule_zoneinfo",
    start_date=datetime(2024, 1, 1, tzinfo=ZoneInfo("Asia/Tokyo")),
    schedule=CronDataIntervalTimetable("@weekly", timezone="Asia/Tokyo"),
    catchup=False,
):
    EmptyOperator(task_id="only")

with DAG(
    "schedule_utc",
    start_date=datetime(2024, 1, 1, tzinfo=timezone.utc),
    schedule=DeltaDataIntervalTimetable(2 * timedelta(hours=3)),
    catchup=True,
):
    EmptyOperator(task_id="only")


@dag(
    start_date=pendulum.parse("2024-01-01", tz="America/Lima"),
    schedule=CronDataIntervalTimetable("@hourly", timezone="America/Lima"),
    catchup=True,
)
def schedule_decorated():
    EmptyOperator(task_id="only")


schedule_decorated()
