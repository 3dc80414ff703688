from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import PythonOperator
from airflow.operators.python import BranchPythonOperator


def pick():
    return "a"


with DAG("branch_globals", start_date=datetime(2024, 1, 1), schedule=None):
    BranchPythonOperator(task_id="pick", python_callable=pick) >> [EmptyOperator(task_id="a"), EmptyOperator(task_id="b")]
    for name in ["pick"]:
        PythonOperator(task_id="log_" + name, python_callable=globals()[name])
