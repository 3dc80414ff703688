"""A DAG from airflow.sdk with no Airflow 2 argument means what Airflow 3 says."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

with DAG("schedule_new_cron", start_date=datetime(2024, 1, 1), schedule="@daily", max_active_tasks=2):
    BashOperator(task_id="only", bash_command="echo {{ ds }}")

with DAG("schedule_new_manual", start_date=datetime(2024, 1, 1)):
    BashOperator(task_id="only", bash_command="echo 1")
