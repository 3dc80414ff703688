"""The schedules and start dates are in a file, so their kind and time zone are known only at run time."""

import json
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, CronDataIntervalTimetable, DeltaDataIntervalTimetable
from dateutil.relativedelta import relativedelta


def with_intervals(schedule: Any, timezone: Any) -> Any:
    """Give a schedule the data intervals that it had on Airflow 2."""
    if isinstance(schedule, str) and schedule not in ("@once", "@continuous"):
        return CronDataIntervalTimetable(schedule, timezone=timezone)
    if isinstance(schedule, (timedelta, relativedelta)):
        return DeltaDataIntervalTimetable(schedule)
    return schedule


def timezone_of(*start_dates: Any, default: Any) -> Any:
    """The time zone of the first of these dates that has one."""
    for each in start_dates:
        if isinstance(each, str):
            each = pendulum.parse(each, tz=default)
        if each and each.tzinfo:
            return pendulum.instance(each).timezone
    return default


# One DAG for each harbour.
for harbour in json.loads(Path(__file__).with_name("harbours.json").read_text()):
    when = timedelta(hours=harbour["hours"]) if "hours" in harbour else harbour["when"]
    with DAG(
        f"tide_{harbour['name']}",
        schedule=with_intervals(when, timezone=timezone_of(harbour["since"], default="UTC")),
        default_args={"start_date": harbour["since"]},
        catchup=True,
    ):
        BashOperator(task_id="gauge", bash_command="echo {{ ds }}")

with DAG(
    "tide_summary",
    start_date=datetime(2024, 1, 1),
    schedule=with_intervals(harbour["when"], timezone="UTC"),
    catchup=False,
):
    BashOperator(task_id="sum", bash_command="echo {{ ds }}")
