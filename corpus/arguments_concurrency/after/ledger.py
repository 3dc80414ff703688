from datetime import datetime
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, CronDataIntervalTimetable
# TODO(airflow3): arguments: max_active_tasks now limits each run; check it, then delete this.
with DAG(
    "ledger",
    start_date=datetime(2024, 1, 1),
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    max_active_tasks=3,
    catchup=True,
):
    BashOperator(task_id="a", bash_command="echo {{ ds }}")
