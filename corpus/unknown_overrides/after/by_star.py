from datetime import datetime

from airflow.sdk import DAG, CronDataIntervalTimetable
import os
SCHEDULE = None
if os.getenv("ENV", "prod") == "prod":
    from production import *
dag = DAG(
    "by_star",
    schedule=CronDataIntervalTimetable(SCHEDULE, timezone="UTC") if SCHEDULE else None,
    start_date=datetime(2024, 1, 1),
    catchup=True,
)
