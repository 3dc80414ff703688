from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

with DAG("ledger", start_date=datetime(2024, 1, 1), schedule="@daily"):
    BashOperator(task_id="a", bash_command="echo {{ ds }} {{ execution_date }}")
