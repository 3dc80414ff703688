"""Ways to write a start date, each of which gives the DAG its zone."""

from datetime import datetime, time, timedelta

import pendulum
from airflow.sdk import DAG, CronDataIntervalTimetable, DeltaDataIntervalTimetable

OSLO = pendulum.timezone("Europe/Oslo")
NOON = datetime(2024, 1, 1, 12)

parsed = DAG(
    "parsed",
    start_date=datetime.strptime("2024-01-01", "%Y-%m-%d"),
    schedule=CronDataIntervalTimetable("0 6 * * *", timezone="UTC"),
    catchup=True,
)
combined = DAG(
    "combined",
    start_date=datetime.combine(NOON, time(1), OSLO),
    schedule=CronDataIntervalTimetable("0 6 * * *", timezone="Europe/Oslo"),
    catchup=True,
)
midnight = DAG(
    "midnight",
    start_date=datetime.combine(NOON, datetime.min.time()),
    schedule=CronDataIntervalTimetable("0 6 * * *", timezone="UTC"),
    catchup=True,
)
wrapped = DAG(
    "wrapped",
    start_date=pendulum.instance(NOON, "Asia/Tokyo"),
    schedule=CronDataIntervalTimetable("0 6 * * *", timezone="Asia/Tokyo"),
    catchup=True,
)
converted = DAG(
    "converted",
    start_date=OSLO.convert(NOON) - timedelta(days=1),
    schedule=CronDataIntervalTimetable("0 6 * * *", timezone="Europe/Oslo"),
    catchup=True,
)
replaced = DAG(
    "replaced",
    start_date=NOON.replace(tzinfo=OSLO),
    schedule=CronDataIntervalTimetable("0 6 * * *", timezone="Europe/Oslo"),
    catchup=True,
)
borrowed = DAG(
    "borrowed",
    start_date=NOON.replace(tzinfo=OSLO.convert(NOON).tzinfo),
    schedule=CronDataIntervalTimetable("0 6 * * *", timezone="Europe/Oslo"),
    catchup=True,
)
summed = DAG(
    "summed",
    start_date=NOON,
    schedule=DeltaDataIntervalTimetable(timedelta(days=1) + timedelta(hours=2)),
    catchup=True,
)
