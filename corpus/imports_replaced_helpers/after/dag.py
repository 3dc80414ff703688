"""days_ago, apply_defaults, is_venv_installed and the async sensors have exact replacements."""

from datetime import timedelta
from importlib.util import find_spec
from shutil import which

import pendulum
from airflow.providers.standard.sensors.time_delta import TimeDeltaSensor
from airflow.sdk import DAG, BaseOperator, CronDataIntervalTimetable, DeltaDataIntervalTimetable


class WeighOperator(BaseOperator):
    # from the days of 1.10
    def __init__(self, scale="kitchen", **kwargs):
        super().__init__(**kwargs)
        self.scale = scale


with DAG(
    "imports_days_ago",
    start_date=pendulum.today("UTC").replace(hour=6).subtract(days=2),
    schedule=CronDataIntervalTimetable("0 6 * * *", timezone="UTC"),
    catchup=True,
):
    WeighOperator(task_id="weigh") >> TimeDeltaSensor(
        task_id="wait",
        delta=timedelta(seconds=1),
        deferrable=True,
    )
    if bool(which("virtualenv") or find_spec("virtualenv")):
        WeighOperator(task_id="isolated")

with DAG(
    "imports_days_ago_qualified",
    default_args={"start_date": pendulum.today("UTC").subtract(days=1)},
    schedule=DeltaDataIntervalTimetable(timedelta(days=1)),
    catchup=True,
):
    WeighOperator(task_id="weigh")
