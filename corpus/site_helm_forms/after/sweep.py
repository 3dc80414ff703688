from datetime import datetime

from airflow.sdk import DAG, CronDataIntervalTimetable

with DAG(
    "sweep",
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    start_date=datetime(2024, 1, 1),
):
    pass
