from datetime import datetime, timedelta
import json, pathlib
from typing import Any
from airflow.sdk import DAG, CronDataIntervalTimetable, DeltaDataIntervalTimetable
from dateutil.relativedelta import relativedelta


def with_intervals(schedule: Any, timezone: Any) -> Any:
    """Give a schedule the data intervals that it had on Airflow 2."""
    if isinstance(schedule, str) and schedule not in ("@once", "@continuous"):
        return CronDataIntervalTimetable(schedule, timezone=timezone)
    if isinstance(schedule, (timedelta, relativedelta)):
        return DeltaDataIntervalTimetable(schedule)
    return schedule


raw = json.loads((pathlib.Path(__file__).parent / "sales.json").read_text())
class Config:
    schedule = None
    def __init__(self, **kw):
        self.__dict__.update(kw)
dag = DAG(
    "by_merge",
    schedule=with_intervals(Config(**raw).schedule, timezone="UTC"),
    start_date=datetime(2024, 1, 1),
    catchup=True,
)
def merge(base, over):
    out = dict(base)
    for k, v in over.items():
        out[k] = v
    return out
dag5 = DAG(
    "by_loop",
    schedule=with_intervals(merge({"schedule": None}, raw)["schedule"], timezone="UTC"),
    start_date=datetime(2024, 1, 1),
    catchup=True,
)
