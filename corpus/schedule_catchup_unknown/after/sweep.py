from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, CronDataIntervalTimetable

shared = {"start_date": datetime(2020, 1, 1), "catchup": False}  # never backfill
# TODO(airflow3): schedule: settle dates and catchup as `airflow-codemods check` says, then delete this.
with DAG(
    "sweep",
    default_args=shared,
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
):
    BashOperator(task_id="broom", bash_command="echo")
