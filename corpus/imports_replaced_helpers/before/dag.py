"""days_ago, apply_defaults, is_venv_installed and the async sensors have exact replacements."""

from datetime import timedelta

import airflow
from airflow.models import BaseOperator
from airflow.operators.python import is_venv_installed
from airflow.sensors.time_delta import TimeDeltaSensorAsync
from airflow.utils.dates import days_ago
from airflow.utils.decorators import apply_defaults


class WeighOperator(BaseOperator):
    @apply_defaults  # from the days of 1.10
    def __init__(self, scale="kitchen", **kwargs):
        super().__init__(**kwargs)
        self.scale = scale


with airflow.DAG("imports_days_ago", start_date=days_ago(2, hour=6), schedule_interval="0 6 * * *"):
    WeighOperator(task_id="weigh") >> TimeDeltaSensorAsync(task_id="wait", delta=timedelta(seconds=1))
    if is_venv_installed():
        WeighOperator(task_id="isolated")

with airflow.DAG("imports_days_ago_qualified", default_args={"start_date": airflow.utils.dates.days_ago(n=1)}):
    WeighOperator(task_id="weigh")
