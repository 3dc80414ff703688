from datetime import datetime, timedelta
from typing import Any

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, CronDataIntervalTimetable, DeltaDataIntervalTimetable
from dateutil.relativedelta import relativedelta
import json
import pathlib


def with_intervals(schedule: Any, timezone: Any) -> Any:
    """Give a schedule the data intervals that it had on Airflow 2."""
    if isinstance(schedule, str) and schedule not in ("@once", "@continuous"):
        return CronDataIntervalTimetable(schedule, timezone=timezone)
    if isinstance(schedule, (timedelta, relativedelta)):
        return DeltaDataIntervalTimetable(schedule)
    return schedule


config = {"schedule": None, **json.loads((pathlib.Path(__file__).parent / "sales.json").read_text())}

with DAG(
    "merged_required",
    start_date=datetime(2024, 1, 1),
    schedule=with_intervals(config["schedule"], timezone="UTC"),
    catchup=False,
):
    BashOperator(task_id="load", bash_command="echo {{ dag_run.conf['table'] }}")
