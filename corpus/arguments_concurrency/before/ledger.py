from datetime import datetime
from airflow import DAG
from airflow.operators.bash import BashOperator
with DAG("ledger", start_date=datetime(2024, 1, 1), schedule_interval="@daily", concurrency=3):
    BashOperator(task_id="a", bash_command="echo {{ ds }}")
