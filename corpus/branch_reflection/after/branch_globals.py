from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import (
    BranchPythonOperator,
    PythonOperator,
)
from airflow.sdk import DAG, task


def pick():
    return "a"


with DAG("branch_globals", start_date=datetime(2024, 1, 1), schedule=None):
    task.branch(
        pick, task_id="pick"
    )() >> [EmptyOperator(task_id="a"), EmptyOperator(task_id="b")]
    for name in ["pick"]:
        PythonOperator(task_id="log_" + name, python_callable=globals()[name])
