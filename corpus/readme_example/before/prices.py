from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import BranchPythonOperator


def pick_mode(**context):
    return "full" if context["dag_run"].conf.get("full", False) else "delta"


with DAG("prices", start_date=datetime(2024, 1, 1), schedule_interval="@daily"):
    create = BashOperator(task_id="create_cluster", bash_command="echo up")
    mode = BranchPythonOperator(task_id="mode", python_callable=pick_mode)
    full = BashOperator(task_id="full", bash_command="echo all")
    delta = BashOperator(task_id="delta", bash_command="echo {{ yesterday_ds }}")
    delete = BashOperator(task_id="delete_cluster", bash_command="echo down", trigger_rule="all_done")
    create >> mode >> [full, delta] >> delete
